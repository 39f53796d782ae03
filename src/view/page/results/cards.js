// The cards above the grid: work that waits for the teacher, the scores, and what is worth a look.

import { visit } from "../common/address.js";
import { byId, fill, link, make } from "../common/dom.js";
import { counted, rounded } from "../common/words.js";
import { listStudents } from "./cases.js";
import { data, markOf } from "./data.js";
import { VERDICTS, badge } from "./verdicts.js";

/** @import { Changes } from "../common/address.js" */
/** @import { Piece } from "../common/dom.js" */
/** @import { Cluster, Hold, Problem } from "./data.js" */

const MOST_ITEMS = 200;
const MOST_NAMES = 8;

/**
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item, at: number) => HTMLElement} draw
 * @param {string} rest Where those beyond the bound are found.
 * @returns {HTMLElement[]}
 */
function bounded(items, draw, rest) {
  const more = items.length > MOST_ITEMS ? [make("li", {}, `And ${items.length - MOST_ITEMS} more, in ${rest}.`)] : [];
  return [...items.slice(0, MOST_ITEMS).map(draw), ...more];
}

/** @param {Problem | null} problem */
export function drawHeld(problem) {
  // A cause that many share, such as an empty manual part, is said once.
  /** @type {Map<string, { hold: Hold, students: number[] }>} */
  const causes = new Map();
  data.students.forEach((student, at) => {
    for (const hold of student.holds) {
      if (problem && hold.problem !== null && data.problems[hold.problem] !== problem) continue;
      const sharing = causes.get(JSON.stringify(hold)) ?? { hold, students: [] };
      sharing.students.push(at);
      causes.set(JSON.stringify(hold), sharing);
    }
  });
  const items = bounded([...causes.values()], ({ hold, students }) => {
    const work = hold.problem !== null && data.problems.length > 1 ? data.problems[hold.problem].name : null;
    return make("li", {}, people(students, { work }), work && ` in ${work}`, `: ${hold.cause}. `, make("b", {}, hold.remedy));
  }, "the grid below");
  const waiting = new Set([...causes.values()].flatMap(({ students }) => students));
  byId("held").hidden = items.length === 0;
  fill(byId("held-title"), `Waiting for you: ${counted(waiting.size, "student")} without a mark`);
  fill(byId("held-list"), items);
}

/** @param {Problem | null} problem */
export function drawSpread(problem) {
  const marks = data.students.map((student) => markOf(student, problem));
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
    const bar = make("i", { style: `height:${(count / Math.max(...bins)) * 7}rem` });
    return make("div", {}, count > 0 && count, bar, from(bin));
  });
  const mean = scores.reduce((a, b) => a + b, 0) / scores.length;
  const median = (scores[(scores.length - 1) >> 1] + scores[scores.length >> 1]) / 2;
  const others = marks.length > scores.length ? ` Not counted: ${marks.length - scores.length} missing or without a mark.` : "";
  fill(byId("spread"),
    make("div", { class: "bars", role: "img", "aria-label": bins.map((count, bin) => `${count} from ${from(bin)}`).join(", ") }, bars),
    make("p", { class: "soft" }, `${scores.length} marked; mean ${rounded(mean)}, median ${rounded(median)}, out of ${rounded(most)}.${others}`));
}

/**
 * The first few students, each as a link.
 * @param {number[]} places
 * @param {Changes} opens
 * @returns {Piece[]}
 */
function people(places, opens) {
  const links = places.slice(0, MOST_NAMES).flatMap((place, at) => {
    const student = data.students[place];
    return [at > 0 && ", ", link(student.name ?? student.label, () => visit({ student: student.key, ...opens }))];
  });
  return [...links, places.length > MOST_NAMES && ` and ${places.length - MOST_NAMES} more`];
}

/**
 * @param {Problem} problem
 * @param {Cluster} cluster
 * @param {number} at
 * @returns {HTMLElement}
 */
function clusterItem(problem, cluster, at) {
  const extent = cluster.failedCases > 0 ? ` They fail ${counted(cluster.failedCases, "case")}, the smallest ${cluster.smallestCase}.` : "";
  return make("li", {},
    badge(cluster.verdict), ` ${cluster.students.length} fail alike`, data.problems.length > 1 && ` in ${problem.name}`, ". ",
    make("b", {}, [cluster.cause ?? VERDICTS[cluster.verdict].sentence, ...cluster.hints].join(" ")), `${extent} `,
    people(cluster.students, { work: problem.name, case: cluster.smallestCase }), ". ",
    link(`List all ${cluster.students.length}`, () => listStudents({ problem: problem.name, group: at + 1 })));
}

/**
 * @param {Problem} problem
 * @returns {HTMLElement[]}
 */
function problemItems(problem) {
  const suspects = bounded(problem.suspects, (suspect) => make("li", {},
    make("b", {}, `Check the expected output of ${suspect.case}`, data.problems.length > 1 && ` in ${problem.name}`, ": "),
    `${suspect.agreeing.length} of ${suspect.otherwiseRight} otherwise right submissions agree on another answer: `,
    people(suspect.agreeing, { work: problem.name, case: suspect.case })), "report.json");
  return [...suspects, ...bounded(problem.clusters, (cluster, at) => clusterItem(problem, cluster, at), "report.json")];
}

/** @param {Problem | null} problem */
export function drawAttention(problem) {
  const items = [
    ...(problem ? [problem] : data.problems).flatMap(problemItems),
    ...bounded(data.warnings, (warning) => make("li", {}, warning), "report.json"),
  ];
  const nothing = make("p", { class: "soft" }, "No warnings, and no two students fail alike.");
  fill(byId("attention"), items.length > 0 ? make("ul", {}, items) : nothing);
}
