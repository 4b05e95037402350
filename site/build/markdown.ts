// Renders one page of the manual, and collects its links, examples and search entries.

import fs from "node:fs";
import path from "node:path";

import GithubSlugger from "github-slugger";
import MarkdownIt, { type Token } from "markdown-it";

import type { WasmPlayer } from "../../web/wasm-player.js";
import type { SearchEntry } from "../shared.ts";
import { type ExampleSource, hasScene } from "./examples.ts";
import { escapeHtml, formatListing, formatPlaygroundUrl, formatPreview, highlightCode } from "./listings.ts";
import { readProjectFile, resolveProjectPath } from "./output.ts";
import { getRelativeUrl, getUrl } from "./routes.ts";

export interface Link {
  /** A path in the project. */
  target: string;
  text: string;
  /** Whether it is in the first column of a table, as in a table of contents. */
  isInFirstColumn: boolean;
  /** In a table of the gallery, the HTML of the cell that holds it. */
  cellHtml: string;
}

export interface MarkdownPage {
  source: string;
  url: string;
  title: string;
  html: string;
  /** The second-level headings. */
  sections: { id: string; title: string }[];
  links: Link[];
  examples: ExampleSource[];
  searchEntries: SearchEntry[];
}

function getPlainText({ children }: Token): string {
  return (children ?? []).map(({ type, content }) => (type === "softbreak" ? " " : type === "html_inline" ? "" : content)).join("");
}

export function renderMarkdown(source: string, player: WasmPlayer): MarkdownPage {
  const markdown = new MarkdownIt({ html: true });
  const tokens = markdown.parse(readProjectFile(source), {});
  const page: MarkdownPage = { source, url: getUrl(source), title: "", html: "", sections: [], links: [], examples: [], searchEntries: [] };
  const { renderer } = markdown;
  addAnchors(page, tokens);
  for (const [index, token] of tokens.entries()) {
    if (token.type !== "inline") continue;
    const isInFirstColumn = tokens[index - 2]?.type === "tr_open";
    const links = rewriteLinks(page, token);
    const cellHtml = renderer.renderInline(token.children ?? [], markdown.options, {});
    page.links.push(...links.map((link) => ({ ...link, isInFirstColumn, cellHtml })));
  }
  // As in tests/suite/docs/examples.rs, a block can use the files of the blocks above it.
  const files = new Map<string, string>();
  renderer.rules.fence = (all, index) => renderFence(page, all[index], files, player);
  page.html = formatTables(renderer.render(tokens, markdown.options, {}));
  return page;
}

/** Gives ids to the headings, as GitHub does, and to the reference's rows. Each starts a search entry. */
function addAnchors(page: MarkdownPage, tokens: Token[]): void {
  const [headingSlugger, rowSlugger] = [new GithubSlugger(), new GithubSlugger()];
  let section: SearchEntry | undefined;
  let entry: SearchEntry | undefined;
  for (const [index, token] of tokens.entries()) {
    if (token.type === "heading_open") {
      const title = getPlainText(tokens[index + 1]);
      const id = headingSlugger.slug(title);
      token.attrSet("id", id);
      page.title ||= title;
      if (token.tag === "h2") page.sections.push({ id, title });
      page.searchEntries.push((entry = section = { id: `${page.url}#${id}`, page: page.title, title, text: "" }));
    } else if (token.type === "tr_open" && page.source === "docs/reference.md" && tokens[index + 1].type === "td_open") {
      const title = getPlainText(tokens[index + 2]);
      const id = `entry-${rowSlugger.slug(title.split(/[( ]/)[0])}`;
      token.attrSet("id", id);
      page.searchEntries.push((entry = { id: `${page.url}#${id}`, page: `${page.title}: ${section?.title}`, title, text: "" }));
    } else if (token.type === "tr_close") {
      entry = section;
    } else if (entry && token.type === "fence") {
      entry.text += `${token.content.replace(/\s+/g, " ")} `;
    } else if (entry && token.type === "inline" && tokens[index - 1].type !== "th_open" && getPlainText(token) !== entry.title) {
      entry.text += `${getPlainText(token)} `;
    }
  }
}

/** Points the links and images of `inline` into the site, and returns their targets in the project. */
function rewriteLinks({ source, url }: MarkdownPage, { children }: Token): Pick<Link, "target" | "text">[] {
  return (children ?? []).flatMap((token, index, all) => {
    const attribute = token.type === "image" ? "src" : "href";
    const [file, fragment] = String(token.attrGet(attribute) ?? "").split("#");
    if (!file || file.includes("://")) return [];
    const target = path.posix.join(path.posix.dirname(source), decodeURI(file));
    if (fs.statSync(resolveProjectPath(target)).isDirectory()) {
      token.attrs = [];
      return [];
    }
    token.attrSet(attribute, getRelativeUrl(url, getUrl(target)) + (fragment ? `#${fragment}` : ""));
    return [{ target, text: all[index + 1]?.content ?? "" }];
  });
}

function renderFence(page: MarkdownPage, { info, content }: Token, files: Map<string, string>, player: WasmPlayer): string {
  const [language, ...options] = info.split(" ");
  const name = options.find((option) => option.startsWith("file="))?.slice("file=".length);
  const listing = formatListing(highlightCode(player, language, content));
  let [link, preview] = ["", ""];
  if (name) files.set(name, content);
  if (language === "scene" && hasScene(content)) {
    const id = `${page.url.replace(/\.html$/, "").replaceAll("/", "-")}-${page.examples.length + 1}`;
    const [main, hasErrors] = [name ?? "example.scene", options.includes("fails")];
    page.examples.push({ id, main, files: new Map([...files, [main, content]]), hasVoice: true, hasErrors });
    link = `<a href="${formatPlaygroundUrl(page.url, id)}">Edit in the playground</a>`;
    if (!hasErrors) preview = formatPreview(id, content);
  }
  const caption = name || link ? `<figcaption><span>${escapeHtml(name ?? "")}</span>${link}</figcaption>` : "";
  return `<figure class="${preview ? "example" : "listing"}">${caption}${listing}${preview}</figure>\n`;
}

/** Turns a table of pictures into cards or tiles, and lets any other one scroll. */
function formatTables(html: string): string {
  return html.replace(/<table>.*?<\/table>/gs, (table) => {
    const cells = [...table.matchAll(/<td[^>]*>(.*?)<\/td>/gs)].map((match) => match[1]);
    if (!/^(<a [^>]*>)?<img/.test(cells[0] ?? "")) return `<div class="table" tabindex="0">${table.replace(/<thead>\s*<tr>(\s*<th><\/th>)+\s*<\/tr>\s*<\/thead>/, "")}</div>`;
    if (cells.every((cell) => cell.includes("<img"))) return `<div class="tiles">${cells.join("")}</div>`;
    const cards = cells.flatMap((image, index) => {
      if (index % 2) return [];
      const href = /href="[^"]*"/.exec(cells[index + 1])?.[0];
      return `<li><a class="poster" ${href}>${image.replace("<img", '<img loading="lazy"')}</a><p>${cells[index + 1].replace(/^(<strong>.*?<\/strong>)\./s, "$1")}</p></li>`;
    });
    return `<ul class="cards">${cards.join("\n")}</ul>`;
  });
}
