"""Runs each argument as a cell in a new Jupyter kernel, and prints the cells' outputs as JSON."""

import json
import sys
from typing import Any

from jupyter_client.manager import run_kernel

TIMEOUT_SECONDS = 240


def execute_cell(client: Any, source: str) -> dict[str, str]:
    """Return the status of the cell `source`, and its outputs by kind."""
    outputs = {"html": "", "stderr": "", "traceback": ""}

    def collect_output(message: dict[str, Any]) -> None:
        content = message["content"]
        outputs["html"] += content.get("data", {}).get("text/html", "")
        outputs["stderr"] += content["text"] if content.get("name") == "stderr" else ""
        outputs["traceback"] += "\n".join(content.get("traceback", []))

    reply = client.execute_interactive(
        source, output_hook=collect_output, stop_on_error=False, timeout=TIMEOUT_SECONDS
    )
    return outputs | {"status": reply["content"]["status"]}


with run_kernel(startup_timeout=TIMEOUT_SECONDS) as kernel_client:
    json.dump([execute_cell(kernel_client, source) for source in sys.argv[1:]], sys.stdout)
