// All that the reader has chosen is kept after the `#` of the address, so that a link, Back and
// a reload all work. The page is drawn from the address, and changes only through it.

import { byId } from "./dom.js";

/** @typedef {Record<string, string | number | null>} Changes `null` takes a setting away. */

/** The settings that open the dialog, what draws the page, and whether a step back is under way. */
const addressing = { dialogKeys: [""], draw: /** @type {() => unknown} */ (() => {}), isLeaving: false };

/** @type {(key: string) => string | null} */
export function setting(key) {
  return new URLSearchParams(location.hash.slice(1)).get(key);
}

/** @type {(key: string, total: number) => number} Where a paged list starts, within what the list holds now. */
export function firstShown(key, total) {
  const first = Number(setting(key));
  return Number.isInteger(first) && first > 0 && first < total ? first : 0;
}

/** @type {(changes: Changes) => string} */
function addressWith(changes) {
  const settings = new URLSearchParams(location.hash.slice(1));
  for (const [key, value] of Object.entries(changes)) {
    if (value === null || value === "") settings.delete(key);
    else settings.set(key, String(value));
  }
  return `#${settings}`;
}

/** @returns {Changes} */
function withoutDialog() {
  return Object.fromEntries(addressing.dialogKeys.map((key) => [key, null]));
}

/**
 * Changes the view in place.
 * @param {Changes} changes
 */
export function adjust(changes) {
  history.replaceState(history.state, "", addressWith(changes));
  return redraw();
}

/**
 * Changes the view so that Back undoes it.
 * @param {Changes} changes
 */
export function visit(changes) {
  history.pushState({ isOurs: true }, "", addressWith(changes));
  return redraw();
}

/** @returns {unknown} To be awaited, where the page draws in steps. */
export function redraw() {
  return addressing.draw();
}

/** @returns {HTMLDialogElement} */
export function dialog() {
  return /** @type {HTMLDialogElement} */ (byId("detail"));
}

function leaveDialog() {
  // A step back takes a moment, and a second one would leave the page.
  if (addressing.isLeaving) return;
  addressing.isLeaving = Boolean(history.state?.isOurs);
  if (addressing.isLeaving) history.back();
  else adjust(withoutDialog());
}

/**
 * Draws the page now, and whenever the address changes.
 * @param {string[]} dialogKeys The settings of the dialog; the first opens it.
 * @param {() => unknown} draw
 */
export function followAddress(dialogKeys, draw) {
  Object.assign(addressing, { dialogKeys, draw });
  // A link that opens the dialog gets the page behind it as a step of its own, for Back.
  if (setting(dialogKeys[0]) !== null && !history.state?.isOurs) {
    const linked = location.hash;
    history.replaceState(null, "", addressWith(withoutDialog()));
    history.pushState({ isOurs: true }, "", linked);
  }
  addEventListener("popstate", () => {
    addressing.isLeaving = false;
    draw();
  });
  byId("close").addEventListener("click", leaveDialog);
  dialog().addEventListener("close", () => {
    // Escape closed it, and the address has yet to follow.
    if (!dialog().open && setting(dialogKeys[0]) !== null) leaveDialog();
  });
  draw();
}
