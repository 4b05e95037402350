// The page of each file in scenes/.

import fs from "node:fs";
import path from "node:path";

import type { WasmPlayer } from "../../web/wasm-player.js";
import { type ExampleSource, hasScene } from "./examples.ts";
import type { Layout } from "./layout.ts";
import { escapeHtml, formatListing, formatPlaygroundUrl, formatPreview, highlightCode } from "./listings.ts";
import type { Link } from "./markdown.ts";
import { readProjectFile, resolveProjectPath } from "./output.ts";
import { getRoot, getUrl } from "./routes.ts";

/** The files of scenes/, by their paths within it. */
export function readGalleryFiles(): ExampleSource["files"] {
  const directory = resolveProjectPath("scenes");
  const names = fs.readdirSync(directory, { recursive: true, encoding: "utf8" }).sort();
  const fileNames = names.filter((name) => fs.statSync(path.join(directory, name)).isFile());
  return new Map(fileNames.map((name) => [name.replaceAll(path.sep, "/"), fs.readFileSync(path.join(directory, name))]));
}

export interface ScenePage extends Layout {
  /** Absent for a library. */
  example?: Pick<ExampleSource, "id" | "main">;
}

/** `link` is the gallery's entry for `file`, a path in the project. */
export function renderScenePage(file: string, link: Link | undefined, player: WasmPlayer): ScenePage {
  const [source, url, main] = [readProjectFile(file), getUrl(file), file.replace("scenes/", "")];
  const listing = `<figure class="listing"><figcaption>${escapeHtml(file)}</figcaption>${formatListing(highlightCode(player, "scene", source))}</figure>`;
  const backLink = `<a class="back" href="${getRoot(url)}gallery/index.html">← Gallery</a>`;
  if (!hasScene(source)) return { url, title: main, kind: "gallery", body: `<main>${backLink}<h1>${escapeHtml(main)}</h1>${listing}</main>` };
  const [id, title] = [main.replace(/\.scene$/, "").replaceAll("/", "-"), link?.text ?? main];
  const body = `<main class="scene">${backLink}<h1>${escapeHtml(title)}</h1>${formatPreview(id, source)}
<div class="summary"><p>${link?.cellHtml.replace(/^<strong>.*?<\/strong>\.?\s*/s, "") ?? ""}</p>
<a class="button primary" href="${formatPlaygroundUrl(url, id)}">Edit in the playground</a></div>${listing}</main>`;
  return { url, title, kind: "gallery", body, example: { id, main } };
}
