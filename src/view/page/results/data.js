// What overview.rs and details.rs put into the page.

import { byId, make } from "../common/dom.js";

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
 * @typedef {{ problem: number | null, cause: string, remedy: string }} Hold Why there is no mark.
 *
 * @typedef {object} Student
 * @property {string} key
 * @property {string} label
 * @property {string | null} name
 * @property {string} status
 * @property {number | null} total
 * @property {number} max
 * @property {string | null} sum How the mark comes about, if it is more than the tests' points.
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
 * @property {string[]} warnings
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
 * @property {Titled[]} sources
 * @property {CaseDetails[]} cases
 */

/** @type {Overview} */
export const data = JSON.parse(byId("class").textContent ?? "");

/** @type {Map<number, (details: WorkDetails[]) => void>} */
const awaited = new Map();

// A file in index_files calls this. Pages on disk may load scripts, but may not fetch.
Object.assign(window, {
  /** @type {(student: number, details: WorkDetails[]) => void} */
  receivePart: (student, details) => awaited.get(student)?.(details),
});

/**
 * @param {Student} student
 * @returns {Promise<WorkDetails[] | null>} One for each work; `null` if their file is gone.
 */
export function loadDetails(student) {
  const at = data.students.indexOf(student);
  const inline = document.getElementById(`part-${at}`);
  if (inline) return Promise.resolve(JSON.parse(inline.textContent ?? ""));
  return new Promise((resolve) => {
    awaited.set(at, resolve);
    document.head.append(make("script", { src: `index_files/${at}.js`, error: () => resolve(null) }));
  });
}

/**
 * @param {Student} student
 * @param {Problem} problem
 * @returns {Work | undefined}
 */
export function workOf(student, problem) {
  return student.results.find((work) => data.problems[work.problem] === problem);
}

/**
 * The mark on one problem of several, or else the student's total.
 * @param {Student} student
 * @param {Problem | null} problem
 * @returns {Mark}
 */
export function markOf(student, problem) {
  const work = problem && data.problems.length > 1 ? workOf(student, problem) : undefined;
  return work ?? { status: student.status, score: student.total, max: student.max };
}

/**
 * @param {Student} student
 * @returns {string}
 */
export function fullName(student) {
  return student.name ? `${student.name} (${student.label})` : student.label;
}
