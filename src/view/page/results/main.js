// The results page as a whole.

import { followAddress, setting, visit } from "../common/address.js";
import { byId, fill, make } from "../common/dom.js";
import { counted, duration } from "../common/words.js";
import { drawAttention, drawHeld, drawSpread } from "./cards.js";
import { drawCases } from "./cases.js";
import { data } from "./data.js";
import { drawGrid, listenToGrid } from "./grid.js";
import { chosenProblem } from "./selection.js";
import { drawStudent, listenToStudent } from "./student.js";
import { VERDICTS } from "./verdicts.js";

/** @import { Problem } from "./data.js" */

/** @param {Problem | null} problem */
function drawHeader(problem) {
  document.title = `Results: ${problem ? problem.title || problem.name : counted(data.problems.length, "problem")}`;
  fill(byId("title"), document.title);
  const facts = problem ? [counted(problem.cases.length, "case"), `time limit ${duration(problem.limitMs)}`] : [];
  fill(byId("facts"),
    [counted(data.students.length, "student"), ...facts, `sandbox ${data.sandbox}`].join(" · "),
    data.similar && [" · ", make("a", { href: data.similar }, "Which programs are alike")]);
  [null, ...data.problems].forEach((own, at) => byId("tabs").children[at]?.setAttribute("aria-pressed", String(own === problem)));
}

/**
 * @param {Problem | null} problem
 * @returns {HTMLElement}
 */
function tab(problem) {
  const click = () => visit({ problem: problem?.name ?? null, fails: null, group: null, row: null, column: null, caserow: null });
  return make("button", { click }, problem?.name ?? "All problems");
}

/** @type {Map<string, string>} */
const drawnFor = new Map();

/**
 * Whether any of these settings has changed since a part was drawn. What is not drawn again keeps
 * its focus and its scrolling.
 * @param {string} part
 * @param {string[]} keys
 * @returns {boolean}
 */
function isStale(part, keys) {
  const [before, now] = [drawnFor.get(part), JSON.stringify(keys.map(setting))];
  drawnFor.set(part, now);
  return before !== now;
}

function drawPage() {
  const problem = chosenProblem();
  if (isStale("cards", ["problem"])) {
    drawHeader(problem);
    drawHeld(problem);
    drawSpread(problem);
    drawAttention(problem);
  }
  if (isStale("grid", ["problem", "search", "sort", "row", "column", "fails", "group"])) drawGrid();
  byId("case-card").hidden = byId("legend").hidden = !problem;
  if (isStale("cases", ["problem", "cases", "caserow"]) && problem) drawCases(problem);
  drawStudent();
}

fill(byId("gaps"), data.gaps.map((gap) => make("p", { class: "notice" }, gap)));
fill(byId("tabs"), data.problems.length > 1 && [null, ...data.problems].map(tab));
fill(byId("legend"), Object.entries(VERDICTS).map(([code, { sign, meaning }]) => {
  return make("span", {}, make("b", { class: code }, `${sign} ${code}`.trim()), ` ${meaning}`);
}));
listenToGrid();
listenToStudent();
followAddress(["student", "work", "case"], drawPage);
