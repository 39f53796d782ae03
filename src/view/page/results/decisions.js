// What the teacher decides about one student besides remarks, and the questions that hold them.

import { adjust } from "../common/address.js";
import { byId, field, fill, link, make, prose } from "../common/dom.js";
import { signed, typedNumber } from "../common/words.js";
import { data, fullName } from "./data.js";
import { usesOf } from "./marking.js";
import { chosenStudent } from "./selection.js";
import { queued, takeStep } from "./server.js";

/** @import { Source } from "../common/code.js" */
/** @import { Content } from "../common/dom.js" */
/** @import { Marking, Question, Student, Work } from "./data.js" */

/** The columns of adjust.csv: each one's label, its kind, and an example. */
const CELLS = Object.entries({
  comment: ["Comment", "lines", "The student reads it"],
  due: ["Extension to", "text", "2027-03-01 23:59"],
  waive_late: ["Waive lateness", "checkbox"],
  reason: ["Reason", "text", "For staff only"],
  extra: ["Extra points", "number", "2, or -2"],
  override: ["Override", "number", "The final mark"],
  excused: ["Excused", "checkbox"],
  submitted: ["Handed in at", "text", "2027-03-01 23:59"],
  team: ["Team", "text"],
  entry: ["File to start", "text"],
});

/** Whose cells the form shows, and what was put into each field. What was typed since is left alone. */
const deciding = { student: /** @type {Student | undefined} */ (undefined), shown: /** @type {Record<string, string>} */ ({}) };

/** @type {(student: Student) => void} */
function drawCells(student) {
  const filled = CELLS.filter(([column, [, kind]]) => {
    const [input, won] = [field(`cell-${column}`), student.desk?.sheetCells ?? {}];
    const value = String(won[column] ?? student.desk?.cells[column] ?? "");
    if (student !== deciding.student || value !== deciding.shown[column]) Object.assign(input, kind === "checkbox" ? { checked: value } : { value });
    deciding.shown[column] = value;
    input.disabled = (["override", "excused"].includes(column) ? ["override", "excused"] : [column]).some((own) => own in won);
    byId(`won-${column}`).hidden = !input.disabled;
    return value;
  });
  if (student !== deciding.student && student.holds.length > 0) byId("decisions").setAttribute("open", "");
  deciding.student = student;
  fill(byId("decided"), filled.length > 0 ? `Decided: ${filled.map(([, [label]]) => label.toLowerCase()).join(", ")}` : "Comment, extension, override");
}

/** Saves every field that differs, so that those which only make sense together can be. */
function saveCells() {
  const { student } = deciding;
  const typed = CELLS.flatMap(([column, [label, kind]]) => {
    const input = field(`cell-${column}`);
    const text = kind === "checkbox" ? String(input.checked || "") : input.value.trim();
    return input.disabled || text === deciding.shown[column] ? [] : [{ column, label, kind, text }];
  });
  if (!student || typed.length === 0) return;
  queued(() => takeStep(`${typed.map(({ label }) => label).join(", ")}: ${fullName(student)}`, typed.map(({ column, kind, text }) => (
    { student: student.key, cell: column, value: kind === "number" ? typedNumber(text) : text ? kind === "checkbox" || text : null }))));
}

/** @type {(question: Question, value: any) => string} */
function answerText({ topic }, value) {
  /** @type {(remark: { text: string, points: number }) => string} */
  const told = ({ text, points }) => `“${text}” ${signed(points)}`.trim();
  if (value === null) return topic.remark ? "deleted" : "nothing";
  if (topic.remark) return told(value);
  if (topic.cell) return value === true ? "yes" : String(value);
  const given = data.remarks.filter(({ id }) => /** @type {Marking} */ (value).remarks.some((use) => use.remark === id));
  return `${given.map(told).join(", ") || "no remarks"}${value.done ? "" : " (not done)"}`;
}

/** @type {(student: Student, question: Question) => HTMLElement} */
function questionView(student, question) {
  const { topic, isStale, answers } = question;
  const name = topic.remark ? "a remark" : topic.cell || topic.part || "the remarks";
  /** @type {(label: string, value: unknown) => HTMLElement} */
  const choice = (label, value) => link(label, () => queued(() => takeStep(`Settled ${name}: ${fullName(student)}`, [{ ...topic, student: topic.remark ? undefined : student.key, value }])));
  const uses = answers.flatMap(([, value]) => value?.remarks ?? []);
  const both = { remarks: [...new Map(uses.map((use) => [JSON.stringify(use), use])).values()], done: false };
  return make("div", { class: "notice" },
    make("p", {}, isStale ? `The hand-in has changed since ${name} was decided.` : `The markers disagree on ${name}.`),
    answers.map(([marker, value]) => make("p", {}, make("b", {}, `${marker}: `), prose(answerText(question, value)), " ", choice(isStale ? "Keep" : "Take this", value))),
    isStale ? choice("Start afresh", null) : "part" in topic && choice("Start from both", both));
}

/** @param {Student} student */
export function drawDecisions(student) {
  const ofRemarks = data.remarks.flatMap((remark) => (remark.question && usesOf(student, remark).length > 0 ? [remark.question] : []));
  const owner = student.desk?.shares;
  fill(byId("questions"),
    owner && make("p", {}, "The team's work is marked once, ", link(`under ${owner}`, () => adjust({ student: owner })), "."),
    [...(student.desk?.questions ?? []), ...ofRemarks].map((question) => questionView(student, question)));
  drawCells(student);
}

/** @type {(work: Work, source: Source) => Content} */
export const startButton = (work, source) => link(`Start this file${data.problems.length > 1 ? ` for ${data.problems[work.problem].name}` : ""}`, () => queued(async () => {
  const [student, { name }] = [chosenStudent(), data.problems[work.problem]];
  if (!student) return;
  if (student.desk?.sheetCells.entry) throw new Error("`adjust.csv` names the file to start, and wins");
  const others = String(student.desk?.cells.entry ?? "").split(/\s*;\s*/).filter((own) => own && !own.startsWith(`${name} =`));
  const value = data.problems.length > 1 ? [...others, `${name} = ${source.name}`].join("; ") : source.name;
  await takeStep(`Start ${source.title}: ${fullName(student)}`, [{ student: student.key, cell: "entry", value }]);
}));

export function listenToDecisions() {
  fill(byId("decide"), CELLS.map(([column, [label, kind, example]]) => make("label", {}, label,
    make(kind === "lines" ? "textarea" : "input", { id: `cell-${column}`, type: kind === "checkbox" ? kind : "text", placeholder: example ?? null, change: saveCells }),
    make("small", { id: `won-${column}`, class: "soft" }, "adjust.csv decides this"))));
}
