// The remarks beside a student's source, and the form that writes or changes one.

import { adjust, setting } from "../common/address.js";
import { byId, field, fill, link, make, prose } from "../common/dom.js";
import { counted, rounded, signed, typedNumber } from "../common/words.js";
import { data } from "./data.js";
import { chosenGroup, chosenParts, groupsOf, hasOwnWork, markParts, markingOf, pointsOf, toggleRemark, usesOf } from "./marking.js";
import { chosenStudent } from "./selection.js";
import { queued, takeStep } from "./server.js";
import { placeNotes } from "./source.js";

/** @import { Content } from "../common/dom.js" */
/** @import { Remark, Ruling, Student } from "./data.js" */

const writing = { changed: /** @type {Remark | null} */ (null) };

/** @returns {Remark[]} In the order of their digits, which a new remark does not move. */
export function offeredRemarks() {
  return data.remarks.filter(({ part }) => chosenParts().includes(part));
}

/** @type {(text: string, part: string, points: number) => Remark} */
const newRemark = (text, part, points) => ({ id: crypto.randomUUID().slice(0, 13), text, part, points });

/** @type {(remark: Remark) => Ruling} */
const asRuling = ({ id, part, text, points }) => ({ remark: id, value: { part, text, points } });

/** @type {(student: Student, remark: Remark) => HTMLElement} */
function remarkItem(student, remark) {
  const [uses, digit] = [usesOf(student, remark), offeredRemarks().indexOf(remark) + 1];
  const places = uses.flatMap(({ at }) => (at ? [at[1]] : []));
  return make("li", {},
    make("button", { id: `remark-${remark.id}`, class: "remark", "aria-pressed": uses.length > 0, click: () => queued(() => toggleRemark(remark)) },
      digit <= 20 && make("kbd", {}, digit > 10 && "⇧", digit % 10),
      make("span", {}, prose(remark.text), places.length > 0 && make("small", {}, ` at line ${places.join(", ")}`)),
      make("b", {}, signed(remark.points))),
    make("button", { class: "link", title: "Change it for everyone", "aria-label": "Change", click: () => startWriting(remark) }, "✎"));
}

/** @type {(student: Student, part: string) => Content} */
function partView(student, part) {
  const [{ remarks, done }, isInSheet] = [markingOf(student, part), part in (student.desk?.sheetParts ?? {})];
  const change = () => queued(() => markParts(done ? "Not done" : "Done", [part], (own) => ({ ...own, done: !done })));
  const clear = () => queued(() => markParts(`Cleared ${part}`, [part], () => ({ remarks: [], done: false }), [], true));
  return [
    make("h3", {}, part || "Remarks", part && [
      make("span", { class: "points" }, `${rounded(pointsOf(student, part))} of ${data.parts[part]}`),
      make("label", {}, make("input", { id: `done-${part}`, type: "checkbox", checked: done ? "" : null, change }), " done")]),
    !part && make("p", { class: "soft" }, prose("For remarks with points, set `manual = { style = 10 }` under `[grading]`, and grade again.")),
    isInSheet && make("p", { class: "notice" }, prose("`adjust.csv` gives these points, and wins over the remarks.")),
    make("ul", {}, offeredRemarks().filter((remark) => remark.part === part).map((remark) => remarkItem(student, remark))),
    student.holds.length > 0 && remarks.length > 0 && link("Clear this part", clear),
  ];
}

/** @type {(key: string, chosen: string, choices: { id: string, title: string }[]) => Content} */
const switches = (key, chosen, choices) => choices.length > 1 && make("nav", {}, choices.map(({ id, title }) => (
  make("button", { id: `${key}-${id}`, "aria-pressed": id === chosen, click: () => queued(() => adjust({ [key]: id })) }, title))));

/** @param {Student} student */
export function drawRemarks(student) {
  const [group, parts] = [chosenGroup(student), Object.keys(data.parts)];
  const others = group.members.filter((member) => member !== student).map((member) => member.name ?? member.label);
  byId("rubric").hidden = !hasOwnWork(student);
  fill(byId("parts"),
    parts.length > 1 && switches("part", setting("part") ?? "", ["", ...parts].map((id) => ({ id, title: id || "All parts" }))),
    switches("with", group.id, groupsOf(student)),
    others.length > 0 && make("p", { class: "notice" }, `A remark or Done also marks ${others.slice(0, 12).join(", ")}${others.length > 12 ? " and more" : ""}.`),
    ...chosenParts().map((part) => partView(student, part)));
  fill(byId("done"), parts.length === 0 ? "Next unmarked " : `Done${others.length > 0 ? ` for all ${others.length + 1}` : ""}, next unmarked `, make("kbd", {}, "d"));
  if (field("write-part").textContent !== chosenParts().join("")) fill(field("write-part"), chosenParts().map((part) => make("option", { value: part }, part)));
  drawForm();
  placeNotes(byId("sources"), data.remarks.flatMap((remark) => usesOf(student, remark).map((use, at) => {
    const click = () => queued(() => markParts(`Took back “${remark.text}”`, [remark.part], ({ remarks, done }) => ({ remarks: remarks.filter((own) => own !== use), done }), [], true));
    return { text: remark.text, points: at === 0 ? remark.points : null, at: use.at ?? null, control: make("button", { class: "link", "aria-label": "Take back", click }, "✕") };
  })));
}

