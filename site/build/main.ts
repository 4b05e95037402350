// Builds the site: the README, every file that its links reach, and the playground.

import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";

import MiniSearch from "minisearch";

import { SEARCH_OPTIONS, STARTER_ID } from "../shared.ts";
import { type ExampleSource, writeExamples } from "./examples.ts";
import { readGalleryFiles, renderScenePage } from "./gallery.ts";
import { type ContentsEntry, type Layout, formatDocument, formatHomeBody, formatManualBody } from "./layout.ts";
import { escapeHtml } from "./listings.ts";
import { type MarkdownPage, renderMarkdown } from "./markdown.ts";
import { Output, readProjectFile, resolveProjectPath } from "./output.ts";
import { GALLERY_SOURCE, HOME_SOURCE, PLAYGROUND_URL, getUrl } from "./routes.ts";
import { writeRuntime } from "./runtime.ts";

const GUIDE_SOURCE = "docs/guide/README.md";

const { values: options, positionals } = parseArgs({ options: { "silent-gallery": { type: "boolean" } }, allowPositionals: true });
if (positionals.length !== 2) throw new Error("usage: main.ts CANAL OUTPUT_DIRECTORY [--silent-gallery]");
const canal = positionals[0].includes("/") ? path.resolve(positionals[0]) : positionals[0];
const output = new Output(positionals[1]);
const createPlayer = await writeRuntime(output, canal);
const player = createPlayer();
const writePage = (layout: Layout) => output.write(layout.url, formatDocument(layout));

const pages = new Map<string, MarkdownPage>();
const sceneFiles: string[] = [];
// Iteration also visits the paths that are added meanwhile.
const sources = new Set([HOME_SOURCE, GALLERY_SOURCE, "LICENSE"]);
for (const source of sources) {
  if (source.endsWith(".md")) {
    const page = renderMarkdown(source, player);
    pages.set(source, page);
    for (const { target } of page.links) sources.add(target);
  } else if (getUrl(source).endsWith(".html")) {
    sceneFiles.push(source);
  } else {
    output.write(getUrl(source), fs.readFileSync(resolveProjectPath(source)));
  }
}

/** The pages in the first column of the tables of `source`. */
function listContents(source: string, isNested: boolean): ContentsEntry[] {
  return (pages.get(source)?.links ?? []).flatMap(({ target, text, isInFirstColumn }) => {
    const page = pages.get(target);
    if (!page || !isInFirstColumn || target === GALLERY_SOURCE || (isNested && !target.startsWith("docs/guide/"))) return [];
    return [{ page, title: text, isNested }, ...(target === GUIDE_SOURCE ? listContents(target, true) : [])];
  });
}

const contents = listContents(HOME_SOURCE, false);
for (const page of pages.values()) {
  const { source, url, title, html } = page;
  if (source === HOME_SOURCE) writePage({ url, title, kind: "home", body: formatHomeBody(page) });
  else if (source === GALLERY_SOURCE) writePage({ url, title, kind: "gallery", body: `<main>${html}</main>` });
  else writePage({ url, title, kind: "manual", body: formatManualBody(page, contents) });
}

const starterFiles = new Map([["lesson.scene", readProjectFile("site/starter.scene")]]);
const examples: ExampleSource[] = [{ id: STARTER_ID, main: "lesson.scene", files: starterFiles, hasVoice: false }];
const menuOptions = [`<option value="example:${STARTER_ID}">A first scene</option>`];
const [galleryFiles, galleryLinks] = [readGalleryFiles(), pages.get(GALLERY_SOURCE)?.links ?? []];
for (const file of sceneFiles) {
  const page = renderScenePage(file, galleryLinks.findLast(({ target }) => target === file), player);
  writePage(page);
  if (!page.example) continue;
  examples.push({ ...page.example, files: galleryFiles, hasVoice: !options["silent-gallery"] });
  menuOptions.push(`<option value="example:${page.example.id}">${escapeHtml(page.title)}</option>`);
}
const playground = readProjectFile("site/playground.html").replace("§examples§", () => menuOptions.join(""));
writePage({ url: PLAYGROUND_URL, title: "Playground", kind: "playground", body: playground });

const index = new MiniSearch(SEARCH_OPTIONS);
index.addAll([...pages.values()].flatMap((page) => page.searchEntries));
output.writeData("search", JSON.stringify(index));
await writeExamples(output, canal, createPlayer, [...examples, ...[...pages.values()].flatMap((page) => page.examples)]);
console.log(path.join(output.directory, "index.html"));
