// The sandbox, with a mouse.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import { CURTAIN, DESKTOP, centre, linkTo, startSite } from "./driver.js";

const site = await startSite();
after(site.close);

/** @param {number[][]} positions */
const meanX = (positions) => positions.reduce((sum, [x]) => sum + x, 0) / positions.length;

test("a grab pulls the cloth on the GPU, which agrees with the reference, and the timeline takes it back", () =>
  site.withTab(DESKTOP, async (tab) => {
    await tab.open(`${linkTo(CURTAIN)}&backend=gpu`);
    await tab.play(0.1);
    const before = await tab.green();
    await tab.page.mouse.move(before.x, before.y + 100);
    await tab.page.mouse.down();
    await tab.page.mouse.move(before.x + 220, before.y + 40, { steps: 3 });
    await tab.play(0.5);
    await tab.page.keyboard.press("Space");
    await tab.page.mouse.up();
    assert((await tab.green()).x > before.x + 25);
    assert(meanX(await tab.positions()) > 0.08);

    await tab.press("INTEGRATOR AND TIMESTEP", "COMPARE", "Check gpu against the reference");
    assert.match((await tab.find(/^gpu: /)).text, /agrees with the reference/);

    const track = await tab.find("timeline");
    await tab.pressAt({ x: track.bounds[0] + 2, y: centre(track).y });
    await tab.find("0.00 s");
    assert(Math.abs(meanX(await tab.positions())) < 1e-6);
  }));

for (const backend of ["gpu", "cpu"]) {
  test(`on ${backend}, a crate lands on a shelf that a joint holds`, () =>
    site.withTab(DESKTOP, async (tab) => {
      const scene = `rigid = [
        { name = "shelf", shape = "box", size = [1, 0.1, 1] },
        { shape = "box", size = [0.2, 0.2, 0.2], position = [0.3, 0.25, 0], rotation = [0, 0, 5] },
      ]
      joint = [{ type = "fixed", from = "shelf" }]
      time.substeps = 5`;
      await tab.open(`${linkTo(scene)}&backend=${backend}`);
      await tab.play(0.6);
      await tab.page.keyboard.press("Space");
      const [[, shelf], [, crate]] = await tab.positions();
      assert(Math.abs(shelf) < 1e-3 && Math.abs(crate - 0.15) < 1e-3, `${shelf} and ${crate}`);
    }));
}

test("the gallery opens a lesson, whose study runs in the background, and the address follows", () =>
  site.withTab(DESKTOP, async (tab) => {
    await tab.open("?scene=flag");
    assert.equal(await tab.page.title(), "Muslin — Flag");
    await tab.press("Pause", "Scenes");
    await tab.page.mouse.move(550, 350);
    await tab.page.mouse.wheel(0, 5000);
    await tab.press("convergence");
    await tab.find("TRY THIS");
    await tab.find("measured order");
    assert.equal(tab.page.url(), `${tab.root}index.html?scene=convergence`);
  }));

test("every tool acts, and Undo names it", () =>
  site.withTab(DESKTOP, async (tab) => {
    await tab.open(linkTo(CURTAIN));
    await tab.play(0.1);
    const { x, y } = await tab.green();
    for (const [tool, noun] of [
      ["Pin", "pin"],
      ["Cut", "cut"],
      ["Blow", "gust"],
      ["Pour", "pour"],
      ["Shoot", "shot"],
    ]) {
      await tab.press(new RegExp(`^${tool}`));
      await tab.page.mouse.move(x - 20, y);
      await tab.page.mouse.down();
      await tab.page.mouse.move(x + 250, y);
      await tab.page.mouse.up();
      await tab.play(0.3);
      const moved = await tab.page.title();
      await tab.page.keyboard.press("Control+z");
      await tab.find(`Undid the ${noun}.`);
      assert.deepEqual([moved, await tab.page.title()], ["Muslin — Curtain •", "Muslin — Curtain"]);
    }
  }));

test("the benchmark climbs a ladder on both backends, and says what runs in real time", () =>
  site.withTab(DESKTOP, async (tab) => {
    await tab.open(linkTo(CURTAIN));
    await tab.press("INTEGRATOR AND TIMESTEP", "BENCHMARK", "Run the benchmark");
    await tab.find(/^gpu: .*real time/);
    await tab.find(/^cpu: .*[\d,]+ in real time/);
  }));
