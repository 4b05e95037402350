// The timeline: its knob, its segments, the scene buttons and the clock.

import { getElement, createElement, setTextRuns, setAttributes } from "./dom.js";

export class Timeline {
  #dispatch;
  #seek = getElement("seek", HTMLInputElement);
  #scenes = getElement("scenes", HTMLElement);
  #track = getElement("track", HTMLElement);
  /** @type {(SceneMetadata & { left: number, width: number })[]} `left` and `width` are fractions of the timeline. */
  #segments = [];
  #duration = 0;
  /** The index of the highlighted scene. */
  #currentScene = -1;

  /** @param {Dispatch} dispatch */
  constructor(dispatch) {
    this.#dispatch = dispatch;
    this.#seek.oninput = () => dispatch("seek", this.#getTimeAt(this.#seek.valueAsNumber));
    this.#seek.onpointerdown = (event) => {
      if (event.button !== 0) return;
      dispatch("setScrubbing", true);
      const listeners = new AbortController();
      const release = () => {
        listeners.abort();
        dispatch("setScrubbing", false);
      };
      for (const name of ["pointerup", "pointercancel", "blur"]) addEventListener(name, release, { signal: listeners.signal });
    };
  }

  /** @param {Metadata} metadata */
  setMetadata({ scenes, duration }) {
    // A minimum width keeps a short scene's title readable.
    const weights = scenes.map(({ length }) => Math.max(length, duration / scenes.length / 2, 1e-3));
    const total = weights.reduce((sum, weight) => sum + weight);
    let right = 0;
    this.#segments = scenes.map((scene, index) => {
      const [left, width] = [right, weights[index] / total];
      right += width;
      return { ...scene, left, width };
    });
    this.#duration = duration;
    this.#currentScene = -1;
    /** @type {(element: HTMLElement, index: number) => HTMLElement} */
    const setWidth = (element, index) => {
      element.style.flexGrow = String(this.#segments[index].width * scenes.length);
      return element;
    };
    this.#scenes.replaceChildren(...scenes.map((scene, index) => this.#createSceneButton(scene, index)).map(setWidth));
    this.#track.replaceChildren(...scenes.map(() => createElement("div")).map(setWidth));
  }

  /** @param {FrameState} state */
  update({ scene, time }) {
    const { start, length, left, width, title } = this.#segments[scene];
    const progress = length > 0 ? Math.min(1, (time - start) / length) : 1;
    if (scene !== this.#currentScene) this.#setCurrentScene(scene);
    this.#setProgress(scene, progress);
    const clock = `${formatTime(Math.min(time, this.#duration))} / ${formatTime(this.#duration)}`;
    setTextRuns(getElement("clock", HTMLElement), [clock]);
    setAttributes(this.#seek, { "aria-valuetext": `${clock}, ${title}` }).valueAsNumber = left + progress * width;
  }

  /** @param {number} scene */
  #setCurrentScene(scene) {
    this.#currentScene = scene;
    this.#scenes.querySelectorAll("button").forEach((button, index) => {
      this.#setProgress(index, Number(index < scene));
      setAttributes(button, { "aria-current": index === scene });
      // `scrollIntoView` would also scroll a page that embeds this one.
      if (index === scene) this.#scenes.scrollLeft = button.offsetLeft - (this.#scenes.clientWidth - button.offsetWidth) / 2;
    });
  }

  /**
   * @param {number} scene
   * @param {number} progress
   */
  #setProgress(scene, progress) {
    /** @type {HTMLElement} */ (this.#track.children[scene]).style.setProperty("--played", `${100 * progress}%`);
  }

  /**
   * @param {number} fraction
   * @returns {number}
   */
  #getTimeAt(fraction) {
    const { start, length, left, width } = this.#segments.findLast((segment) => segment.left <= fraction) ?? this.#segments[0];
    return start + (length * (fraction - left)) / width;
  }

  /**
   * @param {SceneMetadata} scene
   * @param {number} index
   * @returns {HTMLElement}
   */
  #createSceneButton({ title, actTitle }, index) {
    const button = createElement("button", ...(actTitle === null ? [] : [createElement("b", actTitle), " "]), title);
    button.title = actTitle === null ? title : `${actTitle}: ${title}`;
    button.onclick = () => this.#dispatch("chooseScene", index);
    return setAttributes(button, { dir: "auto" });
  }
}

/**
 * @param {number} seconds
 * @returns {string}
 */
function formatTime(seconds) {
  return `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
}
