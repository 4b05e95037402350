/** The UTF-8 of `text`, compressed, in Base64. */
export async function compressText(text: string, format: CompressionFormat): Promise<string> {
  const compressed = await new Response(new Blob([text]).stream().pipeThrough(new CompressionStream(format))).arrayBuffer();
  return btoa(Array.from(new Uint8Array(compressed), (byte) => String.fromCharCode(byte)).join(""));
}
