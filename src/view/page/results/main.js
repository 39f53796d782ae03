// The results page as a whole.

import { adjust, dialog, followAddress, redraw, setting, visit } from "../common/address.js";
import { byId, fill, link, make, onPaper } from "../common/dom.js";
import { counted, duration } from "../common/words.js";
import { drawAttention, drawHeld, drawSpread } from "./cards.js";
import { drawCases } from "./cases.js";
import { data, served } from "./data.js";
import { listenToDecisions } from "./decisions.js";
import { drawDesk, openDesk, redo, undo } from "./desk.js";
import { drawGrid, focusStudent, listenToGrid } from "./grid.js";
import { chosenGroup, finishStudent, groupsOf, openUnmarked, toggleRemark } from "./marking.js";
import { paper } from "./paper.js";
import { listenToRemarks, offeredRemarks, startWriting } from "./remarks.js";
import { chosenProblem, chosenStudent } from "./selection.js";
import { loadDetails, queued } from "./server.js";
import { movePick, pickByMouse, pickedPlace, showSource, unpick } from "./source.js";
import { drawStudent, moveCase, moveStudent } from "./student.js";
import { VERDICTS } from "./verdicts.js";

/** @import { Problem } from "./data.js" */

/** @param {Problem | null} problem */
function drawHeader(problem) {
  document.title = `Results: ${problem ? problem.title || problem.name : counted(data.problems.length, "problem")}`;
  fill(byId("title"), document.title);
  const facts = problem ? [counted(problem.cases.length, "case"), `time limit ${duration(problem.limitMs)}`] : [];
  fill(byId("facts"),
    [counted(data.students.length, "student"), ...facts, `sandbox ${data.sandbox}`].join(" · "),
    data.similar && [" · ", make("a", { href: data.similar }, "Which programs are alike")]);
  fill(byId("tabs"), data.problems.length > 1 && [null, ...data.problems].map((own, at) => {
    const click = () => {
      visit({ problem: own?.name ?? null, fails: null, group: null, row: null, column: null, caserow: null });
      byId(`tab-${at}`).focus();
    };
    return make("button", { id: `tab-${at}`, "aria-pressed": own === problem, click }, own?.name ?? "All problems");
  }));
}

/** @type {Map<string, string | undefined>} */
const drawnFor = new Map();

/**
 * Whether the marks or any of these settings have changed since a part was drawn. What is not drawn
 * again keeps its focus.
 * @param {string} part
 * @param {string[]} keys
 * @returns {boolean}
 */
function isStale(part, keys) {
  const [before, now] = [drawnFor.get(part), JSON.stringify([data.changes, innerWidth, keys.map(setting)])];
  drawnFor.set(part, now);
  return before !== now;
}

function drawClass() {
  const problem = chosenProblem();
  const isUnknown = setting("student") !== null && !chosenStudent();
  fill(byId("gaps"), data.gaps.map((gap) => make("p", { class: "notice" }, gap)),
    isUnknown && make("p", { class: "notice" }, `These results have no student “${setting("student")}”. `, link("Search for that name", () => adjust({ search: setting("student"), student: null }))));
  if (isStale("cards", ["problem"])) [drawHeader, drawHeld, drawSpread, drawAttention].forEach((draw) => draw(problem));
  if (isStale("grid", ["problem", "search", "sort", "row", "column", "fails", "group"])) drawGrid();
  byId("case-card").hidden = byId("legend").hidden = !problem;
  if (isStale("cases", ["problem", "cases", "caserow"]) && problem) drawCases(problem);
}

async function drawPage() {
  const [last, student] = [drawnFor.get("student"), chosenStudent()];
  drawnFor.set("student", student?.key);
  // While students are being marked, their order stays as it is.
  if (!student || !dialog().open) drawClass();
  await drawStudent();
  if (last && !student) focusStudent(last);
  if (served) drawDesk();
}

function nextGroup() {
  const student = chosenStudent();
  const ids = student ? groupsOf(student).map(({ id }) => id) : [];
  return student && adjust({ with: ids[ids.indexOf(chosenGroup(student).id) + 1] ?? null });
}

/** @type {(key: string, isShifted: boolean) => (() => unknown) | false | undefined} */
function actionOf(key, isShifted) {
  const remark = () => offeredRemarks()[((Number(key) + 9) % 10) + (isShifted ? 10 : 0)];
  const anywhere = served && { u: openUnmarked, z: undo, y: redo }[key];
  const reading = { s: showSource, p: () => moveStudent(-1), n: () => moveStudent(1), ArrowLeft: () => moveCase(-1), ArrowRight: () => moveCase(1) }[key];
  const marking = served && (/^\d$/.test(key) ? () => remark() && toggleRemark(remark())
    : { d: finishStudent, g: nextGroup, ArrowUp: () => movePick(-1, isShifted), ArrowDown: () => movePick(1, isShifted) }[key]);
  return anywhere || (Boolean(chosenStudent()) && (reading || marking));
}

/** @param {KeyboardEvent} event */
function pressKey(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  const isTyping = target.matches("input:not([type=checkbox]), textarea, #who *, #write select") || (target.matches("select") && event.key.length > 1);
  if (event.key === "Escape" && dialog().contains(target) && (isTyping || pickedPlace())) {
    // It leaves the field or the lines first, and only then the student.
    event.preventDefault();
    if (!isTyping) unpick();
    byId("detail-body").focus();
  }
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  // The other sign on a digit's key stands for the second ten remarks, on any keyboard.
  const digit = /^Digit(\d)$/.exec(event.code)?.[1];
  const [key, isShifted] = /^\d$/.test(event.key) ? [event.key, false] : digit ? [digit, true] : [event.key, event.shiftKey];
  const [action, writes] = [actionOf(key, isShifted), served && event.key === "r" && dialog().open];
  if (action || writes) event.preventDefault();
  // A key that is held down must not mark a row of students unread.
  if (action && !(event.repeat && /^[\dd]$/.test(key))) queued(action);
  if (writes) startWriting(null);
}

fill(byId("legend"), Object.entries(VERDICTS).map(([code, { sign, meaning }]) => {
  return make("span", {}, make("b", { class: `badge ${code}` }, `${sign} ${code}`.trim()), ` ${meaning}`);
}));
listenToGrid();
addEventListener("keydown", pressKey);
addEventListener("resize", () => dialog().open || redraw());
for (const button of document.querySelectorAll("[data-key]")) {
  button.addEventListener("click", () => queued(actionOf(button.getAttribute("data-key") ?? "", false) || (() => {})));
}
if (served) {
  [listenToRemarks, listenToDecisions, openDesk].forEach((start) => start());
  byId("sources").addEventListener("mouseup", pickByMouse);
}
onPaper(paper);
followAddress(["student", "work", "case", "with"], drawPage);
// The printer cannot wait for the files beside the page, so they are read in idle time.
if (!served) {
  setTimeout(async () => {
    for (const [at, student] of data.students.entries()) if (!document.getElementById(`part-${at}`)) await loadDetails(student);
  }, 300);
}
