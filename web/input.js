// Forwards keyboard events to the player.

/**
 * @param {Dispatch} dispatch
 * @param {HTMLCanvasElement} canvas
 */
export function addKeyListeners(dispatch, canvas) {
  let isBound = false;
  /** Whether the keyboard has been used since the last pointer press. */
  let usesKeyboard = false;
  addEventListener("pointerdown", () => (usesKeyboard = false));
  addEventListener("keydown", (event) => {
    usesKeyboard = true;
    if (event.key === "Tab") canvas.classList.add("tabbed");
    if (event.defaultPrevented || isBrowserShortcut(event, canvas)) return;
    const name = event.key.replace(/^Arrow/, "");
    const fallback = /\P{ASCII}/u.test(name) ? getUsLayoutName(event.code) : undefined;
    if (!event.repeat) {
      // A worker responds after the event has ended, so there this assumption decides.
      isBound = name !== "Tab" && name !== "F12";
      dispatch("keyDown", name, (isNameBound) => {
        isBound = isNameBound;
        if (!isBound && fallback !== undefined) dispatch("keyDown", fallback, (isFallbackBound) => (isBound = isFallbackBound));
      });
    }
    // A repeating F5 fires no further event, but must not reload the page either.
    if (isBound) event.preventDefault();
  });
  // After a click on a control, Space should still pause, and not press that control again.
  addEventListener("click", (event) => {
    const disappears = event.target instanceof Element && event.target.matches("#resume, #close-help, #enable-sound");
    if (disappears || (event.detail > 0 && !(event.target instanceof HTMLSelectElement))) canvas.focus({ preventScroll: true });
  });
  // The arrow keys change a menu's value too, so a keyboard's focus must stay on it.
  addEventListener("change", (event) => {
    if (!usesKeyboard && event.target instanceof HTMLSelectElement) canvas.focus({ preventScroll: true });
  });
}

/**
 * The letter, digit, comma or full stop that the physical key `code` types on a US layout.
 * @param {string} code
 * @returns {string | undefined}
 */
function getUsLayoutName(code) {
  if (code === "Comma") return ",";
  if (code === "Period") return ".";
  return /^(?:Key|Digit)(.)$/.exec(code)?.[1];
}

/**
 * @param {KeyboardEvent} event
 * @param {HTMLCanvasElement} canvas
 * @returns {boolean}
 */
function isBrowserShortcut(event, canvas) {
  const { key, target } = event;
  if ((event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph")) return true;
  // Even a scene that binds Tab must not trap the keyboard.
  if (key === "Tab") return event.shiftKey || target !== canvas;
  if (target instanceof HTMLSelectElement) return /^(Arrow|Home|End|Page|Enter|Escape| $)/.test(key);
  if (target instanceof HTMLInputElement) return /^(Arrow|Home|End)/.test(key);
  return target instanceof HTMLButtonElement && (key === " " || key === "Enter");
}
