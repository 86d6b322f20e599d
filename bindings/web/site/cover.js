// The plain page that covers the canvas while Muslin loads, and if it cannot run.

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
export function element(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/** @param {"loading" | "unsupported" | "failed"} shown */
function showSection(shown) {
  element("cover").hidden = false;
  for (const id of ["loading", "unsupported", "failed"]) element(id).hidden = id !== shown;
}

/**
 * @param {string} stage
 * @param {number} [share] How much of the stage is done, if that is known.
 */
export function showProgress(stage, share) {
  element("stage").textContent = stage;
  if (share === undefined) element("progress").removeAttribute("value");
  else element("progress").setAttribute("value", String(share));
}

/** @param {string} lack */
export function showUnsupported(lack) {
  element("lack").textContent = lack;
  showSection("unsupported");
}

/**
 * Shows the first failure. Later ones only follow from it.
 * @param {string} cause
 */
export function showFailure(cause) {
  element("cause").textContent ||= cause;
  showSection("failed");
}

export function hideCover() {
  element("cover").hidden = element("failed").hidden;
}
