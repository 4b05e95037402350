// Mirrors the picture's texts and controls in the DOM, for keyboards and screen readers.

import { getElement, createElement, setTextRuns, setAttributes } from "./dom.js";
import { getLabel } from "./language.js";

/** How far an arrow key moves a draggable element, in stage pixels, and how far with Shift. */
const [MOVE_DISTANCE, FINE_MOVE_DISTANCE] = [10, 1];
/** @type {Record<string, [number, number]>} */
const DIRECTIONS = { Left: [-1, 0], Up: [0, 1], Down: [0, -1], Right: [1, 0] };

export class PictureControls {
  #operate;
  #texts = getElement("texts", HTMLElement);
  #layer = getElement("controls", HTMLElement);
  #pad = getElement("move-pad", HTMLElement);
  /** @type {Map<string, HTMLElement>} By `PictureControl.id`. */
  #elements = new Map();
  /** The id of the control that the pad's buttons move. */
  #padControl = "";

  /** @param {(id: string, operation: ControlOperation) => void} operate */
  constructor(operate) {
    this.#operate = operate;
    for (const button of this.#pad.querySelectorAll("button")) {
      button.onclick = () => this.#move(this.#padControl, button.dataset.label ?? "", MOVE_DISTANCE);
    }
  }

  /** @param {FrameDescription} description */
  update({ texts, controls }) {
    // Reusing the items keeps a screen reader's position.
    while (this.#texts.children.length > texts.length) this.#texts.lastChild?.remove();
    texts.forEach((text, index) => {
      setTextRuns(this.#texts.children[index] ?? this.#texts.appendChild(setAttributes(createElement("li"), { dir: "auto" })), [text]);
    });
    this.#texts.toggleAttribute("hidden", texts.length === 0);

    const ids = new Set(controls.map(({ id }) => id));
    for (const [id, element] of this.#elements) {
      if (ids.has(id)) continue;
      if (element.contains(document.activeElement)) getElement("picture", HTMLElement).focus({ preventScroll: true });
      element.remove();
      this.#elements.delete(id);
    }
    for (const control of controls) this.#updateControl(control);
    if (!ids.has(this.#padControl)) this.showPad(undefined);
  }

  /**
   * Shows buttons that move the draggable element nearest to `point`, as an alternative to dragging.
   * @param {{ clientX: number, clientY: number } | undefined} point Undefined hides them.
   */
  showPad(point) {
    /** @type {(element: Element) => number} */
    const measureDistance = (element) => {
      const { x, y, width, height } = element.getBoundingClientRect();
      return point ? Math.hypot(x + width / 2 - point.clientX, y + height / 2 - point.clientY) : 0;
    };
    const candidates = point ? [...this.#elements].filter(([, element]) => !element.matches(".click-only")) : [];
    const [nearest] = candidates.sort((a, b) => measureDistance(a[1]) - measureDistance(b[1]));
    // A second tap on the same element hides them again.
    this.#padControl = nearest?.[1].matches(".movable") && nearest[0] !== this.#padControl ? nearest[0] : "";
    this.#pad.toggleAttribute("hidden", !this.#padControl);
  }

  /** @param {PictureControl} control */
  #updateControl(control) {
    const { id, label, valueText, bounds, slider, isDraggable } = control;
    const wrapper = this.#elements.get(id) ?? this.#layer.appendChild(createElement("div", this.#createInput(control)));
    this.#elements.set(id, wrapper);
    const [left, top, width, height] = bounds.map((fraction) => `${100 * fraction}%`);
    Object.assign(wrapper.style, { left, top, width, height });
    setAttributes(wrapper, { class: slider ? "slider" : isDraggable ? "movable" : "click-only" });
    const input = wrapper.children[0];
    if (slider && input instanceof HTMLInputElement) {
      const [value, from, to, step] = slider;
      const range = { min: String(Math.min(from, to)), max: String(Math.max(from, to)), step: String(step) };
      setAttributes(input, { ...range, dir: from > to ? "rtl" : "ltr", "aria-label": label, "aria-valuetext": valueText }).value = String(value);
    } else {
      setAttributes(input, { "aria-label": `${label} ${valueText}`.trim() });
      if (isDraggable) setAttributes(input, { "aria-description": getLabel("Move with the arrow keys") });
    }
  }

  /**
   * @param {PictureControl} control
   * @returns {HTMLElement}
   */
  #createInput({ id, slider, isClickable, isDraggable }) {
    if (slider) {
      const input = setAttributes(createElement("input"), { type: "range" });
      input.oninput = () => this.#operate(id, { set: input.valueAsNumber });
      return input;
    }
    const button = createElement("button");
    button.onclick = () => {
      if (isClickable) this.#operate(id, { click: null });
      // A screen reader keeps the arrow keys for itself, so its user needs the pad too.
      if (!isDraggable) return;
      this.#padControl = id;
      this.#pad.hidden = false;
      if (!isClickable) this.#pad.querySelector("button")?.focus();
    };
    button.onkeydown = (event) => {
      if (!isDraggable || !event.key.startsWith("Arrow") || event.ctrlKey || event.altKey || event.metaKey) return;
      event.preventDefault();
      this.#move(id, event.key.slice("Arrow".length), event.shiftKey ? FINE_MOVE_DISTANCE : MOVE_DISTANCE);
    };
    return button;
  }

  /**
   * @param {string} id
   * @param {string} direction A key of `DIRECTIONS`.
   * @param {number} distance
   */
  #move(id, direction, distance) {
    const [x, y] = DIRECTIONS[direction];
    this.#operate(id, { move: [x * distance, y * distance] });
  }
}
