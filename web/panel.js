// The buttons of the player and of the scene's events, the language menu and the help.

import { getElement, createElement, setTextRuns, toggleFullscreen, setAttributes } from "./dom.js";
import { getEndonym, setLabel } from "./language.js";

/** @type {Record<PlaybackAction, string>} */
const ACTION_LABELS = { play: "Play", pause: "Pause", continue: "Continue", resume: "Resume the lesson", replay: "Replay" };

export class Panel {
  #dispatch;
  #play = getElement("play", HTMLButtonElement);
  #events = getElement("events", HTMLElement);
  #language = getElement("language", HTMLSelectElement);
  #help = getElement("help", HTMLDialogElement);
  /** An index into `Metadata.scenes`. */
  #scene = 0;

  /**
   * @param {Dispatch} dispatch
   * @param {boolean} hasCaptions
   */
  constructor(dispatch, hasCaptions) {
    this.#dispatch = dispatch;
    this.#play.onclick = getElement("resume", HTMLElement).onclick = () => dispatch("togglePlayback", null);
    getElement("previous", HTMLElement).onclick = () => dispatch("keyDown", "PageUp");
    getElement("next", HTMLElement).onclick = () => dispatch("keyDown", "PageDown");
    getElement("close-help", HTMLElement).onclick = () => dispatch("keyDown", "Escape");
    getElement("restart", HTMLElement).onclick = () => {
      dispatch("chooseScene", this.#scene);
      dispatch("setPlaying", true);
    };

    this.#language.onchange = () => dispatch("setLanguage", this.#language.selectedIndex);
    bindToggleButton("show-events", true, "no-events");
    bindToggleButton("show-captions", hasCaptions, "no-captions");
    const fullscreen = getElement("fullscreen", HTMLElement);
    fullscreen.hidden = !document.fullscreenEnabled;
    fullscreen.onclick = toggleFullscreen;
    getElement("panel", HTMLElement).hidden = false;
  }

  /** @param {Metadata} metadata */
  setMetadata({ scenes, languages, language }) {
    // Replacing the options would close the menu while the keyboard moves through it.
    if (String(languages) !== String([...this.#language.options].map((option) => option.value))) {
      this.#language.replaceChildren(...languages.map((tag) => setAttributes(new Option(getEndonym(tag), tag), { lang: tag })));
    }
    getElement("language-menu", HTMLElement).hidden = languages.length < 2;
    this.#events.hidden = getElement("show-events", HTMLElement).hidden = scenes.every((scene) => scene.events.length === 0);
    this.#language.selectedIndex = language;
    const buttons = scenes.map(({ events }) => events.map((event, index) => this.#createEventButton(event, index)));
    this.#events.replaceChildren(...buttons.map((group) => createElement("div", ...group)));
  }

  /** @param {FrameState} state */
  update({ scene, playbackAction, showsHelp }) {
    this.#scene = scene;
    const group = this.#events.children[scene];
    if (!group.matches(".current")) {
      for (const other of this.#events.children) other.classList.toggle("current", other === group);
    }
    setLabel(setAttributes(this.#play, { "data-action": playbackAction }), ACTION_LABELS[playbackAction]);
    getElement("takeover", HTMLElement).toggleAttribute("hidden", playbackAction !== "resume");
    if (showsHelp) this.#help.show();
    else this.#help.close();
  }

  /** @param {FrameDescription} description */
  dimForbiddenEvents({ scene, allowedEvents }) {
    // Not `disabled`, because pressing a forbidden button shows the reason.
    const buttons = this.#events.children[scene].children;
    allowedEvents.forEach((isAllowed, index) => setAttributes(buttons[index], { "aria-disabled": !isAllowed }));
  }

  /**
   * @param {EventButton} event
   * @param {number} index
   * @returns {HTMLElement}
   */
  #createEventButton({ label, keys }, index) {
    const labelElement = createElement("span");
    setTextRuns(labelElement, label);
    const button = createElement("button", ...keys.flatMap((key) => [createElement("kbd", key), " "]), labelElement);
    button.onclick = () => this.#dispatch("fireEvent", index);
    return setAttributes(button, { dir: "auto" });
  }
}

/**
 * @param {string} id
 * @param {boolean} isOn
 * @param {string} offClass The class that the body has while the button is off.
 */
function bindToggleButton(id, isOn, offClass) {
  const button = getElement(id, HTMLElement);
  const update = () => {
    setAttributes(button, { "aria-pressed": isOn });
    document.body.classList.toggle(offClass, !isOn);
  };
  button.onclick = () => {
    isOn = !isOn;
    update();
  };
  update();
}
