// The HTML around each page's content.

import { escapeHtml } from "./listings.ts";
import type { MarkdownPage } from "./markdown.ts";
import { GALLERY_SOURCE, PLAYGROUND_URL, getRoot, getUrl } from "./routes.ts";

const CONTENT_SECURITY_POLICY =
  "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; worker-src blob:; style-src 'self' 'unsafe-inline'; " +
  "img-src 'self' data:; font-src 'self'; base-uri 'none'; form-action 'none'";
/** A boat between two water levels. */
const LOGO =
  "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 32 32'><rect width='32' height='32' rx='8' fill='#1767c7'/>" +
  "<path d='M0 17h16v6h16v1a8 8 0 0 1-8 8H8a8 8 0 0 1-8-8z' fill='#8fd0ff'/><path d='M3 11h12l-2.5 5h-7zM16 8h2.5v24H16z' fill='#fff'/></svg>";
const LOGO_URL = `data:image/svg+xml,${encodeURIComponent(LOGO)}`;
const TUTORIAL_URL = getUrl("docs/tutorial.md");

export interface Layout {
  url: string;
  title: string;
  /** The body's class. */
  kind: "home" | "manual" | "gallery" | "playground";
  body: string;
}

export function formatDocument({ url, title, kind, body }: Layout): string {
  const root = getRoot(url);
  const sections = [
    ["manual", TUTORIAL_URL, "Manual"],
    ["gallery", getUrl(GALLERY_SOURCE), "Gallery"],
    ["playground", PLAYGROUND_URL, "Playground"],
  ].map(([section, target, label]) => `<a href="${root}${target}"${section === kind ? ' aria-current="true"' : ""}>${label}</a>`);
  const footer = `<footer><a href="${root}${getUrl("LICENSE")}">MIT licence</a> · <a href="${root}licences.txt">Third-party licences</a></footer>`;
  return `<!doctype html>
<html lang="en" data-root="${root}">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${CONTENT_SECURITY_POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1, interactive-widget=resizes-content">
<title>${escapeHtml(kind === "home" ? title : `${title} · Canal`)}</title>
<link rel="icon" href="${LOGO_URL}">
<link rel="stylesheet" href="${root}assets/site.css">
<script defer src="${root}assets/${kind === "playground" ? kind : "manual"}.js"></script>
</head>
<body class="${kind}">
<header>
<a class="brand" href="${root}index.html" aria-label="Canal"><img src="${LOGO_URL}" alt=""><span>Canal</span></a>
<nav aria-label="Site">${sections.join("")}</nav>
<button id="open-search" aria-label="Search" aria-keyshortcuts="/"><svg viewBox="0 0 24 24" aria-hidden="true"><circle cx="10.5" cy="10.5" r="6"/><path d="M15 15l5 5"/></svg><span>Search</span><kbd>/</kbd></button>
</header>
${body}
${kind === "playground" ? "" : footer}
<dialog id="search" aria-label="Search">
<input id="search-input" type="search" placeholder="Search the manual" aria-label="Search the manual" autocomplete="off" spellcheck="false">
<p id="search-status" role="status"></p>
<ul id="search-results"></ul>
</dialog>
</body>
</html>
`;
}

/** The README, with its heading and first paragraph as a banner. */
export function formatHomeBody({ html }: MarkdownPage): string {
  const actions = `<p class="actions"><a class="button primary" href="${PLAYGROUND_URL}">Try it in the browser</a>
<a class="button" href="${TUTORIAL_URL}">Tutorial</a><a class="button" href="${getUrl(GALLERY_SOURCE)}">Gallery</a></p>`;
  return `<main><div class="banner">${html.replace("</p>", `</p>${actions}</div>`)}</main>`;
}

export interface ContentsEntry {
  page: MarkdownPage;
  title: string;
  isNested: boolean;
}

/** The page between the table of contents and links to its neighbours. */
export function formatManualBody(current: MarkdownPage, contents: ContentsEntry[]): string {
  const root = getRoot(current.url);
  const sections = current.sections.map(({ id, title }) => `<li><a href="#${id}">${escapeHtml(title)}</a></li>`).join("");
  const items = contents.map(({ page, title, isNested }) => {
    const link = `<a href="${root}${page.url}"${page === current ? ' aria-current="page"' : ""}>${escapeHtml(title)}</a>`;
    return `<li${isNested ? ' class="nested"' : ""}>${link}${page === current && sections ? `<ul>${sections}</ul>` : ""}</li>`;
  });
  const index = contents.findIndex(({ page }) => page === current);
  const neighbours = ([["prev", "Previous", index - 1], ["next", "Next", index + 1]] as const).map(([relation, label, neighbour]) => {
    const entry = contents[neighbour];
    return entry ? `<a rel="${relation}" href="${root}${entry.page.url}"><small>${label}</small>${escapeHtml(entry.title)}</a>` : "";
  });
  return `<details id="contents"><summary>Contents</summary><nav aria-label="Manual"><ul>${items.join("\n")}</ul></nav></details>
<main>${current.html}<nav class="neighbours" aria-label="Adjacent pages">${neighbours.join("")}</nav></main>`;
}
