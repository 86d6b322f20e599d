// Serves the built site from a subfolder, and drives it in headless Chromium as a person would.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { delimiter, extname, join } from "node:path";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";
import { PNG } from "pngjs";

/** @import { Widget } from "../site/page.js" */
/** @typedef {{ x: number, y: number }} Point */
/** @typedef {{ name: string, buffer: Buffer }} NamedBytes */

export const DIST = fileURLToPath(new URL("../dist", import.meta.url));
const FOLDER = "/some/folder/";
/** @type {Record<string, string>} */
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };
/** The longest wait for anything, in milliseconds. A software GPU compiles shaders slowly. */
const PATIENCE = 120e3;

const FLAGS = [
  "--enable-unsafe-webgpu",
  "--enable-features=Vulkan",
  "--use-webgpu-adapter=swiftshader",
  "--use-vulkan=swiftshader",
  "--use-angle=swiftshader",
];

export const DESKTOP = { viewport: { width: 1100, height: 700 } };
export const TABLET = { viewport: { width: 820, height: 1180 }, hasTouch: true, isMobile: true };
export const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };

/** @returns {string} */
function findChromium() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const places = ["chromium", "google-chrome"].flatMap((name) => folders.map((folder) => join(folder, name)));
  return process.env.CHROMIUM ?? places.find(existsSync) ?? assert.fail("put chromium on PATH, or set CHROMIUM to it");
}

