// The site as a whole: its size, its loading, browsers that lack something, and small screens with fingers.

import assert from "node:assert/strict";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";

import { CURTAIN, DESKTOP, DIST, PHONE, TABLET, linkTo, startSite } from "./driver.js";

const site = await startSite();
after(site.close);

test("the site has at most 6 MB", () => {
  const bytes = readdirSync(DIST).reduce((sum, name) => sum + statSync(join(DIST, name)).size, 0);
  assert(bytes <= 6e6, `it has ${bytes} bytes`);
});

test("progress is shown until the first picture", () =>
  site.withTab(DESKTOP, async (tab) => {
    /** @type {Promise<import("playwright-core").Route>} */
    const held = new Promise((resolve) => tab.page.route("**/muslin.wasm.gzip", resolve));
    await tab.page.goto(tab.root + linkTo(CURTAIN));
    const download = await held;
    assert(await tab.page.getByRole("progressbar").isVisible());
    await download.continue();
    await tab.started();
    assert.equal(await tab.page.locator("#progress").getAttribute("value"), null);
    await tab.green();
  }));

for (const [removal, lack] of [
  ["delete Navigator.prototype.gpu", "This browser does not have WebGPU."],
  ["GPU.prototype.requestAdapter = async () => null", "This browser has WebGPU turned off"],
  ["delete WebAssembly.Suspending; delete WebAssembly.promising", "but not JavaScript Promise Integration"],
]) {
  test(`after \`${removal}\`, a plain page says what is missing and which browsers have it`, () =>
    site.withTab(PHONE, async (tab) => {
      await tab.page.addInitScript(removal);
      await tab.page.goto(tab.root);
      await tab.page.getByText(lack).waitFor();
      assert.match(await tab.page.locator("main").innerText(), /Chrome[^]*Safari[^]*Firefox/);
    }));
}

test("after the device is lost, the scene goes on", () =>
  site.withTab(DESKTOP, async (tab) => {
    await tab.page.addInitScript(`if (navigator.gpu) {
      const request = GPUAdapter.prototype.requestDevice;
      GPUAdapter.prototype.requestDevice = async function (options) {
        return (window.device = await request.call(this, options));
      };
    }`);
    await tab.open(`${linkTo(CURTAIN)}&backend=gpu`);
    await tab.play(0.1);
    await tab.page.evaluate("device.destroy()");
    await tab.find(/^The GPU failed, and has been opened again/);
    await tab.press("Play");
    await tab.play(0.1);
    await tab.green();
  }));

for (const [name, screen] of Object.entries({ phone: PHONE, tablet: TABLET })) {
  test(`on a ${name}, one finger pulls the cloth, two pinch and orbit, and every control is on the screen`, () =>
    site.withTab(screen, async (tab) => {
      const devTools = await tab.page.context().newCDPSession(tab.page);
      /**
       * @param {"touchStart" | "touchMove" | "touchEnd"} type
       * @param {...[number, number]} fingers
       */
      const touch = async (type, ...fingers) => {
        const touchPoints = fingers.map(([x, y], id) => ({ x, y, id }));
        await devTools.send("Input.dispatchTouchEvent", { type, touchPoints });
        await tab.widgets();
        await tab.widgets();
      };
      await tab.open(linkTo(CURTAIN));
      const start = await tab.green();
      const { x, y } = start;

      await touch("touchStart", [x - 100, y], [x + 100, y]);
      await touch("touchMove", [x - 50, y], [x + 50, y]);
      await touch("touchEnd");
      const far = await tab.green();
      assert(Math.abs(far.area / start.area - 0.25) < 0.03, `${far.area} of ${start.area}`);
      await touch("touchStart", [x - 130, y], [x - 70, y]);
      await touch("touchMove", [x + 70, y], [x + 130, y]);
      await touch("touchEnd");
      assert((await tab.green()).area < 0.85 * far.area);
      assert.equal(await tab.page.title(), "Muslin — Curtain", "two fingers use no tool");

      await tab.press("View", /^Reset camera/);
      await touch("touchStart", [x, y + 40]);
      await touch("touchMove", [x + 150, y]);
      await tab.play(0.5);
      assert((await tab.green()).x > x + 15);
      await touch("touchEnd");

      const requireFit = async () => {
        const controls = (await tab.widgets()).filter((each) => /Button|Slider|ComboBox/.test(each.role));
        const outside = controls.filter(({ bounds }) => bounds[0] < 0 || bounds[2] > screen.viewport.width);
        assert(controls.length > 10);
        assert.deepEqual(outside, []);
      };
      await requireFit();
      await tab.press("Add", "Ball");
      await tab.find("Duplicate");
      await requireFit();
      await tab.press("Panel");
      await tab.find("INTEGRATOR AND TIMESTEP");
      await requireFit();
      await tab.press("Scenes");
      await tab.find("flag");
      await requireFit();
    }));
}
