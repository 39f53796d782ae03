// What is printed: the open student, or else every chosen student with every case and source.

import { make } from "../common/dom.js";
import { caseTable } from "./cases.js";
import { caseColumns, leadingColumns } from "./columns.js";
import { data, fullName } from "./data.js";
import { caseView, titledText } from "./failure.js";
import { grid, tableParts } from "./grid.js";
import { chosenProblem, chosenStudent } from "./selection.js";
import { detailsAtOnce } from "./server.js";
import { fileViews, noteView, placeNotes, storedNotes } from "./source.js";
import { failedCases, totalView, workView } from "./student.js";
import { BY_LETTER, markText } from "./verdicts.js";

/** @import { Content } from "../common/dom.js" */
/** @import { Details, Problem, Student } from "./data.js" */

const CASES_ACROSS = 18;

/** @type {(student: Student, details: Details | undefined) => HTMLElement} */
function studentSheet(student, details) {
  const notes = details ? storedNotes(details) : [];
  const works = student.results.map((work, at) => {
    const [{ name, cases }, own] = [data.problems[work.problem], details?.works[at]];
    return make("div", {}, student.results.length > 1 && make("h3", {}, `${name}: ${markText(work)}`), workView(student, work, own),
      own && failedCases(work).map((place) => caseView(cases[place], BY_LETTER[work.cases[place]], own.cases[place], own.limitMs)),
      own?.texts.map(titledText));
  });
  const sheet = make("article", {}, make("h2", {}, fullName(student)), totalView(student), notes.filter(({ at }) => !at).map(noteView), works, details && fileViews(details, 0, true));
  placeNotes(sheet, notes);
  return sheet;
}

/** @type {(problem: Problem | null) => HTMLElement} */
function problemSheet(problem) {
  const [leading, cases] = [leadingColumns(problem), problem ? caseColumns(problem, 0) : []];
  const tables = [leading];
  for (let at = 0; at < cases.length; at += CASES_ACROSS) tables.push([leading[0], ...cases.slice(at, at + CASES_ACROSS)]);
  return make("section", {}, make("h2", {}, problem ? problem.title || problem.name : "All problems"),
    tables.map((columns) => make("table", { class: "grid" }, tableParts(columns, grid.all))),
    problem && make("table", { class: "cases" }, caseTable(problem, problem.cases)));
}

/** @returns {Content} */
export function paper() {
  const [open, problem] = [chosenStudent(), chosenProblem()];
  const students = open ? [open] : grid.all;
  const problems = open ? [] : problem ? [problem] : [null, ...data.problems];
  return [problems.map(problemSheet), detailsAtOnce(students).map((details, at) => studentSheet(students[at], details))];
}
