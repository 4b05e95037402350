// A link's fragment holds a source, which therefore reaches no server.

import { decodeBase64 } from "../../../web/wasm-player.js";
import { compressText } from "./compress.ts";

/** A short link could otherwise decompress to gigabytes. */
const MAX_SOURCE_BYTES = 1 << 20;

/** A source, and the example whose files it may use. */
export interface SceneDocument {
  example: string;
  source: string;
}

export async function createLink({ example, source }: SceneDocument): Promise<string> {
  if (new Blob([source]).size > MAX_SOURCE_BYTES) throw new Error("A link holds at most 1 MiB of source.");
  const base64 = await compressText(source, "deflate");
  const encoded = base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return new URL(`#${new URLSearchParams({ example, source: encoded })}`, location.href).href;
}

/** The fields that `fragment` has. It throws if the source is damaged or too long. */
export async function parseFragment(fragment: string): Promise<Partial<SceneDocument>> {
  const parameters = new URLSearchParams(fragment.slice(1));
  const [example, encoded] = [parameters.get("example") ?? undefined, parameters.get("source")];
  if (encoded === null) return { example };
  let byteCount = 0;
  const limiter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      byteCount += chunk.length;
      if (byteCount > MAX_SOURCE_BYTES) controller.error();
      else controller.enqueue(chunk);
    },
  });
  try {
    const stream = new Blob([decodeBase64(encoded.replaceAll("-", "+").replaceAll("_", "/"))]).stream();
    return { example, source: await new Response(stream.pipeThrough(new DecompressionStream("deflate")).pipeThrough(limiter)).text() };
  } catch {
    throw new Error(byteCount > MAX_SOURCE_BYTES ? "This link holds more than 1 MiB of source." : "This link is incomplete or damaged.");
  }
}
