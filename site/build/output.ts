// The site's directory, and the project that it is built from.

import fs from "node:fs";
import path from "node:path";

import type { SiteData } from "../shared.ts";

/** Marks a directory that an earlier build has written, and that may therefore be replaced. */
const MARKER = ".canal-site";

export function resolveProjectPath(relative: string): string {
  return path.join(import.meta.dirname, "../..", relative);
}

export function readProjectFile(relative: string): string {
  return fs.readFileSync(resolveProjectPath(relative), "utf8");
}

export function writeFile(file: string, contents: string | Uint8Array): void {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, contents);
}

export class Output {
  directory: string;

  constructor(directory: string) {
    this.directory = path.resolve(directory);
    const names = fs.existsSync(directory) ? fs.readdirSync(directory) : [];
    if (names.length > 0 && !names.includes(MARKER)) throw new Error(`the output directory ${directory} is not empty, and holds no earlier site`);
    // A hidden entry, such as `.git`, stays.
    for (const name of names.filter((name) => !name.startsWith("."))) fs.rmSync(path.join(directory, name), { recursive: true });
    this.write(MARKER, "");
  }

  write(relative: string, contents: string | Uint8Array): void {
    writeFile(path.join(this.directory, relative), contents);
  }

  /** `client/data.ts` reads it. */
  writeData<Name extends keyof SiteData>(name: Name, value: SiteData[Name]): void {
    this.write(`data/${name}.js`, `document.currentScript.data = ${JSON.stringify(value)};\n`);
  }
}
