// The mute button, and the prompt that is displayed while the autoplay policy blocks the sound.

import { getElement, setAttributes } from "./dom.js";

export class MuteControls {
  #dispatch;
  #sound;
  #button = getElement("mute", HTMLButtonElement);
  #prompt = getElement("enable-sound", HTMLButtonElement);
  #isMuted = false;

  /**
   * @param {Dispatch} dispatch
   * @param {import("./sound.js").SoundOutput} sound
   * @param {boolean} hasClips
   */
  constructor(dispatch, sound, hasClips) {
    this.#dispatch = dispatch;
    this.#sound = sound;
    this.#button.hidden = !hasClips;
    this.#button.onclick = () => dispatch("setMuted", !this.#isMuted);
  }

  /**
   * The first gesture turns the sound on, even if it is M or a click on the mute button.
   * These listeners must therefore be added after those that toggle the mute state.
   */
  addUnlockListeners() {
    const unlock = () => {
      if (!this.#sound.isBlocked) return;
      this.#sound.unblock();
      this.#dispatch("setMuted", false);
    };
    for (const name of ["click", "keydown"]) addEventListener(name, unlock);
  }

  /** @param {boolean} isMuted */
  update(isMuted) {
    this.#isMuted = isMuted;
    setAttributes(this.#button, { "aria-pressed": isMuted || this.#sound.isBlocked });
    this.#prompt.toggleAttribute("hidden", !this.#sound.isBlocked);
  }
}
