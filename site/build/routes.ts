// Where each file of the project lies in the site.

import path from "node:path";

export const [HOME_SOURCE, GALLERY_SOURCE] = ["README.md", "docs/gallery.md"];
export const PLAYGROUND_URL = "playground.html";

/** The URL, relative to the site's root, of a file of the project. */
export function getUrl(source: string): string {
  if (source === GALLERY_SOURCE) return "gallery/index.html";
  if (/^scenes\/.*\.scene$/.test(source)) return source.replace(/^scenes(.*)scene$/, "gallery$1html");
  if (source.endsWith(".md")) return source.replace(/^docs\//, "manual/").replace(/README\.md$/, "index.md").replace(/md$/, "html").toLowerCase();
  if (/\.(png|gif|webp|jpg|svg)$/.test(source)) return source.replace(/^docs\//, "");
  // A host may hide a name that starts with a dot.
  return `files/${source.replace(/(^|\/)\./g, "$1")}.txt`;
}

export function getRelativeUrl(from: string, to: string): string {
  return path.posix.relative(path.posix.dirname(from), to);
}

/** The path from the page at `url` to the site's root. */
export function getRoot(url: string): string {
  return "../".repeat(url.split("/").length - 1) || "./";
}
