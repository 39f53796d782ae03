// The scores of all pairs, as bars.

import { make } from "../common/dom.js";
import { counted } from "../common/words.js";

/** @import { Comparison } from "./data.js" */

/**
 * Heights are logarithmic, since the few pairs that matter would otherwise not show.
 * @param {Comparison["spread"]} spread
 * @param {number | null} score That of the pair to point at.
 * @returns {HTMLElement}
 */
export function spreadView({ counts, notable }, score) {
  const here = score === null ? -1 : Math.min(Math.floor(score * counts.length), counts.length - 1);
  const tallest = Math.log1p(Math.max(1, ...counts));
  const rems = score === null ? 8 : 3;
  const labels = counts.map((count, bin) => `${counted(count, "pair")} from ${(bin / counts.length).toFixed(2)}`);
  const bars = counts.map((count, bin) => {
    const kind = `${bin / counts.length >= notable && count > 0 ? "notable" : ""} ${bin === here ? "here" : ""}`;
    const label = score === null ? count > 0 && count < 1000 && count : bin === here && "▼";
    return make("div", { class: kind, title: labels[bin] }, label, make("i", { style: `height:${(Math.log1p(count) / tallest) * rems}rem` }));
  });
  return make("div", {},
    make("div", { class: "bars", role: "img", "aria-label": labels.filter((_, bin) => counts[bin] > 0).join(", ") }, bars),
    make("div", { class: "axis soft" }, ["0", "0.5", "1"].map((tick) => make("span", {}, tick))));
}
