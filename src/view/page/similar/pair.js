// The dialog with one pair: where it stands, and both sources with the shared passages marked.

import { dialog, setting } from "../common/address.js";
import { numberedLines } from "../common/code.js";
import { byId, fill, make } from "../common/dom.js";
import { counted, percent } from "../common/words.js";
import { chosenComparison } from "./data.js";
import { spreadView } from "./spread.js";

/** @import { Comparison, Pair } from "./data.js" */

const TINTS = 4;
const passages = { count: 0, chosen: -1 };

/** @type {(comparison: Comparison, pair: Pair, side: number) => HTMLElement} */
function sideView(comparison, pair, side) {
  const files = comparison.sources[pair.programs[side]];
  const lines = files.map((file) => numberedLines(file));
  pair.passages?.forEach(({ sides, isCommon }, at) => {
    const { file, first, last } = sides[side];
    for (const line of lines[file].slice(first - 1, last)) {
      line.className = `line ${isCommon ? "common" : `tint-${at % TINTS}`}`;
      line.dataset.passage = `${line.dataset.passage ?? ""} ${at}`.trim();
    }
  });
  const text = files.map((file, at) => [make("b", { class: "file" }, file.title), ...lines[at]]);
  return make("div", { class: "side" },
    make("h3", {}, pair.people[side], make("span", { class: "soft" }, ` ${percent(pair.shares[side])} of it is in the other`)),
    make("pre", { class: "source", tabindex: 0 }, text));
}

/** @type {(at: number) => void} Brings a passage to the top of both sides. */
function showPassage(at) {
  if (passages.count === 0) return;
  passages.chosen = (at + passages.count) % passages.count;
  for (const line of byId("sides").querySelectorAll(".chosen")) line.classList.remove("chosen");
  for (const side of byId("sides").querySelectorAll("pre")) {
    const lines = [...side.querySelectorAll(`[data-passage~="${passages.chosen}"]`)];
    for (const line of lines) line.classList.add("chosen");
    side.scrollTop = /** @type {HTMLElement} */ (lines[0]).offsetTop - 40;
  }
}

/** @type {(comparison: Comparison, pair: Pair) => HTMLElement} */
function standing({ spread }, pair) {
  const key = pair.passages
    ? `${counted(pair.passages.length, "shared passage")}. One colour marks the same passage on both sides, and grey one that much of the class has. Click a passage to line it up.`
    : "The page had no room for these sources. Compare these two alone to see them.";
  return make("div", {},
    make("p", {}, make("b", {}, `Score ${pair.score.toFixed(2)}`), `: place ${pair.rank} of ${counted(spread.pairs, "pair")}, whose median is ${spread.median.toFixed(2)}.`),
    pair.evidence.map((sentence) => make("p", { class: "notice" }, sentence)),
    make("p", { class: "soft" }, key));
}

/** @returns {Pair | undefined} */
export function chosenPair() {
  return chosenComparison().pairs.find(({ names }) => names[0] === setting("a") && names[1] === setting("b"));
}

/** @type {(pair: Pair) => HTMLElement} */
export const pairSheet = (pair) => make("section", {}, make("h2", {}, pair.people.join(" and ")), standing(chosenComparison(), pair),
  make("div", { class: "sides" }, pair.passages && [0, 1].map((side) => sideView(chosenComparison(), pair, side))));

export function drawPair() {
  const [comparison, pair] = [chosenComparison(), chosenPair()];
  if (!pair) {
    dialog().close();
    return;
  }
  Object.assign(passages, { count: pair.passages?.length ?? 0, chosen: -1 });
  fill(byId("detail-title"), pair.people.join(" and "));
  fill(byId("standing"), standing(comparison, pair), spreadView(comparison.spread, pair.score));
  fill(byId("sides"), pair.passages && [0, 1].map((side) => sideView(comparison, pair, side)));
  if (!dialog().open) dialog().showModal();
}

export function listenToPair() {
  /** @type {Record<string, () => void>} */
  const keys = { p: () => showPassage(Math.max(passages.chosen, 0) - 1), n: () => showPassage(passages.chosen + 1) };
  byId("previous").addEventListener("click", keys.p);
  byId("next").addEventListener("click", keys.n);
  addEventListener("keydown", (event) => {
    if (dialog().open && !event.ctrlKey && !event.metaKey && !event.altKey) keys[event.key]?.();
  });
  byId("sides").addEventListener("click", (event) => {
    const own = /** @type {HTMLElement} */ (event.target).closest(".line")?.getAttribute("data-passage")?.split(" ").at(-1);
    if (own && getSelection()?.isCollapsed) showPassage(Number(own));
  });
}
