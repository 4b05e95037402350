// Shows diagnostics in the editor, and in a list beside it.

import { setDiagnostics } from "@codemirror/lint";
import type { Text, TransactionSpec } from "@codemirror/state";
import type { EditorView } from "@codemirror/view";

import { createElement, getElement } from "../../../web/dom.js";
import { formatMessage } from "./editor.ts";

export function setStatus(message: string, state: "busy" | "ok" | "warning" | "error"): void {
  const status = getElement("status", HTMLElement);
  status.replaceChildren(...formatMessage(message));
  status.dataset.state = state;
}

/** `diagnostics` must be those of the view's current text. */
export function showDiagnostics(view: EditorView, diagnostics: EditorDiagnostic[]): void {
  const marks = diagnostics.map((diagnostic) => ({
    ...diagnostic,
    severity: diagnostic.severity === "note" ? ("info" as const) : diagnostic.severity,
    renderMessage: () => createMessage(diagnostic),
  }));
  view.dispatch(setDiagnostics(view.state, marks));
  getElement("problems", HTMLElement).replaceChildren(...diagnostics.map((diagnostic) => createItem(view, view.state.doc, diagnostic)));
  const counts = (["error", "warning"] as const).flatMap((severity) => {
    const count = diagnostics.filter((diagnostic) => diagnostic.severity === severity).length;
    return count > 0 ? [{ severity, label: `${count} ${severity}${count > 1 ? "s" : ""}` }] : [];
  });
  setStatus(counts.map(({ label }) => label).join(", ") || "No problems", counts[0]?.severity ?? "ok");
}

function createMessage({ message, details, severity, code }: EditorDiagnostic): HTMLElement {
  // A warning shows the code that `// canal: allow(CODE)` takes.
  const heading = formatMessage(severity === "warning" ? `${message} [${code}]` : message);
  const element = createElement("span", ...heading, ...details.map((line) => createElement("small", ...formatMessage(line))));
  element.className = "message";
  return element;
}

/** Its buttons do nothing once the view no longer has `text`. */
function createItem(view: EditorView, text: Text, diagnostic: EditorDiagnostic): HTMLElement {
  const { from, to, fix, severity } = diagnostic;
  const createButton = (content: (Node | string)[], transaction: TransactionSpec) => {
    const button = createElement("button", ...content);
    button.onclick = () => {
      if (view.state.doc === text) view.dispatch({ ...transaction, scrollIntoView: true });
      view.focus();
    };
    return button;
  };
  const location = createElement("b", `Line ${text.lineAt(from).number}`);
  const item = createElement("li", createButton([location, createMessage(diagnostic)], { selection: { anchor: from, head: to } }));
  if (fix) item.append(createButton(formatMessage(fix.title), { changes: fix }));
  return Object.assign(item, { className: severity });
}
