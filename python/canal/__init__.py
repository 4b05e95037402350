"""The IPython extension that provides the cell magic `%%canal`."""

from __future__ import annotations

import html
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell

# The cell's name in diagnostics. No file is read or written under this name.
CELL_NAME = "cell.scene"
FRAME_STYLE = "width: 100%; max-width: 960px; aspect-ratio: 3 / 2; min-height: 420px; border: 0"


class CanalError(Exception):
    """`canal` failed. The message is its standard error."""

    def _render_traceback_(self) -> list[str]:
        """Return the lines that IPython shows instead of a Python traceback."""
        return str(self).splitlines()


def find_executable() -> str:
    """Return the path of the wheel's `canal`, or else of the one on `PATH`.

    A kernel's `PATH` lacks its virtual environment unless that was activated.
    """
    for distribution in metadata.distributions(name="canal-scene"):
        for file in distribution.files or []:
            if file.name in ("canal", "canal.exe"):
                return str(file.locate())
    if executable := shutil.which("canal"):
        return executable
    raise CanalError("error: `canal` is not on PATH\n  help: install Canal's wheel with `%pip`")


def render_page(source: str, options: list[str]) -> str:
    """Return the HTML of `canal render` with `options`, and print its warnings.

    Paths in `source` are relative to the working directory.
    """
    with tempfile.TemporaryDirectory() as output_directory:
        output_path = Path(output_directory, "page.html")
        process = subprocess.run(
            [find_executable(), "render", CELL_NAME, "--stdin", "-o", output_path, *options],
            input=source,
            capture_output=True,
            encoding="utf-8",
            env=os.environ | {"CLICOLOR_FORCE": "0" if os.environ.get("NO_COLOR") else "1"},
            check=False,
        )
        if process.returncode != 0:
            raise CanalError(process.stderr or f"`canal` exited with code {process.returncode}")
        sys.stderr.write(process.stderr)
        if not output_path.exists():
            # `--help` succeeds without rendering.
            raise CanalError(process.stdout)
        return output_path.read_text(encoding="utf-8")


def display_cell(line: str, cell: str) -> None:
    """Play the cell as a Canal scene.

    The rest of the `%%canal` line is passed to `canal render`, as in `%%canal --theme paper`.
    """
    from IPython.display import display

    # A blank line stands for the `%%canal` line, so that diagnostics have the cell's line numbers.
    page = render_page("\n" + cell, split_options(line))
    frame = (
        f'<iframe title="Canal animation" sandbox="allow-scripts" allow="autoplay *; fullscreen *" '
        f'style="{FRAME_STYLE}" srcdoc="{html.escape(page)}"></iframe>'
    )
    display({"text/html": frame, "text/plain": "<Canal animation>"}, raw=True)


def split_options(line: str) -> list[str]:
    """Split `line` at spaces outside quotes. Backslashes are kept, for Windows paths."""
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split, lexer.escape = True, ""
    try:
        return list(lexer)
    except ValueError as error:
        raise CanalError(f"error: cannot parse the options `{line}`: {error}") from None


def load_ipython_extension(shell: InteractiveShell) -> None:
    """Register `%%canal`. `%load_ext canal` calls this function."""
    shell.register_magic_function(display_cell, magic_kind="cell", magic_name="canal")
