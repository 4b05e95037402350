// Forwards the mouse and touches to the player.

/** The side, in CSS pixels, to which small targets are enlarged for a finger and for a mouse. */
const [TOUCH_TARGET_SIZE, MOUSE_TARGET_SIZE] = [44, 24];
/** A pointer that moves at most this many CSS pixels while it is down makes a tap. */
const MAX_TAP_DISTANCE = 6;
/** In full screen, the panel hides after this many milliseconds without mouse motion. */
const IDLE_TIMEOUT = 2500;

/**
 * @typedef {object} Press
 * @property {PointerEvent} start
 * @property {TargetKind | null} target
 * @property {boolean} hasMoved
 * @property {boolean} isForwarded Whether the player has received the pointer's `down`.
 */

/**
 * A touch reaches the player only once it is known to be a tap or a drag, and not the start of a
 * pinch or a scroll. A click takes effect on release, so that moving away cancels it.
 * @param {Dispatch} dispatch
 * @param {HTMLCanvasElement} canvas
 * @param {(tap: PointerEvent | undefined) => void} onPressEnd Gets a tap on a draggable element.
 */
export function addPointerListeners(dispatch, canvas, onPressEnd) {
  /** @type {Press | undefined} */
  let press;
  /** @type {(event: PointerEvent) => PointerPosition} */
  const locatePointer = ({ clientX, clientY, pointerType }) => {
    const bounds = canvas.getBoundingClientRect();
    const [x, y] = [((clientX - bounds.left) * canvas.width) / bounds.width, ((clientY - bounds.top) * canvas.height) / bounds.height];
    const size = pointerType === "mouse" ? MOUSE_TARGET_SIZE : TOUCH_TARGET_SIZE;
    return { x, y, minTargetSize: (size * canvas.width) / bounds.width };
  };
  const forwardPress = () => {
    if (press && !press.isForwarded) dispatch("pointer", ["down", locatePointer(press.start)]);
    if (press) press.isForwarded = true;
  };
  const endPress = () => {
    if (press?.isForwarded) dispatch("pointer", ["up", locatePointer(press.start)]);
    press = undefined;
  };
  canvas.onpointerdown = (event) => {
    if (event.button !== 0 || !event.isPrimary) return;
    canvas.classList.remove("tabbed");
    canvas.setPointerCapture(event.pointerId);
    press = { start: event, target: null, hasMoved: false, isForwarded: false };
    dispatch("findTarget", locatePointer(event), (target) => {
      if (press?.start !== event) return;
      press.target = target;
      if (target === "drag" && event.pointerType === "mouse") forwardPress();
    });
  };
  addEventListener("pointerdown", (event) => event.isPrimary || endPress());
  canvas.onpointermove = (event) => {
    if (!event.isPrimary) return;
    if (press) {
      press.hasMoved ||= Math.hypot(event.clientX - press.start.clientX, event.clientY - press.start.clientY) > MAX_TAP_DISTANCE;
      if (press.hasMoved && press.target === "drag") forwardPress();
    }
    if (press?.isForwarded || event.pointerType === "mouse") dispatch("pointer", ["move", locatePointer(event)]);
  };
  canvas.onpointerup = (event) => {
    if (!press) return;
    if (!press.hasMoved) forwardPress();
    onPressEnd(!press.hasMoved && press.target === "drag" ? event : undefined);
    endPress();
  };
  canvas.onpointercancel = endPress;
  // A finger on a slider moves the slider; anywhere else it scrolls the page that embeds the iframe.
  // A worker reports the target only after `touchstart`.
  for (const name of ["touchstart", "touchmove"]) {
    canvas.addEventListener(name, (event) => press?.target === "drag" && event.cancelable && event.preventDefault(), { passive: false });
  }
}

/**
 * Hides the panel in full screen while the mouse rests, unless it rests on a target.
 * @param {HTMLCanvasElement} canvas
 */
export function addIdleListeners(canvas) {
  let timer = 0;
  const hidePanel = () => {
    const isInUse = canvas.style.cursor || document.querySelector(":is(#panel, #events):is(:hover, :has(:focus-visible))");
    if (!isInUse) document.body.classList.add("idle");
  };
  /** @type {(event: Event) => void} */
  const showPanel = (event) => {
    document.body.classList.remove("idle");
    clearTimeout(timer);
    const isMouse = event instanceof PointerEvent && event.pointerType === "mouse";
    if (isMouse && document.fullscreenElement) timer = setTimeout(hidePanel, IDLE_TIMEOUT);
  };
  for (const name of ["pointermove", "fullscreenchange"]) addEventListener(name, showPanel);
  addEventListener("keydown", (event) => event.key === "Tab" && showPanel(event));
}
