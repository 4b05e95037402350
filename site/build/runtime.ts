// Writes the player, the scripts and the styles that all pages share.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

import * as esbuild from "esbuild";

import { WasmPlayer, decodeAssets, unpackPlayer } from "../../web/wasm-player.js";
import { type Output, readProjectFile, resolveProjectPath } from "./output.ts";

const BUNDLE_OPTIONS = { absWorkingDir: resolveProjectPath("site"), bundle: true, minify: true, target: "es2022" };

/** Creates a player that has the runtime's fonts and grammars, and also `assets`. */
export type PlayerFactory = (assets?: DecodedAssets) => WasmPlayer;

export async function writeRuntime(output: Output, canal: string): Promise<PlayerFactory> {
  const json = execFileSync(canal, ["web-runtime"], { encoding: "utf8", maxBuffer: Infinity });
  const { unpacker, core, patches, fonts, basicFonts, grammars, emptyPage }: WebRuntime = JSON.parse(json);
  const worker = await esbuild.build({ ...BUNDLE_OPTIONS, entryPoints: ["client/worker.ts"], write: false });
  output.writeData("runtime", { unpacker, core, patches, fonts, workerScript: worker.outputFiles[0].text, frameHtml: createFrameHtml() });
  output.writeData("grammars", grammars);
  output.writeData("download", { basicFonts, emptyPage });
  // They are classic scripts, because a page on file:// may not load a module.
  const { metafile } = await esbuild.build({
    ...BUNDLE_OPTIONS,
    entryPoints: [
      { in: "client/manual.ts", out: "manual" },
      { in: "client/playground/main.ts", out: "playground" },
      { in: "client/frame.ts", out: "frame" },
      { in: "style/site.css", out: "site" },
      { in: "style/frame.css", out: "frame" },
    ],
    loader: { ".woff2": "file" },
    outdir: path.join(output.directory, "assets"),
    metafile: true,
  });
  const notices = [readProjectFile("web/licences.txt"), ...grammars.map(({ licences }) => licences), ...listPackageLicences(metafile)];
  output.write("licences.txt", `\ufeff${notices.join("\n")}`);
  const module = await WebAssembly.compile(await unpackPlayer(unpacker, [core, ...patches.map(({ code }) => code)]));
  const sharedAssets = await decodeAssets({ files: grammars.map(({ file }) => file), fonts, clipTable: [] });
  return (assets) => {
    const player = new WasmPlayer(new WebAssembly.Instance(module));
    player.addAssets(sharedAssets);
    if (assets) player.addAssets(assets);
    return player;
  };
}

/** An exported page's elements. The frame inherits the site's content security policy. */
function createFrameHtml(): string {
  return readProjectFile("web/page.html")
    .replace(/<meta http-equiv=.*\n/, "")
    .replace(/<style>.*<\/style>/s, '<link rel="stylesheet" href="§root§assets/frame.css">')
    .replace(/<pre id="licences".*<\/script>/s, '<script src="§root§assets/frame.js"></script>')
    .replace("§language§", "en")
    .replaceAll("§title§", "Preview");
}

function listPackageLicences({ inputs }: esbuild.Metafile): string[] {
  const directories = new Set(Object.keys(inputs).flatMap((input) => /^node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []));
  return [...directories].sort().map((directory) => {
    const file = fs.readdirSync(resolveProjectPath(`site/${directory}`)).find((name) => /^licen[cs]e/i.test(name));
    if (!file) throw new Error(`site/${directory} has no licence file`);
    return `==== ${directory.replace("node_modules/", "")}\n\n${readProjectFile(`site/${directory}/${file}`)}`;
  });
}
