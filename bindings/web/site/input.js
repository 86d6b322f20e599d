// Listens to the mouse, fingers and keys. src/app/browser/input.rs reads the events that this makes.

/** @typedef {(event: { type: string } & Record<string, string | number | boolean>) => void} Send */

/** How long a finger waits for a second one before it uses the tool, in milliseconds. */
const SECOND_FINGER = 90;
/** The CSS pixels in each unit of a wheel: a pixel, a line and a page. */
const WHEEL_UNITS = [1, 20, 400];
/** The keys that Muslin takes from the browser when Ctrl or Cmd is held. */
const SHORTCUTS = ["a", "d", "e", "i", "o", "s", "y", "z"];

export const isMac = /Mac|iPhone|iPad/.test(navigator.userAgent);

/**
 * @param {KeyboardEvent | MouseEvent} event
 * @param {Send} send
 */
function sendModifiers(event, send) {
  send({ type: "modifiers", alt: event.altKey, ctrl: event.ctrlKey, shift: event.shiftKey, meta: event.metaKey });
}

/** @param {MouseEvent} event */
function place(event) {
  return { x: event.clientX, y: event.clientY };
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Send} send
 */
export function listenToMouse(canvas, send) {
  /** @param {MouseEvent} event */
  const sendButton = (event) => {
    sendModifiers(event, send);
    send({ type: "button", ...place(event), button: event.button, pressed: event.type === "mousedown" });
  };
  canvas.addEventListener("mousedown", (event) => {
    // A press would take the focus from the text field, and the middle button would scroll.
    event.preventDefault();
    window.focus();
    sendButton(event);
  });
  // A drag goes on outside the canvas.
  addEventListener("mouseup", sendButton);
  addEventListener("mousemove", (event) => send({ type: "move", ...place(event) }));
  canvas.addEventListener("mouseleave", (event) => event.buttons || send({ type: "leave" }));
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    const unit = WHEEL_UNITS[event.deltaMode];
    // A pinch on a trackpad comes as the wheel with Ctrl.
    if (event.ctrlKey) send({ type: "zoom", factor: Math.exp(Math.tanh((-event.deltaY * unit) / 30) * 0.3) });
    else send({ type: "wheel", x: -event.deltaX * unit, y: -event.deltaY * unit });
  });
}

/**
 * Reports every finger, and makes a finger that is alone the mouse's left button too.
 * @param {HTMLCanvasElement} canvas
 * @param {Send} send
 */
export function listenToFingers(canvas, send) {
  /** @type {{ id: number, from: { x: number, y: number }, at: { x: number, y: number }, isPressed: boolean } | undefined} */
  let first;
  let timer = 0;
  const press = () => {
    clearTimeout(timer);
    if (!first || first.isPressed) return;
    first.isPressed = true;
    send({ type: "button", ...first.from, button: 0, pressed: true });
    send({ type: "move", ...first.at });
  };
  /**
   * @param {"start" | "move" | "end"} phase
   * @returns {(event: TouchEvent) => void}
   */
  const listener = (phase) => (event) => {
    // The browser would otherwise add a mouse's events of its own.
    if (event.cancelable) event.preventDefault();
    for (const { identifier: id, clientX: x, clientY: y } of event.changedTouches) {
      if (phase === "start" && event.touches[0].identifier === id) send({ type: "move", x, y });
      if (phase === "start" && event.touches.length === 1) {
        first = { id, from: { x, y }, at: { x, y }, isPressed: false };
        timer = window.setTimeout(press, SECOND_FINGER);
      } else if (phase === "start" && !first?.isPressed) {
        first = undefined;
      }
      send({ type: "touch", id: id >>> 0, phase, x, y });
      if (first?.id !== id) continue;
      first.at = { x, y };
      if (phase === "move" && first.isPressed) send({ type: "move", x, y });
      if (phase !== "end") continue;
      if (event.type === "touchend") press();
      if (first.isPressed) send({ type: "button", x, y, button: 0, pressed: false });
      first = undefined;
    }
    if (event.touches.length === 0) send({ type: "leave" });
  };
  canvas.addEventListener("touchstart", listener("start"));
  canvas.addEventListener("touchmove", listener("move"));
  canvas.addEventListener("touchend", listener("end"));
  canvas.addEventListener("touchcancel", listener("end"));
}

/**
 * @param {HTMLInputElement} field The hidden field that has the focus while one of Muslin's does.
 * @param {Send} send
 */
export function listenToKeys(field, send) {
  /** @param {KeyboardEvent} event */
  const sendKey = (event) => {
    sendModifiers(event, send);
    if (event.isComposing) return;
    const { key } = event;
    send({ type: "key", key, pressed: event.type === "keydown" });
    // AltGr, which types letters, comes as Ctrl with Alt.
    const isCommand = (isMac ? event.metaKey : event.ctrlKey) && !event.altKey;
    // macOS reports no release of a key that was pressed with Cmd.
    if (isCommand && isMac) send({ type: "key", key, pressed: false });
    const opensTools = event.shiftKey && key.toLowerCase() === "i";
    const isEditing = /^(Arrow.*|Backspace|Delete|Enter|Home|End|Tab)$/.test(key) && !event.altKey;
    if (isCommand ? SHORTCUTS.includes(key.toLowerCase()) && !opensTools : isEditing) event.preventDefault();
    // A key that is sent on as it is ends any word that the keyboard is composing.
    if (isEditing) field.value = typed = "";
  };
  addEventListener("keydown", sendKey);
  addEventListener("keyup", sendKey);
  addEventListener("blur", () => send({ type: "modifiers", alt: false, ctrl: false, shift: false, meta: false }));

  // Text is read from the field, since a phone's keyboard or an input method names no keys, and rewrites what it has typed.
  let typed = "";
  field.addEventListener("focus", () => (field.value = typed = ""));
  field.addEventListener("input", () => {
    const before = [...typed];
    const after = [...field.value];
    const changed = before.findIndex((letter, nth) => letter !== after[nth]);
    const kept = changed < 0 ? before.length : changed;
    for (let nth = kept; nth < before.length; nth++) {
      for (const pressed of [true, false]) send({ type: "key", key: "Backspace", pressed });
    }
    if (after.length > kept) send({ type: "text", text: after.slice(kept).join("").toWellFormed() });
    typed = field.value;
  });
  field.addEventListener("paste", (event) => {
    event.preventDefault();
    send({ type: "paste", text: event.clipboardData?.getData("text").toWellFormed() ?? "" });
  });
  for (const type of ["copy", "cut"]) field.addEventListener(type, () => send({ type }));
}
