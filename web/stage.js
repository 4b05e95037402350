// The canvas and the caption.

import { getElement, setTextRuns, toggleFullscreen, setAttributes } from "./dom.js";
import { getDirection } from "./language.js";

/** The height, in CSS pixels, that is kept free for a caption below the canvas, and the least that suffices. */
const [CAPTION_HEIGHT, MIN_CAPTION_HEIGHT] = [110, 40];
/** In CSS pixels. The canvas displays no smaller reason for a rejection. */
const MIN_FONT_SIZE = 16;
/** The largest canvas area that mobile browsers support. */
const MAX_CANVAS_PIXELS = 4096 * 4096;

export class Stage {
  view = getElement("view", HTMLElement);
  canvas = getElement("picture", HTMLCanvasElement);
  #container = getElement("stage", HTMLElement);
  #context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
  #stageSize = [1, 1];
  #captionFontSize = 1;

  /** @param {Metadata} metadata */
  setMetadata({ stageSize, captionStyle, title }) {
    this.#stageSize = stageSize;
    this.#captionFontSize = captionStyle.fontSize;
    const { style } = this.view;
    style.setProperty("--caption-size", String(captionStyle.fontSize));
    style.setProperty("--caption-fill", captionStyle.fill);
    style.setProperty("--caption-background", captionStyle.background);
    style.setProperty("--rejection-fill", captionStyle.rejectionFill);
    style.setProperty("--rejection-background", captionStyle.rejectionBackground);
    style.fontFamily = captionStyle.font ? `${CSS.escape(captionStyle.font)}, Inter, system-ui, sans-serif` : "";
    if (title) document.title = getElement("title", HTMLElement).textContent = title;
  }

  /**
   * Sizes the stage to fit its container, aligned to device pixels.
   * @returns {CanvasSize}
   */
  fitToView() {
    const [stageWidth, stageHeight] = this.#stageSize;
    // A hidden iframe has no size.
    const [clientWidth, clientHeight] = [this.view.clientWidth || 1, this.view.clientHeight || 1];
    const unit = Math.min(clientWidth / stageWidth, clientHeight / stageHeight);
    const pixelRatio = Math.min(devicePixelRatio, Math.sqrt(MAX_CANVAS_PIXELS / (stageWidth * stageHeight)) / unit);
    const [width, height] = this.#stageSize.map((side) => Math.max(1, Math.round(side * unit * pixelRatio)));
    const freeHeight = clientHeight - height / pixelRatio;
    const drawsRejection = this.#captionFontSize * unit >= MIN_FONT_SIZE;
    const isCaptionBelow = freeHeight >= (drawsRejection ? CAPTION_HEIGHT : MIN_CAPTION_HEIGHT);
    const top = Math.max(0, isCaptionBelow ? freeHeight - CAPTION_HEIGHT : freeHeight) / 2;
    /** @type {(length: number) => string} */
    const snapToPixel = (length) => `${Math.round(length * pixelRatio) / pixelRatio}px`;
    Object.assign(this.#container.style, {
      left: snapToPixel((clientWidth - width / pixelRatio) / 2),
      top: snapToPixel(top),
      width: snapToPixel(width / pixelRatio),
      height: snapToPixel(height / pixelRatio),
    });
    this.view.style.setProperty("--unit", `${unit}px`);
    this.view.style.setProperty("--stage-bottom", `${top + height / pixelRatio}px`);
    this.view.classList.toggle("caption-below", isCaptionBelow);
    this.view.classList.toggle("draws-rejection", drawsRejection);
    // Setting `width` or `height` clears the canvas, and the player repaints it fully only on a resize.
    setAttributes(this.canvas, { width: String(width), height: String(height) });
    return { width, height, pixelRatio, drawsRejection };
  }

  /**
   * @param {FrameState} state
   * @param {ImageData} image
   */
  update({ dirtyRect, caption, rejection, captionOffset, cursor, togglesFullscreen }, image) {
    if (dirtyRect) this.#context.putImageData(image, 0, 0, ...dirtyRect);
    setMessage("caption", caption);
    setMessage("refusal", rejection);
    this.view.style.setProperty("--caption-offset", String(captionOffset));
    this.canvas.style.cursor = cursor;
    if (togglesFullscreen) toggleFullscreen();
  }
}

/**
 * @param {string} id
 * @param {TextRun[]} runs
 */
function setMessage(id, runs) {
  const element = getElement(id, HTMLElement);
  const previous = element.firstChild;
  setTextRuns(element, runs);
  if (element.firstChild !== previous) element.dir = getDirection(element.textContent);
}
