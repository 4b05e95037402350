// The controls of an exported page in a frame, connected to a player in a worker.

import type { Page } from "../../web/page.js";
import { resolveUrl } from "./data.ts";
import type { FrameWindow } from "./frame.ts";
import { type Project, type ProjectWorker, ensureWorker } from "./project.ts";

/** In milliseconds. A worker that keeps a new source waiting this long is replaced. */
const RUNAWAY_TIMEOUT = 400;

/** It is not called for a source that a later one has superseded. */
export interface PreviewListener {
  onLoad(outcome: LoadOutcome): void;
  onError(error: Error): void;
}

export class Preview implements PlayerConnection {
  #project: Project;
  #listener: PreviewListener;
  #startsPaused: boolean;
  #frame = document.createElement("iframe");
  #frameWindow: Promise<FrameWindow>;
  #page: Page | undefined;
  #worker: ProjectWorker | undefined;
  /** The worker that has loaded a source, and so can serve the page. */
  #openWorker: ProjectWorker | undefined;
  #isLoading = false;
  #nextSource: string | undefined;
  #runawayTimer = 0;
  #isRendering = false;
  #nextRender: Parameters<PlayerConnection["render"]> | undefined;
  /** What a new worker takes over. */
  #playback = { time: 0, language: 0, isPaused: false, isMuted: false };

  constructor(container: Element, project: Project, startsPaused: boolean, listener: PreviewListener) {
    this.#project = project;
    this.#listener = listener;
    this.#startsPaused = startsPaused || matchMedia("(prefers-reduced-motion)").matches;
    this.#frameWindow = this.#createFrame(container);
  }

  /** Plays `source` from the current playhead. */
  load(source: string): void {
    this.#nextSource = source;
    if (!this.#isLoading) void this.#loadPendingSources();
    else if (this.#worker) this.#startRunawayTimer();
  }

  destroy(): void {
    this.#nextSource = undefined;
    this.#worker?.terminate();
    this.#frame.remove();
  }

  request: Dispatch = (name, argument, onResponse, now = this.#getClockTime()) => {
    if (name === "setMuted") this.#playback.isMuted = argument as boolean;
    const worker = this.#openWorker;
    worker?.call("play", name, argument, now).then((value) => {
      if (!worker.isTerminated) onResponse?.(value as ResponseValue<typeof name>);
    }, this.#reportError);
  };

  /** At most one frame is requested at a time, so that slow frames do not queue up. */
  render(...parameters: Parameters<PlayerConnection["render"]>): void {
    this.#nextRender = parameters;
    if (!this.#isRendering) void this.#renderPendingFrames();
  }

  async #renderPendingFrames(): Promise<void> {
    this.#isRendering = true;
    while (this.#nextRender) {
      const [viewport, now, onFrame] = this.#nextRender;
      this.#nextRender = undefined;
      const frame = await this.#openWorker?.call("render", viewport, now).catch(this.#reportError);
      if (!frame) continue;
      const { state, pixels } = frame;
      const language = state.metadata?.language ?? this.#playback.language;
      Object.assign(this.#playback, { time: state.time, language, isPaused: state.playbackAction === "play" });
      // The canvas may have been cleared since the previous frame.
      state.dirtyRect = [0, 0, viewport.width, viewport.height];
      onFrame(state, new ImageData(pixels, viewport.width, viewport.height));
    }
    this.#isRendering = false;
  }

  async #loadPendingSources(): Promise<void> {
    this.#isLoading = true;
    const frameWindow = await this.#frameWindow;
    while (this.#nextSource !== undefined) {
      const worker = (this.#worker = ensureWorker(this.#worker, this.#project));
      // A runaway frame of the previous version must not delay this one either.
      if (worker === this.#openWorker && worker.isBusy) {
        this.#startRunawayTimer();
        await worker.call("ping");
        this.#clearRunawayTimer();
        if (worker.isTerminated) continue;
      }
      const source = this.#nextSource;
      this.#nextSource = undefined;
      const outcome = await worker.edit(source, "load", null).catch(this.#reportError);
      this.#clearRunawayTimer();
      if (outcome?.metadata && !worker.isTerminated) this.#showVersion(worker, outcome.metadata, frameWindow);
      if (outcome && this.#nextSource === undefined) this.#listener.onLoad(outcome);
    }
    this.#isLoading = false;
  }

  #reportError = (error: Error): undefined => {
    if (this.#nextSource === undefined) this.#listener.onError(error);
  };

  #startRunawayTimer(): void {
    this.#runawayTimer ||= setTimeout(() => this.#worker?.terminate(), RUNAWAY_TIMEOUT);
  }

  #clearRunawayTimer(): void {
    clearTimeout(this.#runawayTimer);
    this.#runawayTimer = 0;
  }

  #showVersion(worker: ProjectWorker, metadata: Metadata, { Page }: FrameWindow): void {
    const isNewWorker = worker !== this.#openWorker;
    this.#openWorker = worker;
    if (!this.#page) {
      this.#page = new Page(this, metadata, { language: null, start: 0, captions: true, clips: this.#project.example.clips });
      if (this.#startsPaused) this.#page.dispatch("setPlaying", false);
      this.#frame.classList.add("ready");
      return;
    }
    if (isNewWorker) {
      const { time, language, isPaused, isMuted } = this.#playback;
      this.#page.stopSound();
      this.request("setLanguage", language < metadata.languages.length ? language : 0);
      this.request("setMuted", isMuted);
      this.request("setPlaying", !isPaused);
      this.request("seek", time);
    }
    this.#page.reload(metadata);
  }

  /** The page's clock is that of its frame. */
  #getClockTime(): number {
    return this.#frame.contentWindow?.performance.now() ?? 0;
  }

  /** A frame with `srcdoc` has its parent's origin, also on file://. */
  async #createFrame(container: Element): Promise<FrameWindow> {
    const srcdoc = this.#project.runtime.frameHtml.replaceAll("§root§", () => resolveUrl("."));
    container.append(Object.assign(this.#frame, { title: "Preview", allow: "fullscreen", srcdoc }));
    await new Promise((resolve) => (this.#frame.onload = resolve));
    return this.#frame.contentWindow as FrameWindow;
  }
}