function drawForm() {
  const { changed } = writing;
  byId("write-part").hidden = Boolean(changed) || chosenParts().length < 2;
  byId("write-points").hidden = chosenParts()[0] === "";
  byId("write-delete").hidden = byId("write-cancel").hidden = !changed;
  fill(byId("write-save"), changed ? `Change for ${counted(data.students.filter((student) => usesOf(student, changed).length > 0).length, "student")}` : "Add");
}

/** @param {Remark | null} changed */
export function startWriting(changed) {
  if (changed || writing.changed) [field("write-text").value, field("write-off").value] = [changed?.text ?? "", changed ? String(-changed.points) : ""];
  writing.changed = changed;
  drawForm();
  byId("write-text").focus();
}

/** @param {(text: string, points: number) => Promise<void>} save The form is emptied at once, and filled again if that fails. */
function submitRemark(save) {
  const [text, off, { changed }] = [field("write-text").value, field("write-off").value, writing];
  field("write-text").value = field("write-off").value = "";
  writing.changed = null;
  drawForm();
  byId("detail-body").focus();
  queued(async () => {
    try {
      await save(text.trim(), 0 - Math.abs(typedNumber(off) ?? 0));
    } catch (error) {
      startWriting(changed);
      [field("write-text").value, field("write-off").value] = [text, off];
      throw error;
    }
  });
}

/** @param {File[]} files Markers' files. A remark of a part that this assignment lacks goes to the first one. */
async function takeOver(files) {
  /** @type {Map<string, Remark | null>} */
  const latest = new Map();
  for (const file of files) {
    const lines = (await file.text()).trim().split("\n");
    if (!lines[0].includes("casejudge_review")) throw new Error(`${file.name} is no marker's file`);
    for (const { remark, value } of lines.flatMap((line) => JSON.parse(line).rulings ?? [])) if (remark) latest.set(remark, value);
  }
  const added = [...latest.values()].flatMap((old) => (old && !data.remarks.some(({ text }) => text === old.text) ? [old] : []))
    .map(({ text, part, points }) => newRemark(text, part in data.parts ? part : chosenParts()[0], chosenParts()[0] ? points : 0));
  await takeStep(`Took over ${counted(added.length, "remark")}`, added.map(asRuling));
}

export function listenToRemarks() {
  const form = /** @type {HTMLFormElement} */ (byId("write"));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const [{ changed }, part] = [writing, field("write-part").value];
    submitRemark((text, points) => {
      if (!text) throw new Error("a remark needs some words");
      if (changed) return takeStep(`Changed “${changed.text}”`, [asRuling({ ...changed, text, points })]);
      const same = data.remarks.find((own) => own.text === text && own.part === part && own.points === points);
      const remark = same ?? newRemark(text, part, points);
      return chosenStudent() ? toggleRemark(remark, same ? [] : [asRuling(remark)]) : Promise.reject(new Error("no student is open"));
    });
  });
  // Enter goes from the words to the points and the part, so that none is passed over.
  form.addEventListener("keydown", (event) => {
    const fields = ["write-text", "write-off", "write-part"].map(field).filter((own) => own.offsetParent);
    const at = fields.findIndex((own) => own === event.target);
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || at < 0) return;
    event.preventDefault();
    if (fields[at + 1]) fields[at + 1].focus();
    else form.requestSubmit();
  });
  byId("write-cancel").addEventListener("click", () => startWriting(null));
  byId("write-delete").addEventListener("click", () => {
    const { changed } = writing;
    if (changed) submitRemark(() => takeStep(`Deleted “${changed.text}”`, [{ remark: changed.id, value: null }]));
  });
  field("take-over").addEventListener("change", () => {
    const files = [...(field("take-over").files ?? [])];
    field("take-over").value = "";
    queued(() => takeOver(files));
  });
}
