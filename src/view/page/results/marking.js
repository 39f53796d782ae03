// Marking by hand: who is being marked, and the steps that give them remarks and points.

import { adjust, setting, visit } from "../common/address.js";
import { counted } from "../common/words.js";
import { data, fullName } from "./data.js";
import { grid } from "./grid.js";
import { chosenStudent } from "./selection.js";
import { takeStep, talk } from "./server.js";
import { pickedPlace, unpick } from "./source.js";

/** @import { Applied, Marking, Place, Remark, Ruling, Student } from "./data.js" */
/** @typedef {{ id: string, title: string, members: Student[], files?: string[][] }} Group */

/** @returns {string[]} The parts that this marker has taken on. With no manual part, remarks belong to "". */
export function chosenParts() {
  const all = Object.keys(data.parts);
  const chosen = all.filter((part) => part === setting("part"));
  return chosen.length > 0 ? chosen : all.length > 0 ? all : [""];
}

/** @type {(student: Student) => boolean} A team's work is marked once, and no work not at all. */
export const hasOwnWork = (student) => !student.desk?.shares && student.results.some(({ status }) => status !== "missing");

/** @type {(student: Student) => boolean} */
export const isUnmarked = (student) => student.holds.length > 0 || chosenParts().some((part) => student.unmarked.includes(part));

/** @type {(student: Student, part: string) => Marking} */
export const markingOf = (student, part) => student.desk?.parts[part] ?? { remarks: [], done: false };

/** @type {(student: Student, remark: Remark) => Applied[]} */
export const usesOf = (student, { id, part }) => markingOf(student, part).remarks.filter((use) => use.remark === id);

/** @type {(student: Student, part: string) => boolean} */
const isInQuestion = (student, part) => Boolean(student.desk?.questions.some(({ topic }) => topic.part === part));

/** @type {(student: Student, part: string) => number} What a part comes to, done or not. */
export function pointsOf(student, part) {
  const given = data.remarks.filter((remark) => remark.part === part && usesOf(student, remark).length > 0);
  const sum = given.reduce((total, { points }) => total + points, data.parts[part]);
  return student.desk?.sheetParts[part] ?? Math.max(0, Math.min(data.parts[part], sum));
}

/** @type {(student: Student) => Group[]} The student alone, and each group that they are in. */
export function groupsOf(student) {
  const at = data.students.indexOf(student);
  const twins = data.twins.filter((group) => group.some(([place]) => place === at)).map((group) => (
    { id: "same", title: `${group.length} with the same code`, members: group.map(([place]) => data.students[place]), files: group.map(([, names]) => names) }));
  const alike = data.problems.flatMap(({ name, clusters }) => clusters.filter(({ students }) => students.includes(at)).map(({ students }) => (
    { id: `alike:${name}`, title: `${students.length} who fail ${data.problems.length > 1 ? `${name} ` : ""}alike`, members: students.map((place) => data.students[place]) })));
  return [{ id: "", title: "This student", members: [student] }, ...twins, ...alike];
}

/** @type {(student: Student) => Group} */
export const chosenGroup = (student) => groupsOf(student).find(({ id }) => id === setting("with")) ?? groupsOf(student)[0];

/**
 * Changes some parts of everyone in the group, as one step. An open question is never settled in passing.
 * @type {(words: string, parts: string[], edit: (marking: Marking, member: Student) => Marking, first?: Ruling[], alone?: boolean) => Promise<void>}
 */
export async function markParts(words, parts, edit, first = [], alone = false) {
  const student = chosenStudent();
  if (!student || !hasOwnWork(student)) return;
  if (parts.some((part) => isInQuestion(student, part))) throw new Error("first answer the question about this student");
  const group = alone ? [student] : chosenGroup(student).members;
  const members = group.filter((member) => !parts.some((part) => isInQuestion(member, part)));
  /** @type {(use: Applied) => string} In one order, so that two markers who agree are seen to. */
  const key = ({ at, remark }) => `${at?.[0] ?? ""} ${String(at?.[1] ?? 0).padStart(9)} ${at?.[2]} ${remark}`;
  const rulings = members.flatMap((member) => parts.map((part) => {
    const { remarks, done } = edit(markingOf(member, part), member);
    return { student: member.key, part, value: { remarks: [...remarks].sort((a, b) => (key(a) < key(b) ? -1 : 1)), done } };
  }));
  const skipped = group.length > members.length ? `, but not ${group.length - members.length} with an open question` : "";
  await takeStep(`${words}: ${members.length > 1 ? counted(members.length, "student") : fullName(student)}${skipped}`, [...first, ...rulings]);
}

/**
 * Gives a remark, at the picked lines if there are any, or takes it back.
 * @type {(remark: Remark, written?: Ruling[]) => Promise<void>}
 */
export async function toggleRemark(remark, written) {
  const [student, at] = [chosenStudent(), pickedPlace()];
  if (!student) return;
  const { members, files } = chosenGroup(student);
  /** @type {(member: Student) => Place | null} Lines mean the same only in the same code. */
  const placeFor = (member) => {
    if (!at || member === student) return at;
    const name = files?.[members.indexOf(member)][files[members.indexOf(student)].indexOf(at[0])];
    return name ? [name, at[1], at[2]] : null;
  };
  const isGiven = !written && usesOf(student, remark).some((use) => !at || String(use.at) === String(at));
  await markParts(`${isGiven ? "Took back" : "Gave"} “${remark.text}”`, [remark.part], ({ remarks, done }, member) => {
    const place = placeFor(member);
    if (!isGiven && !place && usesOf(member, remark).length > 0) return { remarks, done };
    const rest = remarks.filter((use) => use.remark !== remark.id || (at && use.at && String(use.at) !== String(place)));
    return { remarks: isGiven ? rest : [...rest, { remark: remark.id, ...(place && { at: place }) }], done };
  }, written);
  unpick();
}

/** Among those that the grid lists, from the open student on and round again. */
export async function openUnmarked() {
  const at = grid.all.findIndex(({ key }) => key === setting("student"));
  const next = [...grid.all.slice(at + 1), ...grid.all.slice(0, Math.max(at, 0))].find((own) => isUnmarked(own) && (hasOwnWork(own) || own.holds.length > 0));
  if (next) await (chosenStudent() ? adjust : visit)({ student: next.key, case: null, with: null, work: null });
  else if (!data.students.some(isUnmarked)) talk.said = "Everyone is marked";
  else talk.said = "Nobody else in this list is unmarked";
}

export async function finishStudent() {
  if (chosenParts()[0] !== "") await markParts("Done", chosenParts(), ({ remarks }) => ({ remarks, done: true }));
  await openUnmarked();
}
