// The table of cases: how many pass each, and how near they come to the time limit.

import { adjust, firstShown, visit } from "../common/address.js";
import { byId, fill, link, make, meter, pager } from "../common/dom.js";
import { percent } from "../common/words.js";
import { direction, nextOrder, sorted } from "./order.js";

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

/**
 * Narrows the grid to some students, and takes the reader there.
 * @param {Changes} changes
 */
export function listStudents(changes) {
  visit({ fails: null, group: null, search: null, row: null, column: null, ...changes });
  byId("students").scrollIntoView();
  byId("students").focus({ preventScroll: true });
}

/**
 * @param {Case} own
 * @returns {HTMLElement}
 */
function caseRow(own) {
  const name = make("th", { scope: "row", class: "name" },
    link(own.name, () => listStudents({ fails: own.name })),
    own.hidden && make("small", { class: "soft" }, " hidden"),
    own.description && make("div", { class: "soft" }, own.description));
  if (own.runs === 0) return make("tr", {}, name, make("td", { colspan: 3 }, "not run"));
  const passed = own.passes / own.runs;
  return make("tr", {}, name,
    make("td", {}, meter(passed), `${percent(passed)} (${own.passes} of ${own.runs})`),
    [own.median, own.longest].map((part) => make("td", {}, meter(part), percent(part))));
}

/** @param {Problem} problem */
export function drawCases(problem) {
  const order = CASE_COLUMNS.find((column) => direction("cases", column.id));
  const cases = order ? sorted(problem.cases, order.key, direction("cases", order.id)) : problem.cases;
  const page = { total: cases.length, size: CASE_ROWS, first: firstShown("caserow", cases.length) };
  const head = CASE_COLUMNS.map(({ id, heading }) => {
    const click = () => {
      adjust({ cases: nextOrder("cases", id), caserow: null });
      byId(`by-${id}`).focus();
    };
    return make("th", { scope: "col", "aria-sort": direction("cases", id) }, make("button", { id: `by-${id}`, class: "plain", click }, heading));
  });
  const rows = cases.slice(page.first, page.first + page.size).map(caseRow);
  fill(byId("cases"), make("thead", {}, make("tr", {}, head)), make("tbody", {}, rows));
  fill(byId("case-pages"), pager("Cases", page, (caserow) => adjust({ caserow })));
}
