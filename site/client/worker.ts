// A worker that holds one instance of the player. A scene's code runs nowhere else.

import { WasmPlayer, unpackPlayer } from "../../web/wasm-player.js";
import { type EditorRequestName, type SourceFile, sendEditorRequest } from "../shared.ts";

let player: WasmPlayer;

const handlers = {
  compile: async (unpacker: string, parts: string[]) => WebAssembly.compile(await unpackPlayer(unpacker, parts)),
  start(module: WebAssembly.Module, assets: DecodedAssets): void {
    player = new WasmPlayer(new WebAssembly.Instance(module));
    player.addAssets(assets);
  },
  /** Its reply shows that the worker has finished all earlier calls. */
  ping: () => undefined,
  addFile: (path: string, payload: Uint8Array) => player.send("addFile", path, { payload }),
  play: (name: RequestName, argument: unknown, now: number): unknown => player.send(name, argument as never, { now }),
  edit: (file: SourceFile, name: EditorRequestName, argument: unknown): unknown => sendEditorRequest(player, file, name, argument as never),
  render(viewport: Viewport, now: number): Frame {
    let frame!: Frame;
    player.render(viewport, now, (state, image) => (frame = { state, pixels: image.data.slice() }));
    return frame;
  },
};

export type Handlers = typeof handlers;
export interface Frame {
  state: FrameState;
  pixels: Uint8ClampedArray<ArrayBuffer>;
}
/** After a crash, the instance is unusable. */
export type Reply = { value: unknown } | { error: string; isCrash: boolean };

onmessage = async ({ data: [name, ...parameters] }: MessageEvent<[keyof Handlers, ...unknown[]]>) => {
  try {
    const result = (handlers[name] as (...parameters: unknown[]) => unknown)(...parameters);
    const value = result instanceof Promise ? await result : result;
    postMessage({ value } satisfies Reply, { transfer: name === "render" ? [(value as Frame).pixels.buffer] : [] });
  } catch (error) {
    // The player reports an error of its own as a plain `Error`.
    const isCrash = !(error instanceof Error) || error.name !== "Error";
    postMessage({ error: isCrash ? String(error) : error.message, isCrash } satisfies Reply);
  }
};
