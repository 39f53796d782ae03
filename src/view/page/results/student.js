// The dialog with one student's mark, failures and source.

import { adjust, dialog, setting } from "../common/address.js";
import { byId, field, fill, make, prose } from "../common/dom.js";
import { rounded } from "../common/words.js";
import { data, fullName, markOf, served, workOf } from "./data.js";
import { drawDecisions, startButton } from "./decisions.js";
import { caseView, causeView, titledText } from "./failure.js";
import { grid } from "./grid.js";
import { pointsOf } from "./marking.js";
import { drawRemarks } from "./remarks.js";
import { chosenProblem, chosenStudent } from "./selection.js";
import { loadDetails } from "./server.js";
import { blame, fileViews, noteView, placeNotes, storedNotes } from "./source.js";
import { BY_LETTER, VERDICTS, badge, isFailure, markOutOf, markText } from "./verdicts.js";

/** @import { Content } from "../common/dom.js" */
/** @import { Details, Student, Work, WorkDetails } from "./data.js" */

/** What the dialog was last drawn from. The parts that would come out the same keep their scrolling. */
const shown = { student: "", work: "", details: /** @type {Details | undefined} */ (undefined), chosen: -1 };

/** @type {(student: Student) => Work} The work that the address names, or else the first that did not pass. */
function chosenWork(student) {
  const problem = data.problems.find((own) => own.name === setting("work")) ?? chosenProblem();
  const named = problem ? workOf(student, problem) : undefined;
  return named ?? student.results.find((work) => work.score === null) ?? student.results.find((work) => work.verdict !== "AC") ?? student.results[0];
}

/** @type {(student: Student) => Content} The total with its sum; while it is being marked, the sum so far. */
export function totalView(student) {
  const { terms = [], shares } = student.desk ?? {};
  const isRunning = student.status === "to_mark" && !shares && terms.length > 0;
  const running = isRunning ? [terms[0], ...Object.keys(data.parts).map((part) => /** @type {const} */ ([part, pointsOf(student, part)])), ...terms.slice(1)] : [];
  const sum = running.map(([name, points], at) => `${points < 0 ? " - " : at ? " + " : ""}${name} ${rounded(Math.abs(points))}`).join("");
  const soFar = Math.max(0, running.reduce((total, [, points]) => total + points, 0));
  return [
    make("p", { id: "total" },
      isRunning ? [make("b", { class: "soft" }, `${rounded(soFar)} of ${student.max}`), " so far "] : [make("b", {}, markOutOf(markOf(student, null))), " "],
      make("span", { class: "soft" }, sum || ((student.tests ?? student.total) !== null && student.sum))),
    student.notes.map((note) => make("p", { class: "soft" }, note)),
  ];
}

/** @type {(work: Work) => number[]} */
export const failedCases = (work) => [...work.cases].flatMap((letter, at) => (isFailure(letter) || letter === "J" ? [at] : []));

/** @type {(student: Student, work: Work, details: WorkDetails | undefined) => Content} */
export function workView(student, work, details) {
  const holds = student.holds.filter(({ problems }) => problems.length === 0 || problems.includes(work.problem));
  const passed = [...work.cases].filter((letter) => letter === "A").length;
  const hasRun = /[^S]/.test(work.cases);
  const asides = [hasRun && `${passed} of ${work.cases.length} cases passed`, work.language].filter(Boolean);
  return [
    make("p", { id: "verdict" }, badge(work.verdict), ` ${hasRun ? VERDICTS[work.verdict].meaning : VERDICTS[work.verdict].sentence} `, make("span", { class: "soft" }, asides.join(" · "))),
    holds.map((hold) => make("p", { class: "notice" }, prose(`${hold.cause}. `), make("span", { class: "soft" }, prose(hold.remedy)))),
    details?.cause && !hasRun && causeView(details.cause),
    details?.hints.map((hint) => causeView({ text: `Likely cause: ${hint}`, place: null })),
    details?.decisions.map((decision) => make("p", { class: "soft" }, prose(decision))),
    !details && make("p", { class: "notice" }, served ? "The details could not be fetched." : "The details are in the folder index_files, which has to stay beside this page."),
  ];
}

/** @type {(work: Work, details: WorkDetails | undefined) => number} The named case, or else the failure that says most. */
function chosenCase(work, details) {
  const named = data.problems[work.problem].cases.findIndex((own) => own.name === setting("case"));
  if (named >= 0 && named < work.cases.length) return named;
  const failed = failedCases(work);
  const tells = [failed.find((at) => details?.cases[at].cause?.place), failed.find((at) => details?.cases[at].cause), failed.find((at) => details?.cases[at].texts)];
  return [...tells, failed[0]].find((at) => at !== undefined) ?? -1;
}

