// The similarity report as a whole.

import { adjust, followAddress, setting, visit } from "../common/address.js";
import { briefList, byId, fill, link, make, meter, onPaper, prose } from "../common/dom.js";
import { counted, folded, percent, searchWords } from "../common/words.js";
import { chosenComparison, report } from "./data.js";
import { chosenPair, drawPair, listenToPair, pairSheet } from "./pair.js";
import { spreadView } from "./spread.js";

/** @import { Comparison, Pair } from "./data.js" */

const search = /** @type {HTMLInputElement} */ (byId("search"));
const drawn = { view: "" };

/** @param {Comparison} comparison */
function drawCards(comparison) {
  const { spread, groups } = comparison;
  fill(byId("facts"), comparison.summary);
  fill(byId("cautions"), comparison.caution && make("p", { class: "notice" }, comparison.caution));
  report.comparisons.forEach((own, at) => byId("tabs").children[at]?.setAttribute("aria-pressed", String(own === comparison)));
  fill(byId("spread"), spreadView(spread, null),
    make("p", { class: "soft" }, `The median is ${spread.median.toFixed(2)}. A pair stands out from ${spread.notable.toFixed(2)} on. Heights are logarithmic.`));
  const items = groups.map(({ members, scores }) => make("li", {}, members.join(", "), make("div", { class: "soft" }, `${members.length} programs, ${scores}`)));
  const none = make("p", { class: "soft" }, "No three programs are joined by pairs that stand out.");
  fill(byId("groups"), items.length > 0 ? briefList(items) : none);
}

/** @type {(pair: Pair) => HTMLElement} */
function pairRow(pair) {
  const [a, b] = pair.names;
  return make("tr", {},
    make("th", { scope: "row", class: "name" }, link(pair.people.join(" and "), () => visit({ a, b }))),
    make("td", { class: pair.standsOut ? "notable" : "" }, meter(pair.score), pair.score.toFixed(2), pair.standsOut && " stands out"),
    make("td", {}, pair.shares.map(percent).join(" and ")),
    make("td", { class: "evidence" }, pair.evidence.join(" ")));
}

/** @type {(comparison: Comparison) => Pair[]} */
const foundPairs = ({ pairs }) => pairs.filter(({ people }) => searchWords(setting("search") ?? "").every((word) => folded(people.join(" ")).includes(word)));

/** @param {Comparison} comparison */
function drawPairs(comparison) {
  const [{ pairs, spread }, found] = [comparison, foundPairs(comparison)];
  const head = ["Pair", "Score", "Shared part of each", ""].map((title) => make("th", { scope: "col" }, title));
  fill(byId("pairs"), make("thead", {}, make("tr", {}, head)), make("tbody", {}, found.map(pairRow)));
  fill(byId("shown"), `${found.length} of ${counted(spread.pairs, "pair")}`, pairs.length < spread.pairs && "; the page holds the highest and each program's best, and similar.json more");
  if (search.value !== (setting("search") ?? "")) search.value = setting("search") ?? "";
}

function drawReport() {
  // While only the dialog changes, the table keeps its focus and its scrolling.
  const view = JSON.stringify([setting("problem"), setting("search")]);
  if (view !== drawn.view) {
    drawCards(chosenComparison());
    drawPairs(chosenComparison());
  }
  drawn.view = view;
  fill(byId("unknown"), setting("a") !== null && !chosenPair() && make("p", { class: "notice" }, `This page has no pair of ${setting("a")} and ${setting("b")}.`));
  drawPair();
}

if (report.comparisons.length > 1) {
  fill(byId("tabs"), report.comparisons.map(({ problem }) => make("button", { click: () => visit({ problem }) }, problem)));
}
byId("warning-card").hidden = report.warnings.length === 0;
fill(byId("warnings"), briefList(report.warnings.map((warning) => make("li", {}, prose(warning)))));
byId("back").hidden = !report.isBesideResults;
// With no pair open, the sources of the listed pairs that stand out follow the table.
onPaper(() => (chosenPair() ? [chosenPair()] : foundPairs(chosenComparison()).filter(({ standsOut }) => standsOut)).map((pair) => pair && pairSheet(pair)));
search.addEventListener("input", () => adjust({ search: search.value }));
listenToPair();
followAddress(["a", "b"], drawReport);
