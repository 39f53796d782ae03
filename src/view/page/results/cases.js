// The table of cases: how many pass each, and how near they come to the time limit.

import { adjust, firstShown, visit } from "../common/address.js";
import { byId, fill, link, make, meter, pager } from "../common/dom.js";
import { percent } from "../common/words.js";
import { direction, nextOrder, showTop, sorted } from "./order.js";

/** @import { Changes } from "../common/address.js" */
/** @import { Case, Problem } from "./data.js" */

const CASE_ROWS = 200;

/** @type {{ id: string, heading: string, key: (own: Case) => string | number | null }[]} */
const CASE_COLUMNS = [
  { id: "name", heading: "Case", key: (own) => own.name },
  { id: "passed", heading: "Passed", key: (own) => (own.runs ? own.passes / own.runs : null) },
  { id: "median", heading: "Median time, of the limit", key: (own) => (own.runs ? own.median : null) },
  { id: "longest", heading: "Longest time, of the limit", key: (own) => (own.runs ? own.longest : null) },
];

/** @type {(changes: Changes) => void} Narrows the grid to some students, and takes the reader there. */
export function listStudents(changes) {
  visit({ fails: null, group: null, search: null, row: null, column: null, ...changes });
  byId("students").scrollIntoView();
  byId("students").focus({ preventScroll: true });
}

/**
 * @param {Case} own
 * @param {number} number Its column in the grid.
 * @returns {HTMLElement}
 */
function caseRow(own, number) {
  const name = make("th", { scope: "row", class: "name" },
    make("span", { class: "soft case-number" }, number),
    link(own.name, () => listStudents({ fails: own.name })),
    own.hidden && make("small", { class: "soft" }, " hidden"),
    own.description && make("div", { class: "soft" }, own.description));
  if (own.runs === 0) return make("tr", {}, name, make("td", { colspan: 3 }, "not run"));
  const passed = own.passes / own.runs;
  return make("tr", {}, name,
    make("td", {}, meter(passed), `${percent(passed)} (${own.passes} of ${own.runs})`),
    [own.median, own.longest].map((part) => make("td", {}, meter(part), percent(part))));
}

/** @type {(problem: Problem, cases: Case[]) => HTMLElement[]} */
export function caseTable(problem, cases) {
  const numbers = new Map(problem.cases.map((own, at) => [own, at + 1]));
  const head = CASE_COLUMNS.map(({ id, heading }) => {
    const click = () => {
      adjust({ cases: nextOrder("cases", id), caserow: null });
      showTop(byId("case-card"));
      byId(`by-${id}`).focus({ preventScroll: true });
    };
    return make("th", { scope: "col", "aria-sort": direction("cases", id) }, make("button", { id: `by-${id}`, class: "plain", click }, heading));
  });
  return [make("thead", {}, make("tr", {}, head)), make("tbody", {}, cases.map((own) => caseRow(own, numbers.get(own) ?? 0)))];
}

/** @param {Problem} problem */
export function drawCases(problem) {
  const order = CASE_COLUMNS.find((column) => direction("cases", column.id));
  const cases = order ? sorted(problem.cases, order.key, direction("cases", order.id)) : problem.cases;
  const page = { total: cases.length, size: CASE_ROWS, first: firstShown("caserow", cases.length) };
  fill(byId("cases"), caseTable(problem, cases.slice(page.first, page.first + page.size)));
  fill(byId("case-pages"), pager("Cases", page, (caserow) => {
    adjust({ caserow });
    showTop(byId("case-card"));
  }));
}
