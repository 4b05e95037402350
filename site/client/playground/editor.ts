// CodeMirror's configuration. Highlighting, completion and hover come from the player's `ide` code.

import { type Completion, type CompletionSource, acceptCompletion, autocompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, indentOnInput, indentService } from "@codemirror/language";
import { lintGutter, lintKeymap } from "@codemirror/lint";
import { highlightSelectionMatches, searchKeymap } from "@codemirror/search";
import { EditorState, type Extension, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, drawSelection, highlightActiveLine, highlightSpecialChars, hoverTooltip, keymap, lineNumbers } from "@codemirror/view";

import { createElement } from "../../../web/dom.js";
import type { ProjectWorker } from "../project.ts";

/** Sends a request that runs none of the scene's code. Resolves to undefined if there is no answer. */
export type Analyse = ProjectWorker["edit"];

/** CodeMirror's icons for the variants of `ide::Category`. Any other is a variable. */
const COMPLETION_TYPES: Record<string, string> = {
  Keyword: "keyword",
  ElementKind: "class",
  Component: "class",
  Property: "property",
  Function: "function",
  Constant: "constant",
  Colour: "constant",
  Word: "enum",
};

const replaceHighlights = StateEffect.define<DecorationSet>();
const highlights = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (value, { effects, changes }) => effects.find((effect) => effect.is(replaceHighlights))?.value ?? value.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

/** Returns a function that highlights the view's current text. Calls that overlap share one request. */
export function createHighlighter(view: EditorView, analyse: Analyse): () => Promise<void> {
  let isRunning = false;
  return async () => {
    if (isRunning) return;
    isRunning = true;
    let text, ranges;
    do {
      text = view.state.doc;
      ranges = await analyse(text.toString(), "highlight", null);
    } while (text !== view.state.doc);
    isRunning = false;
    const marks = (ranges ?? []).filter(([from, to]) => from < to).map(([from, to, kind]) => Decoration.mark({ class: `token-${kind}` }).range(from, to));
    view.dispatch({ effects: replaceHighlights.of(Decoration.set(marks)) });
  };
}

/** Text in which backticks delimit code. It only ever becomes text nodes. */
export function formatMessage(text: string): (Node | string)[] {
  return text.split(/`([^`\n]+)`/).map((piece, index) => (index % 2 ? createElement("code", piece) : piece));
}

function createDescription({ heading, doc }: { heading: string; doc: string }): HTMLElement {
  const element = createElement("div", createElement("code", heading), createElement("p", ...formatMessage(doc)));
  element.className = "description";
  return element;
}

function createCompletionSource(analyse: Analyse): CompletionSource {
  return async (context) => {
    if (!context.explicit && !context.matchBefore(/[\p{L}\d_.]/u)) return null;
    const list = await analyse(context.state.doc.toString(), "complete", context.pos);
    if (!list) return null;
    const options = list.items.map((item, rank): Completion => ({
      label: item.name,
      apply: item.name + item.suffix,
      type: COMPLETION_TYPES[item.category] ?? "variable",
      sortText: String(rank).padStart(3, "0"),
      info: item.heading || item.doc ? () => createDescription(item) : undefined,
    }));
    return { from: list.from, options, validFor: list.isIncomplete ? undefined : /^[\p{L}\d_]*$/u };
  };
}

/** A line is indented as the one above it, and by one more unit after an opening bracket. */
const bracketIndentation = indentService.of((context, position) => {
  let previous = context.lineAt(position, -1);
  const current = context.lineAt(position, 1);
  if (previous.from === current.from && current.from === 0) return 0;
  while (previous.from > 0 && (previous.from === current.from || !previous.text.trim())) previous = context.lineAt(previous.from - 1, -1);
  const depthChange = Number(/[{[(]\s*(\/\/.*)?$/.test(previous.text)) - Number(/^\s*[}\])]/.test(context.textAfterPos(current.from)));
  return Math.max(0, context.countColumn(previous.text, previous.text.search(/\S|$/)) + depthChange * context.unit);
});

const LANGUAGE_DATA = {
  commentTokens: { line: "//" },
  closeBrackets: { brackets: ["(", "[", "{", '"', "`"] },
  indentOnInput: /^\s*[}\])]$/,
};

export function createExtensions(analyse: Analyse): Extension {
  return [
    [lineNumbers(), lintGutter(), highlightSpecialChars(), highlightActiveLine(), drawSelection(), highlightSelectionMatches()],
    [history(), indentOnInput(), bracketIndentation, bracketMatching(), closeBrackets(), highlights],
    EditorState.languageData.of(() => [LANGUAGE_DATA]),
    EditorView.lineWrapping,
    EditorView.contentAttributes.of({ "aria-label": "Source", tabindex: "0" }),
    autocompletion({ override: [createCompletionSource(analyse)] }),
    hoverTooltip(async ({ state }, position) => {
      const hover = await analyse(state.doc.toString(), "hover", position);
      return hover ? { pos: hover.from, end: hover.to, above: true, create: () => ({ dom: createDescription(hover) }) } : null;
    }),
    keymap.of([
      ...closeBracketsKeymap,
      ...defaultKeymap,
      ...searchKeymap,
      ...historyKeymap,
      ...lintKeymap,
      { key: "Tab", run: acceptCompletion },
      indentWithTab,
      // Every edit is already saved, and the browser would offer to save the playground itself.
      { key: "Mod-s", run: () => true },
    ]),
  ];
}
