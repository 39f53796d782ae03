// The dialog with one student's mark, failures and source.

import { adjust, dialog, setting } from "../common/address.js";
import { byId, fill, make } from "../common/dom.js";
import { data, fullName, loadDetails, markOf, workOf } from "./data.js";
import { caseView, causeView, titledText } from "./failure.js";
import { grid } from "./grid.js";
import { chosenProblem } from "./selection.js";
import { drawSources, showSource } from "./source.js";
import { BY_LETTER, VERDICTS, badge, isFailure, markOutOf, markText } from "./verdicts.js";

/** @import { Content } from "../common/dom.js" */
/** @import { Student, Work, WorkDetails } from "./data.js" */

const MOST_CHIPS = 300;

/** @returns {Student | undefined} */
function chosenStudent() {
  return data.students.find((student) => student.key === setting("student"));
}

/**
 * The work that the address names, or else the first that did not pass.
 * @param {Student} student
 * @returns {Work}
 */
function chosenWork(student) {
  const problem = data.problems.find((own) => own.name === setting("work")) ?? chosenProblem();
  const named = problem ? workOf(student, problem) : undefined;
  return named ?? student.results.find((work) => work.verdict !== "AC") ?? student.results[0];
}

/**
 * The student's total with its sum, and a button for each of several problems.
 * @param {Student} student
 * @param {Work} shown
 * @returns {Content}
 */
function markView(student, shown) {
  const tabs = student.results.map((work) => {
    const { name } = data.problems[work.problem];
    const click = () => adjust({ work: name, case: null });
    return make("button", { id: `work-${work.problem}`, "aria-pressed": work === shown, click }, `${name}: ${markText(work)}`);
  });
  return [
    make("p", { id: "total" }, make("b", {}, `${tabs.length > 1 ? "Total" : "Mark"}: ${markOutOf(markOf(student, null))}`), student.sum && ` (${student.sum})`),
    student.notes.map((note) => make("p", { class: "soft" }, note)),
    tabs.length > 1 && make("nav", { "aria-label": "Problems" }, tabs),
  ];
}

/**
 * @param {Student} student
 * @param {Work} work
 * @param {WorkDetails | undefined} details
 * @returns {Content}
 */
function workView(student, work, details) {
  const holds = student.holds.filter((hold) => hold.problem === null || hold.problem === work.problem);
  const passed = [...work.cases].filter((letter) => letter === "A").length;
  const hasRun = /[^S]/.test(work.cases);
  // A failed case opens with a sentence of its own.
  const hasFailedCase = [...work.cases].some(isFailure) && work.score !== null;
  const asides = [hasRun && `${passed} of ${work.cases.length} cases passed`, work.language].filter(Boolean);
  return [
    make("p", { id: "verdict" }, badge(work.verdict), ` ${hasFailedCase ? `${VERDICTS[work.verdict].meaning};` : VERDICTS[work.verdict].sentence} `, make("span", { class: "soft" }, asides.join(" · "))),
    holds.map((hold) => make("p", { class: "notice" }, `${hold.cause}. `, make("b", {}, hold.remedy))),
    details?.cause && !hasRun && causeView(details.cause),
    details?.hints.map((hint) => make("p", {}, make("b", {}, "Likely cause: "), hint)),
    details?.decisions.map((decision) => make("p", { class: "soft" }, decision)),
    !hasRun && details?.texts.map(titledText),
    !details && make("p", { class: "notice" }, "The details are in the folder index_files, which has to stay beside this page."),
  ];
}

/**
 * A button for each failed case. Together they are one tab stop, and the arrows move among them.
 * @param {Work} work
 * @param {number[]} failed
 * @param {number | undefined} chosen
 * @returns {HTMLElement}
 */
function chips(work, failed, chosen) {
  const { cases } = data.problems[work.problem];
  const shown = failed.slice(0, MOST_CHIPS);
  const tabStop = shown.find((at) => at === chosen) ?? shown[0];
  const buttons = shown.map((at) => {
    const attributes = { id: `chip-${at}`, "aria-pressed": at === chosen, tabindex: at === tabStop ? 0 : -1, click: () => adjust({ case: cases[at].name }) };
    return make("button", attributes, `${BY_LETTER[work.cases[at]]} ${cases[at].name}`);
  });
  const more = failed.length > MOST_CHIPS && `and ${failed.length - MOST_CHIPS} more, in the grid`;
  const group = make("div", { class: "chips", role: "group", "aria-label": "Failed cases. Arrow keys move." }, buttons, more);
  group.addEventListener("keydown", (event) => {
    const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
    if (!step || event.altKey) return;
    event.preventDefault();
    const next = buttons[buttons.findIndex((button) => button === event.target) + step];
    next?.focus();
    next?.click();
  });
  return group;
}

export async function drawStudent() {
  const [student, address] = [chosenStudent(), location.hash];
  if (!student) {
    dialog().close();
    return;
  }
  const work = chosenWork(student);
  const details = (await loadDetails(student))?.[student.results.indexOf(work)];
  // The reader may have gone on while the details were loading.
  if (address !== location.hash) return;

  const { cases } = data.problems[work.problem];
  const failed = [...work.cases].flatMap((letter, at) => (isFailure(letter) || letter === "J" ? [at] : []));
  const named = cases.findIndex((own) => own.name === setting("case"));
  const chosen = named >= 0 && named < work.cases.length ? named : failed.at(0);
  const focused = document.activeElement?.id;
  const isNew = !dialog().open || byId("detail-title").textContent !== fullName(student);

  fill(byId("detail-title"), fullName(student));
  fill(byId("summary"), markView(student, work), workView(student, work, details));
  fill(byId("failures"), details && chosen !== undefined && [
    chips(work, failed, chosen),
    caseView(cases[chosen], BY_LETTER[work.cases[chosen]], details.cases[chosen], details.limitMs),
  ], /[^S]/.test(work.cases) && details?.texts.map(titledText));
  drawSources(details?.sources ?? [], chosen === undefined || failed.length === 0 ? details?.cause : details?.cases[chosen].cause);
  byId("previous").toggleAttribute("disabled", !neighbour(-1));
  byId("next").toggleAttribute("disabled", !neighbour(1));
  if (!dialog().open) dialog().showModal();
  else if (focused) document.getElementById(focused)?.focus();
  if (isNew) byId("detail-body").scrollTop = 0;
}

/**
 * @param {number} step
 * @returns {Student | undefined} The student before or after this one in the grid.
 */
function neighbour(step) {
  const place = grid.all.findIndex((student) => student.key === setting("student"));
  return place < 0 ? undefined : grid.all[place + step];
}

export function listenToStudent() {
  /** @type {(step: number) => void} */
  const move = (step) => {
    const student = neighbour(step);
    if (student) adjust({ student: student.key, case: setting("fails") });
  };
  /** @type {Record<string, () => void>} */
  const keys = { s: showSource, p: () => move(-1), n: () => move(1) };
  byId("to-source").addEventListener("click", keys.s);
  byId("previous").addEventListener("click", keys.p);
  byId("next").addEventListener("click", keys.n);
  addEventListener("keydown", (event) => {
    if (dialog().open && !event.ctrlKey && !event.metaKey && !event.altKey) keys[event.key]?.();
  });
}
