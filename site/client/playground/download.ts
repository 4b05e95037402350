// Assembles the self-contained page that `canal render -o page.html` would write.

import { loadData } from "../data.ts";
import { type Project, ProjectWorker } from "../project.ts";
import { compressText } from "./compress.ts";

/** Returns undefined if `signal` aborts it, and throws the scene's first error. */
export async function buildPage(project: Project, source: string, signal: AbortSignal): Promise<File | undefined> {
  // A new instance reports only the features that this scene uses.
  const worker = new ProjectWorker(project);
  signal.addEventListener("abort", () => worker.terminate());
  const prepared = await worker.edit(source, "preparePage", null).finally(() => worker.terminate());
  if (!prepared) return undefined;
  const { metadata, sources, features, needsGrammars, needsItalics, needsWholeFonts } = prepared;
  const { main, files, fonts, clipTable, clips } = project.example;
  const [runtime, { basicFonts, emptyPage }] = await Promise.all([loadData("runtime"), loadData("download")]);
  const grammars = needsGrammars[0] ? (await loadData("grammars")).filter((_, index) => needsGrammars[index]) : [];
  const sourceFiles = await Promise.all(Object.entries(sources).map(async ([path, text]) => ({ path, gzip: await compressText(text, "gzip") })));
  const builtInFonts = (needsWholeFonts ? runtime.fonts : basicFonts).filter(({ role }) => needsItalics || !role.endsWith("Italic"));
  const patches = runtime.patches.filter(({ featureSets }) => featureSets.includes(features));
  const contents: PageContents = {
    main,
    scene: null,
    languages: metadata.languages,
    language: null,
    theme: null,
    start: 0,
    captions: true,
    files: [...sourceFiles, ...files.filter(({ path }) => !path.endsWith(".scene")), ...grammars.map(({ file }) => file)],
    fonts: [...builtInFonts, ...fonts],
    clipTable,
    clips,
    unpacker: runtime.unpacker,
    player: [runtime.core, ...patches.map(({ code }) => code)],
  };
  const name = main.replace(/^.*\/|\.scene$/g, "");
  const page = new DOMParser().parseFromString(emptyPage, "text/html");
  const appendText = (id: string, text: string) => page.getElementById(id)?.append(text);
  page.documentElement.lang = metadata.languages[0];
  page.title = metadata.title ?? name;
  appendText("title", metadata.title ?? name);
  appendText("licences", grammars.map(({ licences }) => licences).join(""));
  // A script's text is serialised unescaped, so `<` could close its element.
  appendText("contents", JSON.stringify(contents).replaceAll("<", "\\u003c"));
  return new File(["<!doctype html>\n", page.documentElement.outerHTML], `${name}.html`, { type: "text/html" });
}

export function saveFile(file: File): void {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
