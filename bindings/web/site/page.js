// All that Muslin asks of the browser. src/app/browser/page.rs declares these methods, and says what each is for.

import { element, hideCover, showFailure } from "./cover.js";
import { isMac, listenToFingers, listenToKeys, listenToMouse } from "./input.js";
import { forgetWork, loadWork, storeWork } from "./store.js";

/** The most pixels to a CSS pixel. A phone's third adds much work and little to see. */
const HIGHEST_RATIO = 2;
/** No longer wait than this fits a timer, in milliseconds. */
const LONGEST_WAIT = 1e9;

/** @typedef {{ role: string, text: string, bounds: [number, number, number, number] }} Widget */
/** @typedef {{ files: { id: number, name: string, size: number }[], opens: boolean }} Offer */

/** @returns {{ events: object[], offers: Offer[], errors: string[], wasHidden: boolean }} */
function noInput() {
  return { events: [], offers: [], errors: [], wasHidden: false };
}

export class Page {
  canvas = /** @type {HTMLCanvasElement} */ (element("canvas"));
  link = location.search + location.hash;
  /** @type {import("./store.js").Work | undefined} */
  keptWork;

  #keyboard = /** @type {HTMLInputElement} */ (element("keyboard"));
  #picker = /** @type {HTMLInputElement} */ (element("picker"));
  #input = noInput();
  /** Whether a frame has been asked for since the last one began. */
  #isDue = false;
  #wake = () => {};
  /** @type {File[]} */
  #offered = [];
  #opens = false;
  #isAtRisk = false;
  #isEditingText = false;
  /** @type {((widgets: Widget[]) => void)[]} */
  #widgetReaders = [];

