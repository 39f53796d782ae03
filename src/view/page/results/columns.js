// The columns of the grid: for all problems at once, or for one with its cases.

import { make } from "../common/dom.js";
import { data, markOf, workOf } from "./data.js";
import { BY_LETTER, VERDICTS, badge, markText } from "./verdicts.js";

/** @import { Case, Mark, Problem, Student } from "./data.js" */
/** @import { Changes } from "../common/address.js" */

/**
 * @typedef {object} Column
 * @property {string} id Its name in the address.
 * @property {string} heading
 * @property {string} kind Its class.
 * @property {string} [title]
 * @property {(student: Student) => string | number | null} key What it sorts by; `null` for no mark.
 * @property {(student: Student) => HTMLElement} cell
 * @property {Changes} [opens] What a click on a cell opens, besides the student.
 */

const LONGEST_HEADING = 22;

/**
 * A short heading for each case that no other case has.
 * @param {Case[]} cases
 * @returns {string[]}
 */
function headings(cases) {
  const choices = cases.map(({ name }) => {
    if (name.length <= LONGEST_HEADING) return [name];
    const last = name.slice(name.lastIndexOf("/") + 1);
    const cut = `${name.slice(0, 8)}…${name.slice(9 - LONGEST_HEADING)}`;
    return last.length <= LONGEST_HEADING ? [last, cut] : [cut];
  });
  /** @type {Map<string, number>} */
  const uses = new Map();
  for (const choice of choices.flat()) uses.set(choice, (uses.get(choice) ?? 0) + 1);
  return choices.map((own, at) => own.find((choice) => uses.get(choice) === 1) ?? cases[at].name);
}

/** @type {Column} */
const NAME_COLUMN = {
  id: "name",
  heading: "Student",
  kind: "name",
  key: (student) => student.name ?? student.label,
  cell: (student) => {
    const asides = [student.name && student.label, ...student.notes.map((note) => note.split(":")[0])];
    const aside = asides.filter(Boolean).join(", ");
    return make("th", { scope: "row", class: "name" }, student.name ?? student.label, aside && make("small", { class: "soft" }, ` ${aside}`));
  },
};

/**
 * @param {string} id
 * @param {string} heading
 * @param {(student: Student) => Mark} mark
 * @returns {Column}
 */
function markColumn(id, heading, mark) {
  /** @type {(student: Student) => HTMLElement} */
  const cell = (student) => {
    const own = mark(student);
    return make("td", { class: `number ${own.score === null ? "unmarked" : ""}`, "data-mark": id, title: id === "total" ? student.sum : null }, markText(own));
  };
  return { id, heading, kind: "number", key: (student) => mark(student).score, cell };
}

/**
 * The columns that stand before the cases.
 * @param {Problem | null} problem
 * @returns {Column[]}
 */
export function leadingColumns(problem) {
  const total = markColumn("total", data.problems.length > 1 ? "Total" : "Score", (student) => markOf(student, null));
  if (!problem) {
    const scores = data.problems.map((own) => ({
      ...markColumn(`problem:${own.name}`, own.name, (student) => markOf(student, own)),
      opens: { work: own.name },
    }));
    return [NAME_COLUMN, total, ...scores];
  }
  /** @type {(student: Student) => string} */
  const verdict = (student) => workOf(student, problem)?.verdict ?? "SKIP";
  /** @type {(student: Student) => string} */
  const language = (student) => workOf(student, problem)?.language ?? "";
  return [
    NAME_COLUMN,
    ...(data.problems.length > 1 ? [markColumn("score", "Score", (student) => markOf(student, problem))] : []),
    total,
    { id: "verdict", heading: "Verdict", kind: "", key: verdict, cell: (student) => make("td", {}, badge(verdict(student))) },
    { id: "language", heading: "Language", kind: "", key: language, cell: (student) => make("td", {}, language(student)) },
  ];
}

/**
 * @param {Problem} problem
 * @returns {Column[]}
 */
export function caseColumns(problem) {
  return headings(problem.cases).map((heading, at) => {
    const { name } = problem.cases[at];
    /** @type {(student: Student) => string} */
    const key = (student) => workOf(student, problem)?.cases[at] ?? "S";
    /** @type {(student: Student) => HTMLElement} */
    const cell = (student) => {
      const verdict = BY_LETTER[key(student)];
      return make("td", { class: `case ${verdict}`, "aria-label": VERDICTS[verdict].meaning }, VERDICTS[verdict].sign);
    };
    return { id: `case:${name}`, heading, kind: "case", title: name, key, cell, opens: { case: name } };
  });
}