/** A static server for the site, and a browser. */
export async function startSite() {
  const server = createServer(async (request, response) => {
    const path = new URL(request.url ?? "", "http://localhost").pathname;
    const name = path.slice(FOLDER.length) || "index.html";
    if (!path.startsWith(FOLDER) || !existsSync(join(DIST, name))) return void response.writeHead(404).end();
    response.setHeader("Content-Type", TYPES[extname(name)] ?? "application/octet-stream");
    response.end(await readFile(join(DIST, name)));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", () => resolve(undefined)));
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  const browser = await chromium.launch({ executablePath: findChromium(), args: FLAGS });
  const root = `http://127.0.0.1:${port}${FOLDER}`;
  return {
    /**
     * Gives `use` a new tab, and then requires that the page threw nothing, and fetched only the site's own files.
     * @param {import("playwright-core").BrowserContextOptions} screen
     * @param {(tab: Tab) => Promise<void>} use
     */
    async withTab(screen, use) {
      const context = await browser.newContext({ ...screen, permissions: ["clipboard-read", "clipboard-write"] });
      context.setDefaultTimeout(PATIENCE);
      /** @type {string[]} */
      const faults = [];
      context.on("request", (request) => request.url().startsWith(root) || faults.push(`fetched ${request.url()}`));
      context.on("weberror", (error) => faults.push(String(error.error())));
      context.on("console", (message) => message.type() === "error" && faults.push(message.text()));
      context.on("dialog", (dialog) => {
        if (dialog.type() !== "beforeunload") faults.push(`showed a dialog: ${dialog.message()}`);
        dialog.accept();
      });
      try {
        await use(new Tab(await context.newPage(), root));
        assert.deepEqual(faults, []);
      } finally {
        await context.close();
      }
    },
    async close() {
      await browser.close();
      server.close();
    },
  };
}

/**
 * @param {Widget} widget
 * @returns {Point}
 */
export function centre({ bounds: [left, top, right, bottom] }) {
  return { x: (left + right) / 2, y: (top + bottom) / 2 };
}

export class Tab {
  /**
   * @param {import("playwright-core").Page} page
   * @param {string} root
   */
  constructor(page, root) {
    this.page = page;
    this.root = root;
  }

  /** @param {string} link */
  async open(link) {
    await this.page.goto("about:blank");
    await this.page.goto(`${this.root}index.html${link}`);
    await this.started();
  }

  async reload() {
    await this.page.reload();
    await this.started();
  }

  async started() {
    await this.page.waitForSelector("#cover[hidden], #cause:not(:empty), #lack:not(:empty)", { state: "attached" });
    await this.widgets();
  }

  /** @returns {Promise<Widget[]>} What the next frame shows. It fails if the sandbox stops instead. */
  async widgets() {
    const shown = await this.page.evaluate(() => {
      const cover = /** @type {HTMLElement} */ (document.getElementById("cover"));
      if (!cover.hidden) return cover.innerText;
      /** @type {Promise<string>} */
      const stopped = new Promise((resolve) => {
        new MutationObserver(() => cover.hidden || resolve(cover.innerText)).observe(cover, { attributes: true });
      });
      const { muslin } = /** @type {{ muslin: import("../site/page.js").Page }} */ (/** @type {unknown} */ (window));
      return Promise.race([muslin.widgets(), stopped]);
    });
    return typeof shown === "string" ? assert.fail(shown) : shown;
  }

  /**
   * Waits for a widget with this text that has stopped moving. Of several, it gives the lowest on the screen.
   * @param {string | RegExp} text
   * @returns {Promise<Widget>}
   */
  async find(text) {
    const deadline = Date.now() + PATIENCE;
    let before = "";
    for (;;) {
      const widgets = await this.widgets();
      const matching = widgets.filter((each) =>
        typeof text === "string" ? each.text.trim() === text : text.test(each.text),
      );
      const [found] = matching.sort((one, other) => other.bounds[1] - one.bounds[1]);
      if (found && String(found.bounds.slice(0, 2)) === before) return found;
      before = String(found?.bounds.slice(0, 2));
      const texts = [...new Set(widgets.map((each) => each.text))];
      assert(Date.now() < deadline, `nothing shows ${text}, among: ${texts.join(" | ")}`);
      if (!found) await this.page.waitForTimeout(150);
    }
  }

  /** @param {...(string | RegExp)} texts The widgets to click or tap, in turn. */
  async press(...texts) {
    for (const text of texts) await this.pressAt(centre(await this.find(text)));
  }

  /** @param {Point} point */
  async pressAt({ x, y }) {
    const isTouch = await this.page.evaluate(() => navigator.maxTouchPoints > 0);
    await (isTouch ? this.page.touchscreen.tap(x, y) : this.page.mouse.click(x, y));
    await this.widgets();
  }

  /** @returns {Promise<number>} The step that the timeline is at. */
  async step() {
    return Number((await this.find(/^step [\d,]+$/)).text.replace(/\D/g, ""));
  }

  /** @param {number} seconds Waits until the simulation's time has grown by this much. */
  async play(seconds) {
    const now = async () => parseFloat((await this.find(/^\d+\.\d\d s$/)).text);
    const end = (await now()) + seconds;
    const deadline = Date.now() + PATIENCE;
    while ((await now()) < end) assert(Date.now() < deadline, "the simulation is not running");
  }

  /**
   * @param {() => Promise<void>} cause
   * @returns {Promise<NamedBytes>}
   */
  async download(cause) {
    const [download] = await Promise.all([this.page.waitForEvent("download"), cause()]);
    return { name: download.suggestedFilename(), buffer: await readFile(await download.path()) };
  }

  /**
   * @param {RegExp} format
   * @param {"this moment" | "the whole timeline"} span
   */
  async export(format, span) {
    await this.press("File", /^Export…/);
    await this.choose("Format", format);
    await this.choose("Covers", span);
    return this.download(() => this.press("Export"));
  }

  /**
   * @param {string} name The name of a row with a list.
   * @param {string | RegExp} choice
   */
  async choose(name, choice) {
    await this.pressBeside(name, 150);
    await this.press(choice);
  }

  /**
   * @param {string} name The name of a row.
   * @param {number} distance How far to the right of the name's start to press.
   */
  async pressBeside(name, distance) {
    const label = await this.find(name);
    await this.pressAt({ x: label.bounds[0] + distance, y: centre(label).y });
  }

  /** @returns {Promise<number[][]>} Each particle's position at this moment, through an export. */
  async positions() {
    const { buffer } = await this.export(/^CSV/, "this moment");
    const rows = buffer.toString().trim().split("\n").slice(1);
    return rows.map((row) => row.split(",").slice(3, 6).map(Number));
  }

  /** @param {...{ name: string, buffer: Buffer | string }} files */
  async drop(...files) {
    const contents = files.map(({ name, buffer }) => ({ name, bytes: [...Buffer.from(buffer)] }));
    await this.page.evaluate((contents) => {
      const dataTransfer = new DataTransfer();
      for (const { name, bytes } of contents) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
      document.querySelector("canvas")?.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }, contents);
  }

  /** @returns {Promise<Point & { area: number }>} The centre and the number of the pixels that are plainly green. */
  async green() {
    await this.widgets();
    const { data, width } = PNG.sync.read(await this.page.screenshot({ scale: "css" }));
    const sum = { x: 0, y: 0, area: 0 };
    for (let pixel = 0; pixel < data.length / 4; pixel++) {
      const [red, green, blue] = data.subarray(4 * pixel, 4 * pixel + 3);
      if (green < 60 || green < 2 * Math.max(red, blue)) continue;
      sum.x += pixel % width;
      sum.y += Math.floor(pixel / width);
      sum.area++;
    }
    assert(sum.area > 500, "no green cloth is in the picture");
    return { x: sum.x / sum.area, y: sum.y / sum.area, area: sum.area };
  }
}

/** A small green cloth that hangs still from its top edge, face on to the camera. */
export const CURTAIN = `title = "Curtain"
[world]
drag = 2
[time]
substeps = 5
[camera]
position = [0, 1, 3.5]
target = [0, 1, 0]
[[cloth]]
name = "curtain"
color = "#00c000"
grid = { size = [1, 1], vertices = [9, 9] }
rotation = [90, 0, 0]
position = [0, 1, 0]
pin_groups = ["first_row"]
`;

/** @param {string} text */
export function linkTo(text) {
  return `#text=${encodeURIComponent(text)}`;
}
