// The cards above the grid: work that waits for the teacher, the scores, and what is worth a look.

import { visit } from "../common/address.js";
import { briefList, byId, fill, link, make, prose } from "../common/dom.js";
import { counted, rounded } from "../common/words.js";
import { listStudents } from "./cases.js";
import { data, markOf, served } from "./data.js";
import { VERDICTS, badge } from "./verdicts.js";

/** @import { Changes } from "../common/address.js" */
/** @import { Content, Piece } from "../common/dom.js" */
/** @import { Cluster, Hold, Problem } from "./data.js" */

const MOST_NAMES = 8;

/** @type {(main: Content, aside: Content) => HTMLElement} */
const item = (main, aside) => make("li", {}, make("p", {}, main), make("p", { class: "soft" }, aside));

/** @param {Problem | null} problem */
export function drawHeld(problem) {
  // A cause that many share is said once.
  /** @type {Map<string, { hold: Hold, students: number[] }>} */
  const causes = new Map();
  data.students.forEach((student, at) => {
    for (const hold of student.holds) {
      if (problem && hold.problems.length > 0 && !hold.problems.includes(data.problems.indexOf(problem))) continue;
      const sharing = causes.get(JSON.stringify(hold)) ?? { hold, students: [] };
      sharing.students.push(at);
      causes.set(JSON.stringify(hold), sharing);
    }
  });
  const items = [...causes.values()].map(({ hold, students }) => {
    const names = data.problems.length > 1 ? hold.problems.map((at) => data.problems[at].name) : [];
    return item([people(students, { work: names[0] ?? null }), names.length > 0 && ` in ${names.join(", ")}`, prose(`: ${hold.cause}.`)], prose(hold.remedy));
  });
  const waiting = new Set([...causes.values()].flatMap(({ students }) => students));
  const toMark = data.students.filter(({ status }) => status === "to_mark").length;
  const byHand = !served && toMark > 0 && make("p", { id: "to-mark" }, prose(`Still to be marked by hand: ${counted(toMark, "student")}. Give the points in \`casejudge review\`, or in \`adjust.csv\`.`));
  byId("held").hidden = items.length === 0 && !byHand;
  fill(byId("held-title"), "Waiting for you", waiting.size > 0 && make("span", { class: "soft" }, ` · ${counted(waiting.size, "student")} held`));
  fill(byId("held-list"), briefList(items), byHand);
}

/** @param {Problem | null} problem */
export function drawSpread(problem) {
  // Until most are marked by hand, the tests say more about the class.
  const isOfTests = (!problem || data.problems.length === 1) && data.students.filter(({ status }) => status === "to_mark").length * 2 > data.students.length;
  const marks = data.students.map((student) => {
    const { status, tests: score, results } = student;
    return isOfTests ? { status: score === null || status === "missing" ? "" : "final", score, max: results.reduce((sum, { max }) => sum + max, 0) } : markOf(student, problem);
  });
  const final = marks.filter((mark) => mark.status === "final");
  const scores = final.map((mark) => mark.score ?? 0).sort((a, b) => a - b);
  if (scores.length === 0) {
    fill(byId("spread"), make("p", { class: "soft" }, "No work has a mark."));
    return;
  }
  const most = final[0].max || scores[scores.length - 1] || 1;
  /** @type {number[]} */
  const bins = Array(11).fill(0);
  for (const score of scores) bins[Math.max(0, Math.min(10, Math.floor((score / most) * 10 + 1e-9)))]++;
  /** @type {(bin: number) => string} */
  const from = (bin) => rounded((most * bin) / 10);
  const bars = bins.map((count, bin) => {
    const bar = make("i", { style: `height:${(count / Math.max(...bins)) * 5}rem` });
    return make("div", {}, count > 0 && count, bar, bin % 2 ? "\u00a0" : from(bin));
  });
  const mean = scores.reduce((a, b) => a + b, 0) / scores.length;
  const median = (scores[(scores.length - 1) >> 1] + scores[scores.length >> 1]) / 2;
  const others = marks.length > scores.length ? ` Not counted: ${marks.length - scores.length} missing or without a mark.` : "";
  fill(byId("spread"),
    make("div", { class: "bars", role: "img", "aria-label": bins.map((count, bin) => `${count} from ${from(bin)}`).join(", ") }, bars),
    make("p", { class: "soft" }, `${isOfTests ? "Tests only. " : ""}Mean ${mean.toFixed(1)}, median ${median.toFixed(1)}, out of ${rounded(most)}.${others}`));
}

/** @type {(places: number[], opens: Changes) => Piece[]} The first few students, each as a link. */
function people(places, opens) {
  const links = places.slice(0, MOST_NAMES).flatMap((place, at) => {
    const student = data.students[place];
    return [at > 0 && ", ", link(student.name ?? student.label, () => visit({ student: student.key, ...opens }))];
  });
  return [...links, places.length > MOST_NAMES && ` and ${places.length - MOST_NAMES} more`];
}

/** @type {(problem: Problem, cluster: Cluster, at: number) => HTMLElement} */
function clusterItem(problem, cluster, at) {
  const extent = cluster.failedCases > 0 ? ` · ${counted(cluster.failedCases, "case")}, the smallest ${cluster.smallestCase}` : "";
  const words = [cluster.cause, ...cluster.hints].filter(Boolean).join(" ") || VERDICTS[cluster.verdict].sentence;
  return item([badge(cluster.verdict), ` ${cluster.students.length} fail alike`, data.problems.length > 1 && ` in ${problem.name}`, ". ", prose(words)], [
    people(cluster.students, { work: problem.name, case: cluster.smallestCase }), `${extent} · `,
    link(`List all ${cluster.students.length}`, () => listStudents({ problem: problem.name, group: at + 1 })),
    markTogether(cluster.students[0], { work: problem.name, with: `alike:${problem.name}` })]);
}

/** @type {(first: number, opens: Changes) => Piece[]} */
const markTogether = (first, opens) => (served ? [" · ", link("Mark together", () => visit({ student: data.students[first].key, ...opens }))] : []);

/** @type {(problem: Problem) => HTMLElement[]} */
function problemItems(problem) {
  const suspects = problem.suspects.map((suspect) => item(
    `Check the expected output of ${suspect.case}${data.problems.length > 1 ? ` in ${problem.name}` : ""}: ${suspect.agreeing.length} of ${suspect.otherwiseRight} otherwise right submissions agree on another answer.`,
    people(suspect.agreeing, { work: problem.name, case: suspect.case })));
  return [...suspects, ...problem.clusters.map((cluster, at) => clusterItem(problem, cluster, at))];
}

/** @param {Problem | null} problem */
export function drawAttention(problem) {
  /** @type {(effect: string, kind: string, label: string) => HTMLElement[]} */
  const told = (effect, kind, label) => data.diagnostics.filter((one) => one.effect === effect).map(({ text }) => item([make("span", { class: `badge ${kind}` }, label), " ", prose(text)], []));
  const twins = data.twins.map((group) => item(`${group.length} have the same code.`, [people(group.map(([at]) => at), {}), markTogether(group[0][0], { with: "same" })]));
  const items = [...told("withholds", "HELD", "Withholds marks"), ...(problem ? [problem] : data.problems).flatMap(problemItems), ...twins, ...told("note", "SKIP", "Note")];
  fill(byId("attention"), items.length > 0 ? briefList(items) : make("p", { class: "soft" }, "No warnings, and no two students fail alike."));
}
