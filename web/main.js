// The entry point of an exported page: starts the player, and defines `window.canal`.

import { WasmPlayer, decodeAssets, isStackOverflow, unpackPlayer } from "./wasm-player.js";
import { getElement } from "./dom.js";
import { Page, showFatalError } from "./page.js";

/** @type {{ page: Page, player: WasmPlayer } | undefined} */
let session;

async function startPage() {
  /** @type {PageContents} */
  const contents = JSON.parse(getElement("contents", HTMLScriptElement).text);
  const { instance } = await WebAssembly.instantiate(await unpackPlayer(contents.unpacker, contents.player));
  const [player, assets] = [new WasmPlayer(instance), await decodeAssets(contents)];
  player.addAssets(assets);
  addDocumentFonts(assets);
  const { main, scene, languages, theme } = contents;
  session = { page: new Page(player, player.send("open", { main, scene, languages, theme }), contents), player };
}

/**
 * Gives DOM captions the same fonts as the native window.
 * @param {DecodedAssets} assets
 */
function addDocumentFonts({ files, fonts }) {
  for (const { path, bytes } of files) {
    // A caption names a font file by its path.
    if (/\.[ot]t[fc]$/i.test(path)) document.fonts.add(new FontFace(path, bytes, { weight: "100 900" }));
  }
  for (const { role, bytes } of fonts) {
    if (role === "serif" || role === "other") continue;
    const family = role.startsWith("sans") ? "Inter" : "JetBrains Mono";
    const style = role.endsWith("Italic") ? "italic" : "normal";
    document.fonts.add(new FontFace(family, bytes, { weight: "100 900", style }));
  }
}

/** @returns {{ page: Page, player: WasmPlayer }} */
function getSession() {
  if (session) return session;
  throw new Error("wait for `canal.ready` first");
}

/** @type {<Name extends RequestName>(name: Name, argument: RequestArgument<Name>) => void} */
const runCommand = (name, argument) => {
  getSession().page.dispatch(name, argument);
  getSession().page.draw();
};

window.canal = {
  ready: startPage(),
  seek: (seconds) => runCommand("seek", Number(seconds)),
  play: () => runCommand("setPlaying", true),
  pause: () => runCommand("setPlaying", false),
  press: (key) => runCommand("press", String(key)),
  inspect: () => getSession().player.send("inspect", null),
};
window.canal.ready.catch((error) => showFatalError("This page cannot play in this browser.", error));
addEventListener("error", ({ error }) => {
  if (error instanceof WebAssembly.RuntimeError || error instanceof RangeError || isStackOverflow(error)) {
    showFatalError("The player has stopped.", error);
  }
});