  constructor() {
    /** @param {object} event */
    const send = (event) => {
      this.#input.events.push(event);
      this.#askForFrame();
    };
    listenToMouse(this.canvas, send);
    listenToFingers(this.canvas, send);
    listenToKeys(this.#keyboard, send);
    // An iPhone shows its keyboard only for a focus that is given during a touch.
    this.canvas.addEventListener("touchend", () => {
      if (!this.#isEditingText) return;
      this.#keyboard.blur();
      this.#keyboard.focus();
    });

    addEventListener("resize", () => this.#askForFrame());
    document.addEventListener("visibilitychange", () => (this.#input.wasHidden = true));
    // A link that differs only after its # does not load the page again by itself.
    addEventListener("popstate", () => location.reload());
    addEventListener("beforeunload", (event) => this.#isAtRisk && event.preventDefault());

    addEventListener("dragover", (event) => event.preventDefault());
    addEventListener("drop", (event) => {
      event.preventDefault();
      this.#offer(event.dataTransfer?.files, false);
    });
    this.#picker.addEventListener("change", () => {
      this.#offer(this.#picker.files, this.#opens);
      // Picking the same file again must count as a change too.
      this.#picker.value = "";
    });
  }

  #askForFrame() {
    this.#isDue = true;
    this.#wake();
  }

  /**
   * Shows the failure of work that Muslin does not wait for.
   * @param {Promise<unknown>} work
   * @param {string} consequence
   */
  #report(work, consequence) {
    return work.catch((error) => {
      this.#input.errors.push(`${consequence}: ${String(error?.message || error?.name).replace(/\.$/, "")}`);
      this.#askForFrame();
    });
  }

  /**
   * @param {FileList | null | undefined} list
   * @param {boolean} opens
   */
  #offer(list, opens) {
    if (!list?.length) return;
    const files = [...list].map((file) => ({ id: this.#offered.push(file) - 1, name: file.name, size: file.size }));
    this.#input.offers.push({ files, opens });
    this.#askForFrame();
  }

  /**
   * @param {number} milliseconds
   * @returns {Promise<string>}
   */
  async nextFrame(milliseconds) {
    if (milliseconds > 0 && !this.#isDue) {
      let timer = 0;
      await new Promise((resolve) => {
        this.#wake = () => resolve(undefined);
        timer = window.setTimeout(resolve, Math.min(milliseconds, LONGEST_WAIT));
      });
      clearTimeout(timer);
    }
    const time = await new Promise(requestAnimationFrame);
    const input = this.#input;
    this.#input = noInput();
    this.#isDue = false;
    const pixelRatio = Math.min(devicePixelRatio, HIGHEST_RATIO);
    const { clientWidth, clientHeight } = this.canvas;
    return JSON.stringify({
      ...input,
      pixels: [clientWidth, clientHeight].map((side) => Math.max(1, Math.round(side * pixelRatio))),
      pixelRatio,
      seconds: time / 1e3,
      isTouch: matchMedia("(pointer: coarse)").matches,
      isMac,
      wantsWidgets: this.#widgetReaders.length > 0,
    });
  }

  /** @param {string} json */
  endFrame(json) {
    /** @type {{ title: string, cursor: string, textField: number[] | null, isAtRisk: boolean, widgets: Widget[] | null }} */
    const { title, cursor, textField, isAtRisk, widgets } = JSON.parse(json);
    if (document.title !== title) document.title = title;
    this.canvas.style.cursor = cursor;
    this.#isAtRisk = isAtRisk;
    this.#isEditingText = textField !== null;
    if (textField) {
      // A phone scrolls this place clear of its keyboard.
      Object.assign(this.#keyboard.style, { left: `${textField[0]}px`, top: `${textField[1]}px` });
      this.#keyboard.focus();
    } else {
      this.#keyboard.blur();
    }
    if (widgets) for (const reader of this.#widgetReaders.splice(0)) reader(widgets);
    hideCover();
  }

  /** @returns {Promise<Widget[]>} What the next frame shows. */
  widgets() {
    return new Promise((resolve) => {
      this.#widgetReaders.push(resolve);
      this.#askForFrame();
    });
  }

  /** @param {string} message */
  fail(message) {
    this.#isAtRisk = false;
    showFailure(message);
  }

  /** @param {boolean} opens */
  pickFiles(opens) {
    this.#opens = opens;
    const show = async () => this.#picker.showPicker();
    this.#report(show(), "the browser would not show its file picker, so try again, or drop the file on the page");
  }

  /** @param {number} id */
  readFile(id) {
    return this.#offered[id].arrayBuffer();
  }

  /**
   * @param {string} name
   * @param {Uint8Array<ArrayBuffer>} bytes
   */
  download(name, bytes) {
    const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    // Some browsers read the bytes only once the user has said where to put them.
    setTimeout(() => URL.revokeObjectURL(href), 300e3);
  }

  /** @param {string} text */
  copyText(text) {
    this.#report(navigator.clipboard.writeText(text), "the browser would not copy to the clipboard");
  }

  /** @param {string} link */
  addressOf(link) {
    return location.origin + location.pathname + link;
  }

  async loadKeptWork() {
    const load = async () => (this.keptWork = await loadWork());
    await this.#report(load(), "the browser's storage is shut, so a reload would lose unsaved work");
  }

  /**
   * @param {string} name
   * @param {Uint8Array} bytes They are a view of Muslin's memory, which lasts only for this call.
   * @param {boolean} hasEdits
   * @param {boolean} isUnsaved
   */
  keepWork(name, bytes, hasEdits, isUnsaved) {
    const work = { name, bytes: bytes.slice(), hasEdits, isUnsaved };
    this.#report(storeWork(work), "a reload would lose your latest work, so save it");
  }

  /** @param {string} link */
  keepLink(link) {
    const keep = async () => {
      // Safari limits how often this may be called.
      if (location.href !== this.addressOf(link)) history.replaceState(history.state, "", this.addressOf(link));
      await forgetWork();
    };
    this.#report(keep(), "a reload may not bring this scene back");
  }
}
