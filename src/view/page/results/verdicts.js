// Each verdict's sign, name and sentence, and how a mark is written.

import { make } from "../common/dom.js";

/** @import { Mark } from "./data.js" */

/**
 * @typedef {object} Verdict
 * @property {string} sign What stands for it in a case's cell, without colour.
 * @property {string} meaning
 * @property {string} sentence
 * @property {string} words What a reader may search for, besides its code.
 */

/** @type {Record<string, Verdict>} */
export const VERDICTS = {
  AC: { sign: "✓", meaning: "accepted", sentence: "The program passed.", words: "accepted passed" },
  WA: { sign: "✗", meaning: "wrong answer", sentence: "The program gave a wrong answer.", words: "wrong answer" },
  TLE: { sign: "T", meaning: "too slow", sentence: "The program ran out of time.", words: "time timeout slow" },
  MLE: { sign: "M", meaning: "too much memory", sentence: "The program used too much memory.", words: "memory" },
  OLE: { sign: "O", meaning: "too much output", sentence: "The program printed too much.", words: "output" },
  RE: { sign: "R", meaning: "crash", sentence: "The program crashed, or ended with an error.", words: "crash crashed crashes runtime error" },
  CE: { sign: "", meaning: "does not compile", sentence: "The program does not compile, so no case was run.", words: "compile compiler compilation error" },
  JE: { sign: "!", meaning: "judge error", sentence: "The work could not be judged, through no fault of the student's.", words: "judge error" },
  HELD: { sign: "", meaning: "waits for you", sentence: "This work waits for your decision.", words: "" },
  MISSING: { sign: "", meaning: "nothing handed in", sentence: "Nothing was handed in.", words: "" },
  SKIP: { sign: "·", meaning: "not run", sentence: "This was not run, or not to its end.", words: "skipped" },
};

/**
 * The verdicts that a case can have, by their first letters.
 * @type {Record<string, string>}
 */
export const BY_LETTER = { A: "AC", W: "WA", T: "TLE", M: "MLE", O: "OLE", R: "RE", J: "JE", S: "SKIP" };

/** @type {(letter: string | undefined) => boolean} Whether a case's letter tells of the program's own failure. */
export function isFailure(letter) {
  return letter !== undefined && "WTMOR".includes(letter);
}

/** @type {(verdict: string) => HTMLElement} */
export function badge(verdict) {
  return make("span", { class: `badge ${verdict}`, title: VERDICTS[verdict].meaning }, verdict);
}

/** @type {(mark: Mark) => string} The score, or why there is none. */
export function markText(mark) {
  return mark.score === null ? mark.status.replace("_", " ") : String(mark.score);
}

/** @type {(mark: Mark) => string} */
export function markOutOf(mark) {
  if (mark.score === null) return `No mark: ${markText(mark)}`;
  return mark.max > 0 ? `${mark.score} of ${mark.max}` : String(mark.score);
}
