// Files that come in and go out, links, and reloads.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, test } from "node:test";

import { PNG } from "pngjs";

import { CURTAIN, DESKTOP, linkTo, startSite } from "./driver.js";

const site = await startSite();
after(site.close);

const SQUARE = "mtllib square.mtl\nusemtl lime\nv 0 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nf 1 2 3 4\n";
const LIME = "newmtl lime\nKd 0 0.6 0\n";

test("an edit goes into a link and a saved scene, and survives a reload with the timeline", () =>
  site.withTab(DESKTOP, async (tab) => {
    await tab.open("?scene=sheet#set=cloth.0.grid.vertices=[48,4]");
    await tab.play(0.2);
    await tab.press("Pause", /^sheet/);
    await tab.pressBeside("Name", 230);
    await tab.page.keyboard.press("Control+a");
    await tab.page.keyboard.type("<i>é&#</i>\n");
    await tab.find(/^<i>é&#<\/i> ?cloth/);
    const step = await tab.step();
    const positions = await tab.positions();

    await tab.reload();
    await tab.find(/^<i>é&#<\/i> ?cloth/);
    await tab.find(`step ${step}`);
    assert.equal(await tab.page.title(), "Muslin — Hanging sheet •");
    assert.deepEqual(await tab.positions(), positions);

    await tab.press("File", "Copy link");
    await tab.find(/^Copied a link/);
    const link = await tab.page.evaluate(() => navigator.clipboard.readText());
    const saved = await tab.download(() => tab.page.keyboard.press("Control+s"));
    assert.equal(saved.name, "sheet.toml");
    assert.match(saved.buffer.toString(), /name = "<i>é&#<\/i>"/);

    assert(link.startsWith(`${tab.root}index.html?scene=sheet#set=`), link);
    await tab.open(link.slice(link.indexOf("?")));
    await tab.find(/^<i>é&#<\/i> ?cloth/);
    assert.equal(await tab.page.title(), "Muslin — Hanging sheet");
  }));

test("a dropped scene finds its mesh and material, and comes back from the picker as one saved file", () =>
  site.withTab(DESKTOP, async (tab) => {
    const scene = "title = 'Dropped'\n[[cloth]]\nmesh = 'meshes/Square.obj'\npins = [2, 3]\n";
    await tab.open(linkTo(CURTAIN));
    await tab.drop({ name: "dropped.toml", buffer: scene });
    await tab.find(/dropped\.toml:3:1: cannot read `meshes\/Square\.obj`: the page has not been given this file/);
    await tab.drop(
      { name: "square.mtl", buffer: LIME },
      { name: "square.obj", buffer: SQUARE },
      { name: "dropped.toml", buffer: scene },
    );
    await tab.find("Dropped");
    await tab.play(0.1);
    await tab.press("Pause", "File", "Copy link");
    await tab.find(/^A link cannot carry the file/);
    await tab.press("Dismiss");
    await tab.green();

    const frames = await tab.export(/^OBJ/, "the whole timeline");
    assert.equal(frames.name, "dropped.zip");
    assert.match(frames.buffer.toString("latin1"), /^PK[^]*Kd 0 0\.6 0[^]*dropped_000001\.obj/);
    const picture = PNG.sync.read((await tab.export(/^PNG/, "this moment")).buffer);
    assert.deepEqual([picture.width, picture.height], [960, 540]);

    const everything = await tab.download(() => tab.press("File", "Save everything"));
    const step = await tab.step();
    await tab.open(linkTo(CURTAIN));
    const [picker] = await Promise.all([tab.page.waitForEvent("filechooser"), tab.press("File", /^Open…/)]);
    await picker.setFiles({ ...everything, mimeType: "application/octet-stream" });
    await tab.find("Dropped");
    await tab.find(`step ${step}`);
  }));

test("a dropped mesh joins the scene, and a reload brings it back", () =>
  site.withTab(DESKTOP, async (tab) => {
    await tab.open(linkTo(CURTAIN));
    const buffer = await readFile(new URL("../../../tests/samples/gltf/sleeve_draco.glb", import.meta.url));
    await tab.drop({ name: "sleeve.glb", buffer });
    await tab.press("Figure", /^Add (to|as)/);
    await tab.find(/^sleeve ?collider/);
    await tab.reload();
    await tab.find(/^sleeve ?collider/);
  }));

test("a recording from the desktop's first release opens", () =>
  site.withTab(DESKTOP, async (tab) => {
    await tab.open(linkTo(CURTAIN));
    const buffer = await readFile(new URL("../../../tests/samples/recording_v1.muslin", import.meta.url));
    await tab.drop({ name: "old.muslin", buffer });
    await tab.find("Play");
    assert((await tab.step()) > 0);
    assert.notEqual(await tab.page.title(), "Muslin — Curtain");
  }));

test("text stays text, and a link or a file past its limit is refused", () =>
  site.withTab(DESKTOP, async (tab) => {
    const markup = "</title><img src=x onerror=alert(1)>";
    await tab.open(linkTo(CURTAIN.replace("Curtain", markup)));
    await tab.find(markup);
    assert.equal(await tab.page.title(), `Muslin — ${markup}`);
    assert.equal(await tab.page.locator("img").count(), 1);

    await tab.page.evaluate(() => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File(Array(26).fill(new Blob([new Uint8Array(1e7)])), "huge.obj"));
      dispatchEvent(new DragEvent("drop", { dataTransfer }));
    });
    await tab.find("huge.obj: the file has 260 MB, and the most in a browser is 250 MB.");

    await tab.open(`#text=${"x".repeat(100_000)}`);
    await tab.find(/the link has 100,006 characters, and the most is 100,000/);
  }));
