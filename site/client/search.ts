// The search dialog. Its index is loaded when it first opens.

import MiniSearch, { type SearchResult } from "minisearch";

import { createElement, getElement } from "../../web/dom.js";
import { SEARCH_OPTIONS, type SearchEntry } from "../shared.ts";
import { loadData, resolveUrl } from "./data.ts";

const MAX_RESULTS = 20;
/** In characters. */
const [EXCERPT_LENGTH, EXCERPT_LEAD] = [170, 40];

export function addSearchListeners(): void {
  const dialog = getElement("search", HTMLDialogElement);
  const input = getElement("search-input", HTMLInputElement);
  const [list, status] = [getElement("search-results", HTMLElement), getElement("search-status", HTMLElement)];
  let index: MiniSearch<SearchEntry> | undefined;

  const showResults = async () => {
    try {
      const json = await loadData("search");
      index ??= MiniSearch.loadJSON(json, SEARCH_OPTIONS);
    } catch (error) {
      status.textContent = (error as Error).message;
      return;
    }
    const results = findResults(index, input.value);
    list.replaceChildren(...results.map(createResult));
    status.textContent = input.value.trim() && results.length === 0 ? "No results." : "";
  };
  const openDialog = () => {
    dialog.showModal();
    input.select();
    void showResults();
  };
  getElement("open-search", HTMLButtonElement).onclick = openDialog;
  input.oninput = showResults;
  addEventListener("keydown", (event) => {
    const isTyping = event.target instanceof HTMLElement && (event.target.isContentEditable || event.target.matches("input, select"));
    if (event.key !== "/" || isTyping || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    openDialog();
  });
  dialog.onclick = ({ target }) => {
    if (target === dialog || (target as Element).closest("a")) dialog.close();
  };
  dialog.onkeydown = (event) => {
    const stops = [input, ...list.querySelectorAll("a")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Enter" && event.target === input) stops[1]?.click();
    else if (step) stops[stops.indexOf(event.target as HTMLAnchorElement) + step]?.focus();
    else return;
    event.preventDefault();
  };
}

function findResults(index: MiniSearch<SearchEntry>, query: string): SearchResult[] {
  const name = query.trim().toLowerCase();
  const results = index.search(query, {
    combineWith: "AND",
    prefix: true,
    fuzzy: (term) => (term.length > 4 ? 0.2 : false),
    boost: { title: 4, page: 1.5 },
    // The entry of a function or a statement comes first when the query is its name.
    boostDocument: (_id, _term, fields) => (String(fields?.title).toLowerCase().split(/[( ]/)[0] === name ? 3 : 1),
  });
  return results.slice(0, MAX_RESULTS);
}

function createResult(result: SearchResult): HTMLElement {
  const { id, page, title, text } = result as SearchResult & SearchEntry;
  // Terms hold no punctuation, but may hold symbols such as `+`.
  const pattern = new RegExp(`(${result.terms.map((term) => term.replace(/[$+^|]/g, "\\$&")).join("|")})`, "i");
  const start = text.lastIndexOf(" ", text.search(pattern) - EXCERPT_LEAD) + 1;
  const excerpt = (start > 0 ? "… " : "") + text.slice(start, start + EXCERPT_LENGTH) + (text.length > start + EXCERPT_LENGTH ? "…" : "");
  const pieces = excerpt.split(pattern).map((piece, index) => (index % 2 ? createElement("mark", piece) : piece));
  const link = createElement("a", createElement("strong", title), createElement("small", page), createElement("span", ...pieces));
  link.href = resolveUrl(id);
  return createElement("li", link);
}
