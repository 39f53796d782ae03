// Which problem and which students the address asks for.

import { setting } from "../common/address.js";
import { folded, searchWords } from "../common/words.js";
import { data, markOf, workOf } from "./data.js";
import { BY_LETTER, VERDICTS, isFailure } from "./verdicts.js";

/** @import { Problem, Student, Work } from "./data.js" */

const STATUS_WORDS = ["excused", "unmarked", "to_mark", "not_judged"];

/** @returns {Student | undefined} */
export function chosenStudent() {
  const key = setting("student");
  return data.students.find((student) => student.key === key);
}

/** @returns {Problem | null} `null` for all of several problems. */
export function chosenProblem() {
  if (data.problems.length === 1) return data.problems[0];
  return data.problems.find((problem) => problem.name === setting("problem")) ?? null;
}

/** @type {(student: Student, problem: Problem | null) => Work[]} */
function worksShown(student, problem) {
  return student.results.filter((work) => !problem || data.problems[work.problem] === problem);
}

/**
 * A word that names a verdict, a status or a language finds just that, or a whole name: `ce`
 * does not find Grace, and `java` does not find JavaScript. Others find any part of a name or note.
 * @param {string} word
 * @param {Problem | null} problem
 * @returns {(student: Student) => boolean}
 */
function finder(word, problem) {
  const verdicts = Object.keys(VERDICTS).filter((code) => `${folded(code)} ${VERDICTS[code].words}`.split(" ").includes(word));
  const letters = Object.keys(BY_LETTER).filter((letter) => isFailure(letter) && verdicts.includes(BY_LETTER[letter]));
  /** @type {(name: string) => string} */
  const spelt = (name) => folded(name).replace("c++", "cpp").replace(/^js$/, "javascript");
  /** @type {(work: Work) => boolean} */
  const isInLanguage = (work) => work.language !== null && spelt(work.language) === spelt(word);
  const isLanguage = data.students.some((student) => student.results.some(isInLanguage));
  const remarks = data.remarks.filter(({ text }) => searchWords(text.replaceAll("`", "")).includes(word));
  const isExact = verdicts.length > 0 || isLanguage || STATUS_WORDS.includes(word);

  return (student) => {
    const works = worksShown(student, problem);
    const names = folded(`${student.label} ${student.name ?? ""}`);
    if (!isExact) return names.includes(word) || folded(student.notes.join(" ")).includes(word) || remarks.some(({ id, part }) => student.desk?.parts[part]?.remarks.some((use) => use.remark === id));
    const mark = markOf(student, problem);
    const hasStatus = mark.status === word || (word === "unmarked" && mark.score === null);
    const hasVerdict = works.some((work) => verdicts.includes(work.verdict) || letters.some((letter) => work.cases.includes(letter)));
    return hasStatus || hasVerdict || works.some(isInLanguage) || names.split(/[\s,]+/).includes(word);
  };
}

/** @type {(problem: Problem | null) => { students: Student[], title: string } | null} The students that a click on a case or on a group has narrowed the grid to. */
export function narrowing(problem) {
  if (!problem) return null;
  const failed = problem.cases.findIndex((own) => own.name === setting("fails"));
  if (failed >= 0) {
    const students = data.students.filter((student) => isFailure(workOf(student, problem)?.cases[failed]));
    return { students, title: `Those who fail ${problem.cases[failed].name}` };
  }
  const cluster = problem.clusters[Number(setting("group")) - 1];
  if (!cluster) return null;
  const students = cluster.students.map((at) => data.students[at]);
  return { students, title: `Those who fail alike: ${cluster.cause ?? VERDICTS[cluster.verdict].meaning}` };
}

/** @type {(problem: Problem | null) => Student[]} */
export function chosenStudents(problem) {
  // What the page itself says, such as "too slow", is one word.
  const phrases = [...Object.entries(VERDICTS).map(([code, { meaning }]) => [code, meaning]), ...STATUS_WORDS.map((word) => [word, word.replace("_", " ")])];
  const search = phrases.reduce((text, [word, phrase]) => text.replace(new RegExp(`\\b${phrase}\\b`), word), searchWords(setting("search") ?? "").join(" "));
  const finders = searchWords(search).map((word) => finder(word, problem));
  const students = narrowing(problem)?.students ?? data.students;
  return students.filter((student) => worksShown(student, problem).length > 0 && finders.every((finds) => finds(student)));
}
