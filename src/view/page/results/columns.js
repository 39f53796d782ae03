// The columns of the grid: for all problems at once, or for one with its cases.

import { make } from "../common/dom.js";
import { decimals } from "../common/words.js";
import { data, markOf, workOf } from "./data.js";
import { BY_LETTER, VERDICTS, badge, markText } from "./verdicts.js";

/** @import { Mark, Problem, Student } from "./data.js" */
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

/** @type {(id: string, heading: string, mark: (student: Student) => Mark) => Column} */
function markColumn(id, heading, mark) {
  const places = decimals(data.students.map((student) => mark(student).score));
  /** @type {(student: Student) => HTMLElement} */
  const cell = (student) => {
    const own = mark(student);
    return make("td", { class: `number ${own.score === null ? "unmarked" : ""}`, "data-mark": id, title: id === "total" ? student.sum : null }, own.score?.toFixed(places) ?? markText(own));
  };
  return { id, heading, kind: "number", key: (student) => mark(student).score, cell };
}

/** @type {(problem: Problem | null) => Column[]} The columns that stand before the cases. */
export function leadingColumns(problem) {
  const hasParts = Object.keys(data.parts).length > 0;
  const total = markColumn("total", data.problems.length > 1 || hasParts ? "Total" : "Score", (student) => markOf(student, null));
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
    ...(data.problems.length > 1 || hasParts ? [markColumn("score", hasParts ? "Tests" : "Score", (student) => workOf(student, problem) ?? markOf(student, null))] : []),
    total,
    { id: "verdict", heading: "Verdict", kind: "wide", key: verdict, cell: (student) => make("td", { class: "wide" }, badge(verdict(student))) },
    { id: "language", heading: "Language", kind: "wide", key: language, cell: (student) => make("td", { class: "wide soft" }, language(student)) },
  ];
}

/**
 * Their headings are the whole names if those fit, and else the numbers of the table of cases.
 * @param {Problem} problem
 * @param {number} room In pixels.
 * @returns {Column[]}
 */
export function caseColumns(problem, room) {
  const isNamed = problem.cases.reduce((width, { name }) => width + name.length * 7 + 14, 0) <= room;
  return problem.cases.map(({ name }, at) => {
    /** @type {(student: Student) => string} */
    const key = (student) => workOf(student, problem)?.cases[at] ?? "S";
    /** @type {(student: Student) => HTMLElement} */
    const cell = (student) => {
      const verdict = BY_LETTER[key(student)];
      return make("td", { class: `case ${verdict}`, "aria-label": VERDICTS[verdict].meaning }, VERDICTS[verdict].sign);
    };
    return { id: `case:${name}`, heading: isNamed ? name : String(at + 1), kind: isNamed ? "case named" : "case", title: name, key, cell, opens: { case: name } };
  });
}
