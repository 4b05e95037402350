// Measures each formula in KaTeX's HTML and in the page's SVG, and logs the results for mod.rs.

/** @typedef {[number, number, number, number]} Bounds Left, top, right and bottom. */
/** @typedef {{ height: number, depth: number, toNode(): HTMLElement }} KatexTree */
/** @typedef {{ __renderToHTMLTree(latex: string, options: object): KatexTree }} Katex */

addEventListener("error", (event) => console.log(`measured:${event.message}`));

/** Large, so that rounding to pixels is negligible. */
const EM = 1000;
/** The colour of `\phantom`. */
const TRANSPARENT = "rgba(0, 0, 0, 0)";
const { katex } = /** @type {{ katex: Katex }} */ (/** @type {unknown} */ (globalThis));
/** @type {{ formulas: string[], fontSize: number }} */
const input = JSON.parse(document.getElementById("input")?.textContent ?? "");
const canvas = /** @type {OffscreenCanvasRenderingContext2D} */ (
  new OffscreenCanvas(1, 1).getContext("2d")
);

/**
 * @param {Bounds} bounds
 * @param {number} x
 * @param {number} y
 * @param {number} em
 * @returns {number[]} `bounds` relative to (`x`, `y`), in units of `em`.
 */
function normalizeBounds(bounds, x, y, em) {
  return bounds.map((value, index) => Number(((value - (index % 2 ? y : x)) / em).toFixed(4)));
}

/**
 * @param {Element} element
 * @returns {Bounds}
 */
function getBounds(element) {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  return [left, top, right, bottom];
}

/**
 * @param {HTMLElement} root
 * @returns {[string, Bounds][]} The ink of each character and rule.
 */
function measureInk(root) {
  /** @type {[string, Bounds][]} */
  const ink = [];
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  for (let node; (node = walker.nextNode()); ) {
    const style = getComputedStyle(node.parentElement ?? root);
    if (style.color === TRANSPARENT) continue;
    canvas.font = `${style.fontStyle} ${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
    for (const { 0: character, index } of (node.textContent ?? "").matchAll(/[^\s\u200b]/g)) {
      const range = new Range();
      range.setStart(node, index);
      range.setEnd(node, index + 1);
      const { left, top } = range.getBoundingClientRect();
      const metrics = canvas.measureText(character);
      const baseline = top + metrics.fontBoundingBoxAscent;
      ink.push([
        character,
        [
          left - metrics.actualBoundingBoxLeft,
          baseline - metrics.actualBoundingBoxAscent,
          left + metrics.actualBoundingBoxRight,
          baseline + metrics.actualBoundingBoxDescent,
        ],
      ]);
    }
  }
  for (const rule of root.querySelectorAll(".frac-line, .overline-line, .underline-line")) {
    if (getComputedStyle(rule).color !== TRANSPARENT) ink.push([rule.className, getBounds(rule)]);
  }
  return ink;
}

const style = document.head.appendChild(document.createElement("style"));
// Canal, like TeX's metrics in KaTeX, has no kerning pairs or ligatures in maths.
style.textContent = `
  .katex { font-size: ${EM}px; font-kerning: none; font-variant-ligatures: none; text-rendering: geometricPrecision }
  .katex-display > .katex > .katex-html { width: max-content }`;
canvas.textRendering = "geometricPrecision";
await Promise.all([...document.fonts].map((font) => font.load()));

const [left, top, right, bottom] = getBounds(/** @type {Element} */ (document.querySelector("svg")));
const groups = [...document.querySelectorAll("svg g[role=img]")];
const actualInk = groups.map((group) =>
  [...group.children].map((glyph) =>
    normalizeBounds(getBounds(glyph), (left + right) / 2, (top + bottom) / 2, input.fontSize),
  ),
);
const measurements = input.formulas.map((latex, index) => {
  const tree = katex.__renderToHTMLTree(latex, { displayMode: true, strict: false });
  const root = document.body.appendChild(tree.toNode());
  const line = root.querySelector(".katex-html") ?? root;
  const [start, , end] = getBounds(line);
  // An empty inline block sits on the baseline.
  const probe = line.appendChild(document.createElement("span"));
  probe.style.display = "inline-block";
  const centre = getBounds(probe)[3] - ((tree.height - tree.depth) / 2) * EM;
  const expected = measureInk(root).map(([name, bounds]) => [
    name,
    normalizeBounds(bounds, (start + end) / 2, centre, EM),
  ]);
  const shapeCount = root.querySelectorAll("svg").length;
  root.remove();
  const size = [(end - start) / EM, tree.height + tree.depth];
  return { size, expected, shape_count: shapeCount, actual: actualInk[index] };
});
console.log(`measured:${JSON.stringify(measurements)}`);
export {};
