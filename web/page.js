// Connects the page's elements to a player, and schedules redraws.

import { describeCrash } from "./wasm-player.js";
import { getElement, setTextRuns } from "./dom.js";
import { addKeyListeners } from "./input.js";
import { applyLabels, findPreferredLanguage } from "./language.js";
import { PictureControls } from "./picture-controls.js";
import { addIdleListeners, addPointerListeners } from "./pointer.js";
import { Timeline } from "./timeline.js";
import { Panel } from "./panel.js";
import { MuteControls } from "./mute.js";
import { SoundOutput } from "./sound.js";
import { Stage } from "./stage.js";

/** The interval, in milliseconds, at which the timeline updates while the frame is static. */
const TIMELINE_UPDATE_INTERVAL = 100;
/** The interval, in milliseconds, at which the DOM mirrors a moving picture. */
const DESCRIPTION_INTERVAL = 200;
/** The fraction of the picture that must be on screen for playback to start. */
const MIN_VISIBLE_FRACTION = 0.4;

export class Page {
  #player;
  #panel;
  #sound;
  #muteControls;
  #stage = new Stage();
  #canvasSize;
  #timeline;
  #controls;
  #descriptionTimer = 0;
  #visibilityObserver;
  #timer = 0;
  #soundTimer = 0;
  #animationFrameId = 0;

  /**
   * @param {PlayerConnection} player It has opened a file.
   * @param {Metadata} metadata
   * @param {PageOptions} options
   */
  constructor(player, metadata, { language, start, captions, clips }) {
    this.#player = player;
    this.#panel = new Panel(this.dispatch, captions);
    this.#timeline = new Timeline(this.dispatch);
    this.#controls = new PictureControls((id, operation) => {
      this.dispatch("operateControl", [id, operation]);
      this.draw();
      this.#describe();
    });
    this.#sound = new SoundOutput(clips, () => this.#scheduleDraw());
    this.#muteControls = new MuteControls(this.dispatch, this.#sound, clips.length > 0);
    this.#setMetadata(metadata);
    this.#canvasSize = this.#stage.fitToView();
    player.request("setLanguage", language ?? findPreferredLanguage(metadata.languages));
    player.request("seek", start);
    this.draw();
    this.#describe();
    this.#visibilityObserver = new IntersectionObserver(
      (entries) => entries.some((entry) => entry.intersectionRatio >= MIN_VISIBLE_FRACTION) && this.dispatch("setPlaying", true),
      { threshold: MIN_VISIBLE_FRACTION },
    );
    this.#visibilityObserver.observe(this.#stage.canvas);
    // The observer reports only after the next paint.
    if (parent === window && !document.hidden) this.dispatch("setPlaying", true);
    this.#updateSound();
    addKeyListeners(this.dispatch, this.#stage.canvas);
    this.#muteControls.addUnlockListeners();
    addPointerListeners(this.dispatch, this.#stage.canvas, (tap) => this.#controls.showPad(tap));
    addIdleListeners(this.#stage.canvas);
    new ResizeObserver(() => this.#resize()).observe(this.#stage.view);
    this.#watchPixelRatio();
    // In an iframe, the embedding page keeps the focus.
    if (parent === window) this.#stage.canvas.focus();
  }

  /** @type {Dispatch} */
  dispatch = (name, argument, onResponse) => {
    if (name === "setPlaying" || name === "togglePlayback") this.#visibilityObserver.disconnect();
    this.#scheduleDraw();
    this.#player.request(name, argument, onResponse);
  };

  /**
   * Shows the new version of the file that the player has loaded.
   * @param {Metadata} metadata
   */
  reload(metadata) {
    this.#setMetadata(metadata);
    this.#resize();
  }

  stopSound() {
    this.#sound.stopVoices();
  }

  /** @param {number} [now] */
  draw(now = performance.now()) {
    clearTimeout(this.#timer);
    cancelAnimationFrame(this.#animationFrameId);
    this.#animationFrameId = 0;
    const viewport = { ...this.#canvasSize, isFullscreen: document.fullscreenElement !== null };
    this.#player.render(viewport, now, (state, image) => this.#showFrame(state, image, now));
  }

  /**
   * @param {FrameState} state
   * @param {ImageData} image
   * @param {number} now
   */
  #showFrame(state, image, now) {
    clearTimeout(this.#timer);
    this.#stage.update(state, image);
    if (state.metadata) this.#setMetadata(state.metadata);
    this.#panel.update(state);
    this.#timeline.update(state);
    this.#descriptionTimer ||= setTimeout(() => this.#describe(), DESCRIPTION_INTERVAL);
    this.#updateSound(now);
    if (state.ringsBell) this.#sound.ringBell();
    showError(state.error ?? this.#sound.error);
    const delay = Math.min(state.nextFrameDelay ?? Infinity, state.isAdvancing ? TIMELINE_UPDATE_INTERVAL : Infinity);
    if (delay < 20) this.#scheduleDraw();
    else if (delay < Infinity) this.#timer = setTimeout(() => this.#scheduleDraw(), Math.min(delay, 2 ** 30));
  }

  /**
   * It has its own timer because a background tab gets no animation frames.
   * @param {number} [now]
   */
  #updateSound(now = performance.now()) {
    /** @type {(state: SoundState) => void} */
    const applyState = (state) => {
      clearTimeout(this.#soundTimer);
      this.#sound.update(state);
      this.#muteControls.update(state.isMuted);
      if (state.nextUpdateDelay !== null) this.#soundTimer = setTimeout(() => this.#updateSound(), state.nextUpdateDelay);
    };
    this.#player.request("updateSound", null, applyState, now);
  }

  #describe() {
    clearTimeout(this.#descriptionTimer);
    this.#descriptionTimer = 0;
    this.#player.request("describe", null, (description) => {
      this.#controls.update(description);
      this.#panel.dimForbiddenEvents(description);
    });
  }

  #scheduleDraw() {
    this.#animationFrameId ||= requestAnimationFrame((now) => this.draw(now));
  }

  /** @param {Metadata} metadata */
  #setMetadata(metadata) {
    applyLabels(metadata);
    this.#timeline.setMetadata(metadata);
    this.#panel.setMetadata(metadata);
    this.#stage.setMetadata(metadata);
  }

  #resize() {
    this.#canvasSize = this.#stage.fitToView();
    this.draw();
  }

  #watchPixelRatio() {
    const onChange = () => {
      this.#resize();
      this.#watchPixelRatio();
    };
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", onChange, { once: true });
  }
}

/** A crashed player fails on every request, and those errors must not replace the first one. */
let hasCrashed = false;

/** @param {string | null} message */
function showError(message) {
  if (!hasCrashed) setTextRuns(getElement("error", HTMLElement), message ? [message] : []);
}

/** @type {(summary: string, error: unknown) => void} */
export function showFatalError(summary, error) {
  showError(`${summary}\n${describeCrash(error)}`);
  hasCrashed = true;
}
