// The playground's entry point: opens links, drafts and examples, and handles the toolbar.
//
// The history entry names the tab's draft, so that a reload finds it. A link or an example becomes a
// new draft with its first edit.

import { EditorState } from "@codemirror/state";
import { EditorView } from "@codemirror/view";

import { getElement } from "../../../web/dom.js";
import { type Example, STARTER_ID } from "../../shared.ts";
import { loadData } from "../data.ts";
import { loadProject } from "../project.ts";
import { addSearchListeners } from "../search.ts";
import { saveFile } from "./download.ts";
import { type Draft, deleteDraft, formatDraftName, listDrafts, readDraft, saveDraft } from "./drafts.ts";
import { type Analyse, createExtensions, createHighlighter, formatMessage } from "./editor.ts";
import { setStatus, showDiagnostics } from "./problems.ts";
import { Session } from "./session.ts";
import { type SceneDocument, createLink, parseFragment } from "./share-link.ts";

/** `unsaved` holds the text only if the browser denies storage. */
type HistoryState = { draft?: string; unsaved?: SceneDocument } | null;

const menu = getElement("open", HTMLSelectElement);
const view = new EditorView({ parent: getElement("editor", HTMLElement), extensions: EditorView.editable.of(false) });
const analyse: Analyse = async (...parameters) => session?.analyse(...parameters);
const updateHighlights = createHighlighter(view, analyse);
const extensions = [createExtensions(analyse), EditorView.updateListener.of(({ docChanged }) => docChanged && handleEdit())];

let session: Session | undefined;
let draft: Draft | undefined;
let exampleId = STARTER_ID;
/** Identifies the latest call of `openLocation`. */
let openCount = 0;

const getContent = (): SceneDocument => ({ example: exampleId, source: view.state.doc.toString() });

function showNotice(message: string): void {
  getElement("notice", HTMLElement).replaceChildren(...formatMessage(message));
}

function handleEdit(): void {
  session?.runSource();
  void updateHighlights();
  const previous = draft;
  let state: HistoryState;
  try {
    draft = saveDraft(getContent(), previous);
    showNotice("");
    state = { draft: draft.id };
  } catch {
    showNotice("This browser stores no more drafts, so only this tab has the text. Share or download it to keep it.");
    state = { unsaved: getContent() };
  }
  if (location.hash || state.unsaved || history.state?.draft !== state.draft) history.replaceState(state, "", location.pathname);
  if (draft?.id !== previous?.id) updateMenu();
}

function updateMenu(): void {
  const group = getElement("drafts", HTMLOptGroupElement);
  group.replaceChildren(...listDrafts().map((item) => new Option(formatDraftName(item), `draft:${item.id}`)));
  group.hidden = group.children.length === 0;
  menu.value = draft ? `draft:${draft.id}` : location.hash.includes("source=") ? "" : `example:${exampleId}`;
  if (menu.selectedIndex < 0) menu.value = "";
  getElement("delete", HTMLButtonElement).hidden = !draft;
}

/** What the history entry names, or else the link, or else the latest draft. */
async function findContent(): Promise<Partial<Draft>> {
  const state: HistoryState = history.state;
  const stored = state?.unsaved ?? (state?.draft === undefined ? undefined : readDraft(state.draft));
  if (stored) return stored;
  try {
    const linked = await parseFragment(location.hash);
    if ((linked.example ?? linked.source) !== undefined) return linked;
  } catch (error) {
    showNotice((error as Error).message);
  }
  return listDrafts()[0] ?? {};
}

/** A link from another version of the site may name an example that this one lacks. */
async function findExample(id: string | undefined): Promise<[string, Example] | undefined> {
  if (id === undefined || !/^[\w-]+$/.test(id)) return undefined;
  return loadData(`examples/${id}`).then((example) => [id, example], () => undefined);
}

async function openLocation(): Promise<void> {
  const openId = ++openCount;
  showNotice("");
  const content = await findContent();
  const found = await findExample(content.example);
  const [id, example] = found ?? [STARTER_ID, await loadData(`examples/${STARTER_ID}`)];
  if (openId !== openCount) return;
  if (!found && content.example !== undefined) showNotice(`This site has no example \`${content.example}\`.`);
  session?.destroy();
  [session, exampleId, draft] = [undefined, id, content.id === undefined ? undefined : (content as Draft)];
  if (draft) history.replaceState({ draft: draft.id } satisfies HistoryState, "");
  view.setState(EditorState.create({ doc: content.source ?? example.source, extensions }));
  showDiagnostics(view, []);
  setStatus("Loading the player…", "busy");
  updateMenu();
  const project = await loadProject(example);
  if (openId !== openCount) return;
  session = new Session(view, project);
  session.runSource();
  await updateHighlights();
}

/** Wraps an event handler so that its error is displayed. */
function reportErrors(action: () => unknown): () => Promise<void> {
  return async () => {
    try {
      await action();
    } catch (error) {
      showNotice((error as Error).message);
    }
  };
}

function addButtonHandler(id: string, action: () => unknown): void {
  const button = getElement(id, HTMLButtonElement);
  button.onclick = async () => {
    button.ariaBusy = "true";
    await reportErrors(action)();
    button.ariaBusy = null;
  };
}

addButtonHandler("format", async () => {
  const { doc, selection } = view.state;
  const formatted = await analyse(doc.toString(), "format", null);
  if (formatted === null) throw new Error("The source has a syntax error, so it cannot be formatted.");
  if (formatted === undefined || formatted === doc.toString() || doc !== view.state.doc) return;
  const anchor = Math.min(selection.main.head, formatted.length);
  view.dispatch({ changes: { from: 0, to: doc.length, insert: formatted }, selection: { anchor } });
});

addButtonHandler("share", async () => {
  const [field, result] = [getElement("link", HTMLInputElement), getElement("share-result", HTMLElement)];
  field.value = await createLink(getContent());
  result.textContent = "";
  getElement("share-dialog", HTMLDialogElement).showModal();
  field.select();
  try {
    await navigator.clipboard.writeText(field.value);
    result.textContent = "Copied to the clipboard.";
  } catch {
    result.textContent = "Copy it from the field.";
  }
});

addButtonHandler("download-page", async () => {
  if (!session) throw new Error("The player has not loaded yet.");
  const page = await session.buildPage();
  if (page) saveFile(page);
  else showNotice("An edit has cancelled the download.");
});

addButtonHandler("download-source", async () => {
  const { main } = await loadData(`examples/${exampleId}`);
  saveFile(new File([getContent().source], main.replace(/^.*\//, "")));
});

addButtonHandler("delete", () => {
  if (!draft || !confirm(`Delete the draft "${formatDraftName(draft)}"?`)) return;
  deleteDraft(draft);
  history.replaceState(null, "", location.pathname);
  return openLocation();
});

menu.onchange = reportErrors(() => {
  const [kind, id] = menu.value.split(":");
  if (kind === "draft") history.pushState({ draft: id } satisfies HistoryState, "", location.pathname);
  else history.pushState(null, "", `#example=${id}`);
  return openLocation();
});
menu.onfocus = updateMenu;
addEventListener("popstate", reportErrors(openLocation));
addSearchListeners();
void reportErrors(openLocation)();
