// A source file, coloured and with its lines numbered.

import { make } from "./dom.js";

/**
 * @typedef {object} Source What code.rs gives.
 * @property {string} name
 * @property {string} title The name, made visible.
 * @property {string} text
 * @property {number[]} colours For each coloured token: the gap before it, its length and its colour.
 */

/** @type {(source: Source) => HTMLElement[]} */
export function numberedLines({ text, colours }) {
  const lines = [make("span", { class: "line", "data-line": 1 })];
  let at = 0;
  /** @type {(length: number, colour?: number) => void} */
  const take = (length, colour) => {
    text.slice(at, (at += length)).split("\n").forEach((piece, index) => {
      if (index > 0) lines.push(make("span", { class: "line", "data-line": lines.length + 1 }));
      lines[lines.length - 1].append(colour === undefined ? piece : make("span", { class: `c${colour}` }, piece));
    });
  };
  for (let token = 0; token < colours.length; token += 3) {
    take(colours[token]);
    take(colours[token + 1], colours[token + 2]);
  }
  take(text.length - at);
  return lines;
}
