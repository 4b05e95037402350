// DOM helpers. Text from a scene file only ever becomes text nodes, never markup.

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function getElement(id, type) {
  const element = document.getElementById(id);
  if (element instanceof type) return element;
  throw new Error(`the page has no element with the id ${id}`);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function createElement(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

/**
 * @template {Element} T
 * @param {T} element
 * @param {Record<string, string | boolean>} attributes
 * @returns {T}
 */
export function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    // Setting an unchanged value would still cause a style update and a screen reader announcement.
    if (element.getAttribute(name) !== String(value)) element.setAttribute(name, String(value));
  }
  return element;
}

/** @type {WeakMap<Element, string>} */
const renderedRuns = new WeakMap();

/**
 * @param {Element} element
 * @param {TextRun[]} runs
 */
export function setTextRuns(element, runs) {
  const key = JSON.stringify(runs);
  if (renderedRuns.get(element) === key) return;
  renderedRuns.set(element, key);
  element.replaceChildren(...runs.map(createTextRun));
}

/**
 * @param {TextRun} run
 * @returns {Element | string}
 */
function createTextRun(run) {
  if (typeof run === "string") return run;
  if (!("css" in run)) return createFormula(run);
  const span = createElement("span", createTextRun(run.content));
  span.style.cssText = run.css;
  return span;
}

/** In em. A wider formula may wrap, because a phone has room for about 20. */
const MAX_UNBROKEN_WIDTH = 16;

/**
 * @param {Formula} formula
 * @returns {Element}
 */
function createFormula({ text, path, viewBox: [left, top, width, height], breaks }) {
  const template = getElement("formula", HTMLTemplateElement).content;
  const edges = [left, ...(width > MAX_UNBROKEN_WIDTH ? breaks : []), left + width];
  const pieces = edges.slice(1).map((right, index) => {
    const svg = /** @type {SVGSVGElement} */ (template.children[0].cloneNode(true));
    setAttributes(svg.children[0], { d: path });
    // Each piece holds the whole outline, so it clips that unless it is the only one.
    svg.style.cssText = `width: ${right - edges[index]}em; vertical-align: ${-top - height}em`;
    svg.style.overflow = edges.length > 2 ? "hidden" : "visible";
    return setAttributes(svg, { viewBox: [edges[index], top, right - edges[index], height].join(" ") });
  });
  // A live region announces text, but not the name of an image.
  const alternative = setAttributes(createElement("span", text), { class: "visually-hidden" });
  return setAttributes(createElement("span", alternative, ...pieces), { class: "formula", dir: "ltr" });
}

export function toggleFullscreen() {
  if (document.fullscreenElement) void document.exitFullscreen();
  else if (document.fullscreenEnabled) void document.documentElement.requestFullscreen();
}
