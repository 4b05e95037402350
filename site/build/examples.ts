// Writes the data of the scenes that the site plays.

import { execFile } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";

import { decodeAssets } from "../../web/wasm-player.js";
import { type Example, needsGrammars, sendEditorRequest } from "../shared.ts";
import { type Output, writeFile } from "./output.ts";
import type { PlayerFactory } from "./runtime.ts";

/** What a browser cannot prepare: data files, audio, installed fonts, and characters that the built-in fonts may lack. */
const NEEDS_EXPORTER = /\b(read_\w+\(|sound\b|music:|font: (?!"JetBrains Mono"))|[^\0-\u017f\u0391-\u03c9\u2010-\u203a\u2070-\u2089←-↓−≈≠≤≥∞]/;

export interface ExampleSource {
  id: string;
  main: string;
  /** The main file and any others that it might read, by path. */
  files: Map<string, string | Buffer>;
  hasVoice: boolean;
  /** Whether it demonstrates an error. */
  hasErrors?: boolean;
}

export function hasScene(source: string): boolean {
  return /^\s*scene\s/m.test(source);
}

/** The main file, and each file whose name is in one that is already selected. */
function selectFiles({ main, files }: ExampleSource): Map<string, string | Buffer> {
  const selected = new Map([...files].filter(([file]) => file === main));
  for (const [, contents] of selected) {
    for (const [file, candidate] of files) {
      const name = path.posix.basename(file);
      const isCatalog = file.endsWith(".po") && file.startsWith(main.replace(/scene$/, ""));
      if (isCatalog || ['"', "/"].some((start) => contents.includes(`${start}${name}"`))) selected.set(file, candidate);
    }
  }
  return selected;
}

async function exportContents(canal: string, { main, files, hasVoice }: ExampleSource): Promise<PageContents> {
  using directory = fs.mkdtempDisposableSync(path.join(os.tmpdir(), "canal-site-"));
  for (const [file, contents] of files) writeFile(path.join(directory.path, file), contents);
  await promisify(execFile)(canal, ["render", main, "-o", "page.html", ...(hasVoice ? [] : ["--no-voice"])], { cwd: directory.path });
  const html = fs.readFileSync(path.join(directory.path, "page.html"), "utf8");
  return JSON.parse(/<script id="contents"[^>]*>(.*?)<\/script>/s.exec(html)?.[1] ?? "");
}

async function createExample(canal: string, example: ExampleSource): Promise<Example> {
  const { main, files } = example;
  const selected = [...selectFiles(example)];
  const sources = selected.filter(([file]) => /\.(scene|po)$/.test(file));
  const source = String(files.get(main));
  const embedFiles = (entries: typeof selected) =>
    entries.filter(([file]) => file !== main).map(([file, contents]) => ({ path: file, gzip: gzipSync(contents).toString("base64") }));
  const common = { main, source, needsGrammars: sources.some(([, text]) => needsGrammars(String(text))) };
  const code = sources.map(([, text]) => String(text).replace(/^\s*\/\/.*/gm, "")).join("\n");
  const needsExporter = !example.hasErrors && (NEEDS_EXPORTER.test(code) || (example.hasVoice && /\bnarrate\b/.test(code)));
  if (!needsExporter) return { ...common, files: embedFiles(selected), fonts: [], clipTable: [], clips: [] };
  const contents = await exportContents(canal, example);
  // The exporter's grammars, sources and built-in fonts are reduced, so the site has its own.
  const assets = contents.files.filter((file) => !/^<|\.(scene|po)$/.test(file.path));
  const fonts = contents.fonts.filter(({ role }) => role === "serif" || role === "other");
  return { ...common, files: [...embedFiles(sources), ...assets], fonts, clipTable: contents.clipTable, clips: contents.clips };
}

/** Throws if the web player cannot load `example`. */
async function verifyExample(id: string, example: Example, createPlayer: PlayerFactory): Promise<void> {
  const { metadata, diagnostics } = sendEditorRequest(createPlayer(await decodeAssets(example)), example, "load", null);
  if (!metadata) throw new Error(`the web player cannot load the example ${id}: ${diagnostics[0].message}`);
}

export async function writeExamples(output: Output, canal: string, createPlayer: PlayerFactory, examples: ExampleSource[]): Promise<void> {
  const queue = examples.values();
  const drainQueue = async () => {
    for (const source of queue) {
      const example = await createExample(canal, source);
      if (!source.hasErrors) await verifyExample(source.id, example, createPlayer);
      output.writeData(`examples/${source.id}`, example);
    }
  };
  await Promise.all(Array.from({ length: os.availableParallelism() }, drainQueue));
}
