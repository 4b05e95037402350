// Highlighted code, and the figure in which an example plays.

import highlightJs from "highlight.js";
import MarkdownIt from "markdown-it";

import type { WasmPlayer } from "../../web/wasm-player.js";
import { sendEditorRequest } from "../shared.ts";
import { PLAYGROUND_URL, getRoot } from "./routes.ts";

export const { escapeHtml } = new MarkdownIt().utils;

export function highlightCode(player: WasmPlayer, language: string, source: string): string {
  if (language !== "scene") return highlightJs.getLanguage(language) ? highlightJs.highlight(source, { language }).value : escapeHtml(source);
  let [html, end] = ["", 0];
  for (const [from, to, kind] of sendEditorRequest(player, { main: "", source }, "highlight", null)) {
    html += `${escapeHtml(source.slice(end, from))}<span class="token-${kind}">${escapeHtml(source.slice(from, to))}</span>`;
    end = to;
  }
  return html + escapeHtml(source.slice(end));
}

/** A block that scrolls must be focusable. */
export function formatListing(html: string): string {
  return `<pre tabindex="0"><code>${html}</code></pre>`;
}

export function formatPlaygroundUrl(pageUrl: string, exampleId: string): string {
  return `${getRoot(pageUrl)}${PLAYGROUND_URL}#example=${exampleId}`;
}

/** `client/live-examples.ts` fills it. */
export function formatPreview(exampleId: string, source: string): string {
  const hasEvents = /^\s*(event|machine)\s/m.test(source);
  return `<div class="preview${hasEvents ? " with-events" : ""}" data-example="${exampleId}"></div>`;
}
