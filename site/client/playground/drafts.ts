// The visitor's drafts, in `localStorage`. An edit never replaces text that its tab has not seen.

import type { SceneDocument } from "./share-link.ts";

const KEY_PREFIX = "canal-draft-";

export interface Draft extends SceneDocument {
  id: string;
  /** In milliseconds since 1970. */
  modified: number;
}

export function readDraft(id: string): Draft | undefined {
  try {
    return JSON.parse(localStorage.getItem(KEY_PREFIX + id) ?? "null") ?? undefined;
  } catch {
    return undefined;
  }
}

/** The latest first. Empty if the browser denies storage. */
export function listDrafts(): Draft[] {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(KEY_PREFIX));
    return keys.flatMap((key) => readDraft(key.slice(KEY_PREFIX.length)) ?? []).sort((a, b) => b.modified - a.modified);
  } catch {
    return [];
  }
}

/**
 * Replaces `previous`, or else adds a draft if there is none or another tab has changed it.
 * It throws if the storage is denied or full.
 */
export function saveDraft(content: SceneDocument, previous: Draft | undefined): Draft {
  const isReplaceable = previous && readDraft(previous.id)?.source === previous.source;
  const id = isReplaceable ? previous.id : crypto.getRandomValues(new Uint32Array(2)).join("-");
  const draft = { ...content, id, modified: Date.now() };
  localStorage.setItem(KEY_PREFIX + id, JSON.stringify(draft));
  return draft;
}

export function deleteDraft({ id }: Draft): void {
  localStorage.removeItem(KEY_PREFIX + id);
}

/** The stage's title or else the first scene's name, and the time of the last edit. */
export function formatDraftName({ source, modified }: Draft): string {
  const match = /^stage\s*\{[^}]*?\btitle:[^"\n]*"([^"\n]{1,40})/m.exec(source) ?? /\bscene\s+(\p{L}[\p{L}\d_]{0,40})/u.exec(source);
  return `${match?.[1] ?? "Untitled"} · ${new Date(modified).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" })}`;
}
