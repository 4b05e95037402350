// Instantiates the Rust player's WebAssembly module and sends requests to it.

/**
 * @typedef {object} Exports
 * @property {WebAssembly.Memory} memory
 * @property {(length: number) => number} canal_allocate_request
 * @property {(length: number) => number} canal_handle_request
 * @property {(length: number) => number} canal_handle_editor_request
 */

/** @implements {PlayerConnection} */
export class WasmPlayer {
  #exports;

  /** @param {WebAssembly.Instance} instance */
  constructor({ exports }) {
    this.#exports = /** @type {Exports} */ (exports);
  }

  /** @param {DecodedAssets} assets */
  addAssets({ files, fonts, clipTable }) {
    for (const { path, bytes } of files) this.send("addFile", path, { payload: bytes });
    for (const { role, bytes } of fonts) this.send("addFont", role, { payload: bytes });
    this.send("setClipTable", null, { payload: new TextEncoder().encode(JSON.stringify(clipTable)) });
  }

  /**
   * Sends a request, and returns the response's value or throws its error.
   * @template {RequestName} Name
   * @param {Name} name
   * @param {RequestArgument<Name>} argument
   * @param {{ payload?: Uint8Array, now?: number }} [options]
   * @returns {ResponseValue<Name>}
   */
  send(name, argument, { payload = new Uint8Array(), now = performance.now() } = {}) {
    return /** @type {ResponseValue<Name>} */ (this.exchange("canal_handle_request", { now, request: { [name]: argument } }, payload)[name]);
  }

  /**
   * Passes a message to the exported function `handler`, and returns its response or throws its error.
   * @param {"canal_handle_request" | "canal_handle_editor_request"} handler
   * @param {object} message
   * @param {Uint8Array} payload
   * @returns {Record<string, unknown>}
   */
  exchange(handler, message, payload) {
    const { memory, canal_allocate_request } = this.#exports;
    const json = new TextEncoder().encode(JSON.stringify(message));
    // Addresses are unsigned, and any call may detach `memory.buffer`.
    const requestAddress = canal_allocate_request(json.length + payload.length) >>> 0;
    new Uint8Array(memory.buffer).set(json, requestAddress);
    new Uint8Array(memory.buffer).set(payload, requestAddress + json.length);
    const response = readLengthPrefixed(memory, this.#exports[handler](json.length) >>> 0);
    const result = JSON.parse(new TextDecoder().decode(response));
    if ("Err" in result) throw new Error(result.Err);
    return result.Ok;
  }

  /** @type {Dispatch} */
  request = (name, argument, onResponse, now) => {
    const value = this.send(name, argument, { now });
    onResponse?.(value);
  };

  /**
   * The image is a view of the module's memory, valid until the next request.
   * @type {PlayerConnection["render"]}
   */
  render(viewport, now, onFrame) {
    const [state, { width, height }] = [this.send("render", viewport, { now }), viewport];
    const pixels = new Uint8ClampedArray(this.#exports.memory.buffer, state.pixelsAddress, 4 * width * height);
    onFrame(state, new ImageData(pixels, width, height));
  }
}

/** @type {(error: unknown) => boolean} */
export const isStackOverflow = (error) => /call stack|too much recursion/.test(String(error));

/** @type {(error: unknown) => string} */
export function describeCrash(error) {
  const stackOverflowHint = "The scene passes this browser's limit on nesting. Try a loop in place of a deep recursion.";
  return isStackOverflow(error) ? stackOverflowHint : String(error);
}

/**
 * @param {Pick<PageContents, "files" | "fonts" | "clipTable">} contents
 * @returns {Promise<DecodedAssets>}
 */
export async function decodeAssets({ files, fonts, clipTable }) {
  return {
    files: await Promise.all(files.map(async ({ path, gzip }) => ({ path, bytes: await decodeGzip(gzip) }))),
    fonts: await Promise.all(fonts.map(async ({ role, gzip }) => ({ role, bytes: await decodeGzip(gzip) }))),
    clipTable,
  };
}

/**
 * A view of the bytes that follow a little-endian 32-bit length at `address`.
 * @param {WebAssembly.Memory} memory
 * @param {number} address
 * @returns {Uint8Array<ArrayBuffer>}
 */
function readLengthPrefixed({ buffer }, address) {
  return new Uint8Array(buffer, address + 4, new DataView(buffer).getUint32(address, true));
}

/**
 * @param {string} base64
 * @returns {Uint8Array<ArrayBuffer>}
 */
export function decodeBase64(base64) {
  const characters = atob(base64);
  const bytes = new Uint8Array(characters.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = characters.charCodeAt(index);
  return bytes;
}

/**
 * @param {string} base64
 * @returns {Promise<Uint8Array<ArrayBuffer>>}
 */
async function decodeGzip(base64) {
  const stream = new Blob([decodeBase64(base64)]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/**
 * @typedef {object} Unpacker
 * @property {WebAssembly.Memory} memory
 * @property {(length: number) => number} allocate
 * @property {(address: number, length: number) => number} unpack
 */

/**
 * The player is compressed with LZMA, which browsers cannot decompress; see web/unpack.
 * @param {string} unpacker
 * @param {string[]} player
 * @returns {Promise<Uint8Array<ArrayBuffer>>}
 */
export async function unpackPlayer(unpacker, player) {
  const { instance } = await WebAssembly.instantiate(await decodeGzip(unpacker));
  const exports = /** @type {Unpacker} */ (instance.exports);
  const addresses = player.map((part) => {
    const text = new TextEncoder().encode(part.replaceAll("~", "<"));
    const address = exports.allocate(text.length);
    new Uint8Array(exports.memory.buffer).set(text, address);
    return exports.unpack(address, text.length);
  });
  const [core, ...patches] = addresses.map((address) => readLengthPrefixed(exports.memory, address));
  for (const patch of patches) applyPatch(core, patch);
  return core;
}

/**
 * Copies the runs of `patch` into `core`; web/split defines the format.
 * @param {Uint8Array} core
 * @param {Uint8Array} patch
 */
function applyPatch(core, patch) {
  const table = new DataView(patch.buffer, patch.byteOffset);
  const tableEnd = 4 + 8 * table.getUint32(0, true);
  let [source, destination] = [tableEnd, 0];
  for (let entry = 4; entry < tableEnd; entry += 8) {
    const length = table.getUint32(entry + 4, true);
    destination += table.getUint32(entry, true);
    core.set(patch.subarray(source, source + length), destination);
    source += length;
    destination += length;
  }
}
