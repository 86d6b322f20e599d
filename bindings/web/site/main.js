// Checks the browser, loads Muslin, and hands it the page.

import { showFailure, showProgress, showUnsupported } from "./cover.js";
import init, { run } from "./muslin.js";
import { Page } from "./page.js";

/** @returns {Promise<string | undefined>} What the browser lacks, as a sentence. */
async function findLack() {
  if (!isSecureContext) return "A browser offers WebGPU only over HTTPS, or on localhost.";
  if (!navigator.gpu) return "This browser does not have WebGPU.";
  if (!(await navigator.gpu.requestAdapter())) return "This browser has WebGPU turned off, or cannot use this GPU.";
  if (!("Suspending" in WebAssembly)) return "This browser has WebGPU, but not JavaScript Promise Integration.";
  return undefined;
}

/** @returns {Promise<Response>} The WebAssembly module, which is compiled as it arrives. */
async function fetchModule() {
  const response = await fetch("muslin.wasm.gzip");
  if (!response.ok || !response.body) throw new Error(`cannot fetch ${response.url}: status ${response.status}`);
  const length = Number(response.headers.get("Content-Length"));
  let received = 0;
  const counter = new TransformStream({
    transform(chunk, stream) {
      received += chunk.length;
      showProgress(`Downloading: ${(received / 1e6).toFixed(1)} MB`, length ? received / length : undefined);
      stream.enqueue(chunk);
    },
    flush: () => showProgress("Building the scene…"),
  });
  const module = response.body.pipeThrough(counter).pipeThrough(new DecompressionStream("gzip"));
  return new Response(module, { headers: { "Content-Type": "application/wasm" } });
}

async function start() {
  const lack = await findLack();
  if (lack) return showUnsupported(lack);
  const page = new Page();
  await Promise.all([init({ module_or_path: fetchModule() }), page.loadKeptWork()]);
  // For tests, and for a look from the console.
  Object.assign(window, { muslin: page });
  await run(page);
}

start().catch((error) => showFailure(String(error)));
