// What the build and the browser have in common.

import type { WasmPlayer } from "../web/wasm-player.js";

/** A scene of the manual or the gallery, with the files, fonts and clips that it needs. */
export interface Example extends Pick<PageContents, "main" | "files" | "fonts" | "clipTable" | "clips"> {
  source: string;
  /** Whether a file that it imports shows code. */
  needsGrammars: boolean;
}

/** The values of the scripts in `data/`, by name. */
export interface SiteData {
  runtime: Pick<WebRuntime, "unpacker" | "core" | "patches" | "fonts"> & { workerScript: string; frameHtml: string };
  grammars: WebRuntime["grammars"];
  download: Pick<WebRuntime, "basicFonts" | "emptyPage">;
  /** A serialised MiniSearch index of `SearchEntry`. */
  search: string;
  [name: `examples/${string}`]: Example;
}

export interface SearchEntry {
  /** The URL, relative to the site's root. */
  id: string;
  page: string;
  title: string;
  text: string;
}

export const SEARCH_OPTIONS = { fields: ["title", "page", "text"], storeFields: ["title", "page", "text"] };

/** The id of the example with which the playground starts. */
export const STARTER_ID = "starter";

/** Whether `source` may have a `code` element. */
export function needsGrammars(source: string): boolean {
  return /\bcode\b[^\n"{]*\s*\{/.test(source);
}

export type EditorRequestName = VariantName<EditorRequest>;
export type EditorArgument<Name extends EditorRequestName> = VariantValue<EditorRequest, Name>;
export type EditorValue<Name extends EditorRequestName> = VariantValue<EditorResponse, Name>;

export interface SourceFile {
  main: string;
  source: string;
}

/** Returns the response's value, or throws its error. */
export function sendEditorRequest<Name extends EditorRequestName>(
  player: WasmPlayer,
  { main, source }: SourceFile,
  name: Name,
  argument: EditorArgument<Name>,
): EditorValue<Name> {
  const message = { main, request: { [name]: argument } };
  return player.exchange("canal_handle_editor_request", message, new TextEncoder().encode(source))[name] as EditorValue<Name>;
}
