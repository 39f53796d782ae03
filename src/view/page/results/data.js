// What overview.rs, details.rs and marking.rs put into the page.

import { byId } from "../common/dom.js";

/** @import { Source } from "../common/code.js" */

/**
 * @typedef {object} Mark
 * @property {string} status
 * @property {number | null} score As in grades.csv; `null` where there is no mark.
 * @property {number} max
 *
 * @typedef {object} Work One student's work on one problem.
 * @property {number} problem
 * @property {string} status
 * @property {number | null} score
 * @property {number} max
 * @property {string} verdict
 * @property {string | null} language
 * @property {string} cases The first letter of each case's verdict.
 *
 * @typedef {{ problems: number[], cause: string, remedy: string }} Hold Why there is no mark.
 *
 * @typedef {object} Student
 * @property {string} key
 * @property {string} label
 * @property {string | null} name
 * @property {string} status
 * @property {number | null} total
 * @property {number} max
 * @property {string | null} sum How the mark comes about, if it is more than the tests' points.
 * @property {number | null} tests
 * @property {string[]} unmarked The manual parts that have no points yet.
 * @property {Desk} [desk] Only under `review`.
 * @property {string[]} notes
 * @property {Hold[]} holds
 * @property {Work[]} results
 *
 * @typedef {object} Case
 * @property {string} name
 * @property {boolean} hidden
 * @property {string} description
 * @property {string} hint The teacher's, for those who fail it.
 * @property {number} passes
 * @property {number} runs
 * @property {number} median The time, as a part of the limit.
 * @property {number} longest
 *
 * @typedef {object} Cluster
 * @property {string} verdict
 * @property {number[]} students
 * @property {number} failedCases
 * @property {string} smallestCase
 * @property {string | null} cause
 * @property {string[]} hints
 *
 * @typedef {object} Problem
 * @property {string} name
 * @property {string} title
 * @property {number} limitMs
 * @property {Case[]} cases
 * @property {Cluster[]} clusters
 * @property {{ case: string, agreeing: number[], otherwiseRight: number }[]} suspects
 *
 * @typedef {object} Overview
 * @property {string[]} gaps The ways in which this grading is less than whole.
 * @property {string} sandbox
 * @property {{ effect: string, text: string }[]} diagnostics
 * @property {Record<string, number>} parts The manual parts, with their points.
 * @property {string | null} similar The address of the similarity report.
 * @property {Problem[]} problems
 * @property {Student[]} students
 */

/**
 * @typedef {{ text: string, place: { file: string, line: number, source: string } | null }} Cause
 * @typedef {{ number: number, spans: [string, boolean][] }} DiffLine
 * @typedef {{ expected: DiffLine | null, actual: DiffLine | null, differs: boolean }} DiffRow
 * @typedef {{ title: string, text: string }} Titled
 *
 * @typedef {object} CaseDetails Only a failure has more than its figures.
 * @property {number} ms
 * @property {number} bytes
 * @property {boolean} [rerun]
 * @property {boolean} [isDropped]
 * @property {Cause} [cause]
 * @property {string} [message]
 * @property {string} [hint]
 * @property {DiffRow[]} [diff]
 * @property {number[] | null} [linesAfter] How many lines of each side follow the diff.
 * @property {number} [limitMs] Where the case has a limit of its own.
 * @property {Titled[]} [texts]
 *
 * @typedef {object} WorkDetails
 * @property {Cause | null} cause
 * @property {Titled[]} texts
 * @property {string[]} hints
 * @property {string[]} decisions
 * @property {number} limitMs
 * @property {Source[]} sources
 * @property {CaseDetails[]} cases
 *
 * @typedef {object} Details
 * @property {WorkDetails[]} works
 * @property {Source[]} others The hand-in's files that no work uses.
 * @property {{ text: string, points: number | null, place: [string, number, string] | null }[]} remarks
 */

/**
 * @typedef {[string, number, number]} Place A file, and the first and the last line.
 * @typedef {{ remark: string, at?: Place }} Applied
 * @typedef {{ remarks: Applied[], done: boolean }} Marking
 * @typedef {{ remark?: string, part?: string, cell?: string }} Topic
 * @typedef {Topic & { student?: string, value: unknown }} Ruling
 * @typedef {{ topic: Topic, isStale: boolean, answers: [string, any][] }} Question
 * @typedef {{ id: string, part: string, text: string, points: number, question?: Question | null }} Remark
 *
 * @typedef {object} Desk
 * @property {string} handIn
 * @property {[string, number][]} terms Those of the sum besides the manual parts, if all are known.
 * @property {string | null} shares The teammate who handed in.
 * @property {Record<string, Marking | null>} parts
 * @property {Record<string, unknown>} cells
 * @property {Record<string, number>} sheetParts What adjust.csv gives, which wins.
 * @property {Record<string, unknown>} sheetCells
 * @property {Question[]} questions
 *
 * @typedef {object} Served
 * @property {number} version
 * @property {number} changes How often something that is drawn has changed.
 * @property {Remark[]} remarks
 * @property {[number, string[]][][]} twins Groups with the same code: each member, with their files.
 * @property {[string, string | null][]} markers Each with their last step.
 * @property {string[]} undone The markers who have a step to redo.
 * @property {boolean} isPublished
 * @property {string[]} grading Who is being graded again.
 * @property {string | null} trouble
 */

/** Whether `review` serves the page. */
export const served = Boolean(document.getElementById("served"));

/** @type {Overview & Served} */
export const data = served ? { students: [], changes: 0 } : { remarks: [], twins: [], ...JSON.parse(byId("class").textContent ?? "") };

/** @type {(changes: any) => boolean} Whether anything is to be drawn again. A student stays the same object. */
export function takeChanges({ class: whole, students, remarks, ...state }) {
  Object.assign(data, state, whole, remarks && { remarks });
  if (whole) data.students.length = whole.size;
  for (const [at, row] of students) data.students[at] = data.students[at]?.key === row.key ? Object.assign(data.students[at], row) : row;
  const hasChanged = Boolean(whole || remarks || students.length);
  data.changes += Number(hasChanged);
  return hasChanged;
}

if (served) takeChanges(JSON.parse(byId("served").textContent ?? ""));

/** @type {(student: Student, problem: Problem) => Work | undefined} */
export function workOf(student, problem) {
  return student.results.find((work) => data.problems[work.problem] === problem);
}

/** @type {(student: Student, problem: Problem | null) => Mark} The mark on one problem of several, or else the student's total. */
export function markOf(student, problem) {
  const work = problem && data.problems.length > 1 ? workOf(student, problem) : undefined;
  return work ?? { status: student.status, score: student.total, max: student.max };
}

/** @type {(student: Student) => string} */
export function fullName(student) {
  return student.name ? `${student.name} (${student.label})` : student.label;
}
