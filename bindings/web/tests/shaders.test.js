// Gives every shader to the browser's own compiler. `.ci/check-wasm` has the Rust tests write them out.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";

import { CURTAIN, DESKTOP, linkTo, startSite } from "./driver.js";

const SHADERS = fileURLToPath(new URL("../../../shaders", import.meta.url));

const site = await startSite();
after(site.close);

test("the browser accepts every shader", (context) =>
  site.withTab(DESKTOP, async (tab) => {
    const folder = process.env.MUSLIN_WGSL_FOLDER ?? assert.fail("run this through .ci/check-wasm");
    const all = readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8"));
    // wgpu offers no subgroups in a browser, so the sandbox takes the shaders without them.
    const sources = all.filter((source) => !source.includes("subgroupAdd("));
    const files = readdirSync(SHADERS, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".wgsl"));
    const isCovered = (/** @type {string} */ name) =>
      sources.join("").includes(readFileSync(join(SHADERS, name), "utf8"));
    assert.deepEqual(
      files.filter((name) => !isCovered(name)),
      [join("math", "scan_subgroups.wgsl")],
    );

    await tab.open(linkTo(CURTAIN));
    const errorsIn = (/** @type {string[]} */ sources) =>
      tab.page.evaluate(async (sources) => {
        const device = await (await navigator.gpu.requestAdapter())?.requestDevice();
        if (!device) throw new Error("there is no GPU");
        const errors = [];
        for (const code of sources) {
          const { messages } = await device.createShaderModule({ code }).getCompilationInfo();
          const wrong = messages.filter(({ type }) => type === "error");
          errors.push(...wrong.map(({ message, lineNum }) => `${message}, in: ${code.split("\n")[lineNum - 1]}`));
        }
        return errors;
      }, sources);
    assert.deepEqual(await errorsIn(sources), []);
    assert.equal((await errorsIn(["fn f() -> u32 { return 0.5; }"])).length, 1);
    context.diagnostic(`${sources.length} shaders`);
  }));