/** @type {(work: Work, details: WorkDetails, chosen: number) => void} */
function drawFailures(work, details, chosen) {
  const [{ cases }, failed] = [data.problems[work.problem], failedCases(work)];
  const options = failed.map((at, place) => make("option", { value: cases[at].name, selected: at === chosen ? "" : null }, `Failure ${place + 1} of ${failed.length}: ${cases[at].name}`));
  fill(byId("failures"),
    failed.some((at) => at !== chosen) && make("select", { id: "failed", "aria-label": "Failed cases", change: () => adjust({ case: field("failed").value }) }, !failed.includes(chosen) && make("option", {}, "Failures…"), options),
    chosen >= 0 && caseView(cases[chosen], BY_LETTER[work.cases[chosen]], details.cases[chosen], details.limitMs),
    details.texts.map(titledText));
  blame(byId("sources"), details.cases[chosen]?.cause ?? details.cause);
}

export async function drawStudent() {
  const [student, address] = [chosenStudent(), location.hash];
  if (!student) {
    shown.student = "";
    dialog().close();
    return;
  }
  const work = chosenWork(student);
  const [place, version] = [student.results.indexOf(work), JSON.stringify([student.results, student.desk?.handIn, work.problem])];
  const isNew = shown.student !== student.key || shown.work !== version || !shown.details;
  const details = isNew ? await loadDetails(student) : shown.details;
  // The reader may have gone on while the details were loading.
  if (address !== location.hash) return;

  const [focused, chosen] = [document.activeElement?.id, chosenCase(work, details?.works[place])];
  const tabs = student.results.map((own) => {
    const { name } = data.problems[own.problem];
    return make("button", { id: `work-${own.problem}`, "aria-pressed": own === work, click: () => adjust({ work: name, case: null }) }, `${name}: ${markText(own)}`);
  });
  const notes = details && !served ? storedNotes(details) : [];
  fill(byId("detail-title"), fullName(student));
  fill(byId("summary"), totalView(student), notes.filter(({ at }) => !at).map(noteView), tabs.length > 1 && make("nav", { "aria-label": "Problems" }, tabs), workView(student, work, details?.works[place]));
  if (isNew) {
    const files = details ? details.others.length + details.works[place].sources.length : 0;
    const mayChoose = served && !student.desk?.shares && (files > 1 || student.holds.length > 0);
    fill(byId("sources"), details && fileViews(details, place, work.score === null, (source) => mayChoose && startButton(work, source)));
    placeNotes(byId("sources"), notes);
    fill(byId("failures"));
  }
  if (details && (isNew || chosen !== shown.chosen)) drawFailures(work, details.works[place], chosen);
  if (served) [drawRemarks, drawDecisions].forEach((draw) => draw(student));
  Object.assign(shown, { student: student.key, work: version, details, chosen });
  byId("to-source").hidden = !byId("sources").firstChild;
  byId("previous").toggleAttribute("disabled", !neighbour(-1));
  byId("next").toggleAttribute("disabled", !neighbour(1));
  if (!dialog().open) dialog().showModal();
  else if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  if (!dialog().contains(document.activeElement) || document.activeElement?.matches(":disabled")) byId("detail-body").focus();
  if (isNew) for (const id of ["detail-body", "tests", "sources", "marking"]) byId(id).scrollTop = 0;
  if (isNew && innerWidth > 992) byId("sources").querySelector(".blamed")?.scrollIntoView({ block: "center" });
}

/** @type {(step: number) => Student | undefined} The student before or after this one in the grid. */
function neighbour(step) {
  const place = grid.all.findIndex((student) => student.key === setting("student"));
  return place < 0 ? undefined : grid.all[place + step];
}

/** @param {number} step */
export async function moveStudent(step) {
  const student = neighbour(step);
  if (student) await adjust({ student: student.key, case: setting("fails"), with: null });
}

/** @param {number} step */
export async function moveCase(step) {
  const student = chosenStudent();
  const work = student && chosenWork(student);
  const next = work && failedCases(work)[failedCases(work).indexOf(shown.chosen) + step];
  if (work && next !== undefined) await adjust({ case: data.problems[work.problem].cases[next].name });
}
