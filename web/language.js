// Choosing a language, and the player's own labels in it.

import { setAttributes } from "./dom.js";

/** @type {Metadata["labels"]} */
let labels = {};

/**
 * @param {string} english
 * @returns {string}
 */
export function getLabel(english) {
  return labels[english] ?? english;
}

/**
 * Translates the name of each element with `data-label`, and the content of each with `data-text`.
 * @param {Metadata} metadata
 */
export function applyLabels(metadata) {
  labels = metadata.labels;
  document.documentElement.lang = metadata.languages[metadata.language];
  for (const element of document.querySelectorAll("[data-label]")) setLabel(element, element.getAttribute("data-label") ?? "");
  for (const element of document.querySelectorAll("[data-text]")) element.textContent = getLabel(element.getAttribute("data-text") ?? "");
}

/**
 * Sets the accessible name, and for a button or a menu also the tooltip.
 * @param {Element} element
 * @param {string} english
 */
export function setLabel(element, english) {
  const [label, key] = [getLabel(english), element.getAttribute("aria-keyshortcuts")];
  setAttributes(element, { "aria-label": label });
  if (element.matches("button, select")) setAttributes(element, { title: key ? `${label} (${key})` : label });
}

/**
 * `tag` with its likely script and region, or undefined if the browser rejects it.
 * @param {string} tag
 * @returns {Intl.Locale | undefined}
 */
function parseLocale(tag) {
  try {
    // Browsers report Norwegian Bokmål as either `no` or `nb`.
    return new Intl.Locale(tag.replace(/^no\b/i, "nb")).maximize();
  } catch {
    return undefined;
  }
}

/**
 * The index in `tags` of the best match for the first browser language that has one, or else 0.
 * @param {string[]} tags
 * @returns {number}
 */
export function findPreferredLanguage(tags) {
  for (const preferred of navigator.languages.map(parseLocale)) {
    const scores = tags.map((tag) => {
      const locale = parseLocale(tag);
      if (!locale || locale.language !== preferred?.language) return 0;
      const isGeneric = !tag.includes("-");
      return 1 + 4 * Number(locale.script === preferred.script) + 2 * Number(locale.region === preferred.region) + Number(isGeneric);
    });
    if (scores.some((score) => score > 0)) return scores.indexOf(Math.max(...scores));
  }
  return 0;
}

/**
 * The `dir` of `text`. As on the canvas, a right-to-left language decides it, not the first word.
 * @param {string} text
 * @returns {string}
 */
export function getDirection(text) {
  const script = parseLocale(document.documentElement.lang)?.script ?? "";
  return /^(Arab|Hebr|Thaa)$/.test(script) && /[\p{sc=Arab}\p{sc=Hebr}\p{sc=Thaa}]/u.test(text) ? "rtl" : "auto";
}

/**
 * The name of a language in that language.
 * @param {string} tag
 * @returns {string}
 */
export function getEndonym(tag) {
  if (!parseLocale(tag)) return tag;
  const name = new Intl.DisplayNames([tag], { type: "language" }).of(tag) ?? tag;
  return name[0].toLocaleUpperCase(tag) + name.slice(1);
}
