// What similar.rs puts into the page.

import { setting } from "../common/address.js";
import { byId } from "../common/dom.js";

/**
 * @typedef {{ file: number, first: number, last: number }} Lines
 * @typedef {{ sides: Lines[], isCommon: boolean }} Passage
 *
 * @typedef {object} Pair
 * @property {string[]} names
 * @property {string[]} people The same, with the names that a roster or a platform gives.
 * @property {number} score
 * @property {number[]} shares The part of each program that is in the other.
 * @property {number} rank Its place among all pairs, from 1.
 * @property {boolean} standsOut
 * @property {string[]} evidence What else speaks for or against it.
 * @property {number[]} programs The keys of their sources.
 * @property {Passage[] | null} passages `null` where the page had no room for the sources.
 *
 * @typedef {object} Comparison Of the whole hand-ins, or of one problem's programs.
 * @property {string | null} problem
 * @property {string} summary
 * @property {string | null} caution
 * @property {{ pairs: number, median: number, notable: number, counts: number[] }} spread
 * @property {{ members: string[], scores: string }[]} groups
 * @property {Pair[]} pairs
 * @property {Record<number, import("../common/code.js").Source[]>} sources
 */

/** @type {{ comparisons: Comparison[], warnings: string[], isBesideResults: boolean }} */
export const report = JSON.parse(byId("likeness").textContent ?? "");

/** @returns {Comparison} */
export function chosenComparison() {
  return report.comparisons.find(({ problem }) => problem === setting("problem")) ?? report.comparisons[0];
}
