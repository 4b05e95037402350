// Plays the player's voices and the bell with Web Audio. Times are in seconds unless noted.

import { decodeBase64 } from "./wasm-player.js";

/** The voices restart if the audio clock drifts this far from the page's clock. */
const MAX_DRIFT = 0.05;
/** The length of the fade that prevents a click when a voice stops. */
const FADE_DURATION = 0.005;
/** The number of recently used clips that stay decoded. */
const MAX_CACHED_BUFFERS = 16;

/**
 * @typedef {object} VoiceState
 * @property {[number, number][]} envelope `(page time in milliseconds, gain)` points.
 * @property {AudioBuffer} [buffer]
 * @property {{ source: AudioBufferSourceNode, volume: GainNode }} [nodes]
 * @typedef {PageVoice & VoiceState} ActiveVoice
 */

export class SoundOutput {
  /** @type {string | null} */
  error = null;
  #clips;
  #onChange;
  /** @type {{ context: AudioContext, master: GainNode } | undefined} */
  #graph;
  /** @type {Map<string, Promise<AudioBuffer>>} In order of last use. */
  #buffers = new Map();
  /** @type {Map<number, ActiveVoice>} */
  #voices = new Map();
  /** The audio clock minus the page's clock; NaN while the context is not running. */
  #clockOffset = NaN;

  /**
   * @param {EmbeddedClip[]} clips
   * @param {() => void} onChange Called when `isBlocked` or `error` changes.
   */
  constructor(clips, onChange) {
    this.#clips = new Map(clips.map(({ key, ogg }) => [key, ogg]));
    this.#onChange = onChange;
    if (clips.length > 0) this.#getGraph();
  }

  /** Whether the browser's autoplay policy prevents the clips from playing. */
  get isBlocked() {
    return this.#clips.size > 0 && this.#graph?.context.state !== "running";
  }

  /** This succeeds only after a user gesture, or where autoplay is allowed. */
  unblock() {
    void this.#getGraph().context.resume();
  }

  /** @param {SoundState} state */
  update({ stoppedVoices, startedVoices, envelope, isMuted }) {
    if (!this.#graph) return;
    this.#graph.master.gain.value = isMuted ? 0 : 1;
    for (const id of stoppedVoices) {
      this.#disconnectVoice(this.#voices.get(id));
      this.#voices.delete(id);
    }
    this.#synchroniseClock();
    for (const voice of startedVoices) void this.#startVoice({ ...voice, envelope: [] });
    const voice = envelope && this.#voices.get(envelope[0]);
    if (voice) this.#applyEnvelope(Object.assign(voice, { envelope: envelope[1] }));
  }

  stopVoices() {
    for (const voice of this.#voices.values()) this.#disconnectVoice(voice);
    this.#voices.clear();
  }

  ringBell() {
    // Before user activation, a browser would queue the sound and play it later.
    if (navigator.userActivation?.hasBeenActive === false && this.#graph?.context.state !== "running") return;
    const { context } = this.#getGraph();
    const tone = new OscillatorNode(context, { type: "triangle", frequency: 330 });
    const volume = new GainNode(context);
    volume.gain.setValueAtTime(0.25, context.currentTime).exponentialRampToValueAtTime(0.001, context.currentTime + 0.25);
    tone.connect(volume).connect(context.destination);
    // An idle context keeps the audio device busy.
    if (this.#clips.size === 0) tone.onended = () => context.suspend();
    this.unblock();
    tone.start();
    tone.stop(context.currentTime + 0.25);
  }

  /** @returns {{ context: AudioContext, master: GainNode }} */
  #getGraph() {
    if (!this.#graph) {
      const context = new AudioContext();
      const master = new GainNode(context);
      master.connect(new DynamicsCompressorNode(context, { threshold: -2, knee: 0, ratio: 20, attack: 0 })).connect(context.destination);
      context.onstatechange = () => {
        this.#synchroniseClock();
        this.#onChange();
      };
      this.#graph = { context, master };
    }
    return this.#graph;
  }

  /** Measures `#clockOffset`, and restarts the voices if it has changed. */
  #synchroniseClock() {
    const { context } = this.#getGraph();
    const { contextTime, performanceTime } = context.getOutputTimestamp();
    // The output timestamp is zero until the device has played its first buffer.
    const offset = contextTime && performanceTime
      ? contextTime - performanceTime / 1000
      : context.currentTime - context.baseLatency - (context.outputLatency || 0) - performance.now() / 1000;
    if (context.state === "running" && Math.abs(offset - this.#clockOffset) <= MAX_DRIFT) return;
    this.#clockOffset = context.state === "running" ? offset : NaN;
    for (const voice of this.#voices.values()) {
      this.#disconnectVoice(voice);
      this.#connectVoice(voice);
    }
  }

  /** @param {ActiveVoice} voice */
  async #startVoice(voice) {
    const ogg = this.#clips.get(voice.clip);
    if (ogg === undefined) return;
    this.#voices.set(voice.id, voice);
    const buffer = this.#buffers.get(voice.clip) ?? this.#getGraph().context.decodeAudioData(decodeBase64(ogg).buffer);
    this.#buffers.delete(voice.clip);
    this.#buffers.set(voice.clip, buffer);
    if (this.#buffers.size > MAX_CACHED_BUFFERS) this.#buffers.delete([...this.#buffers.keys()][0]);
    try {
      voice.buffer = await buffer;
    } catch (error) {
      this.error = `This browser cannot decode the page's sound, which is Ogg Opus.\n${error}`;
      this.#onChange();
    }
    if (this.#voices.has(voice.id)) this.#connectVoice(voice);
  }

  /** @param {ActiveVoice} voice */
  #connectVoice(voice) {
    const { context, master } = this.#getGraph();
    const { buffer, isLooping } = voice;
    if (!buffer || Number.isNaN(this.#clockOffset)) return;
    const origin = voice.origin / 1000 + this.#clockOffset;
    const start = Math.max(origin, context.currentTime);
    const lateness = start - origin;
    // A voice that has waited for a user gesture is too late to keep its beginning.
    const delay = lateness < 1 ? Math.min(lateness, voice.maxDelay / 1000) : 0;
    const source = new AudioBufferSourceNode(context, { buffer, loop: isLooping });
    const volume = new GainNode(context, { gain: voice.gain });
    source.connect(volume).connect(master);
    source.onended = () => this.#voices.delete(voice.id);
    source.start(start, isLooping ? lateness % buffer.duration : Math.min(lateness - delay, buffer.duration));
    voice.nodes = { source, volume };
    this.#applyEnvelope(voice);
  }

  /** @param {ActiveVoice | undefined} voice */
  #disconnectVoice(voice) {
    if (!voice?.nodes) return;
    const { source, volume } = voice.nodes;
    const now = source.context.currentTime;
    volume.gain.cancelScheduledValues(now).setTargetAtTime(0, now, FADE_DURATION / 3);
    source.onended = null;
    source.stop(now + 2 * FADE_DURATION);
    voice.nodes = undefined;
  }

  /** @param {ActiveVoice} voice */
  #applyEnvelope({ nodes, envelope }) {
    if (!nodes || envelope.length === 0) return;
    const { gain, context } = nodes.volume;
    gain.cancelScheduledValues(context.currentTime).setValueAtTime(gain.value, context.currentTime);
    for (const [time, value] of envelope) {
      const contextTime = time / 1000 + this.#clockOffset;
      if (contextTime > context.currentTime) gain.linearRampToValueAtTime(value, contextTime);
    }
  }
}
