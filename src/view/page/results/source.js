// A student's files, with the blamed line, the remarks at their lines, and the lines that are picked.

import { numberedLines } from "../common/code.js";
import { byId, make, prose } from "../common/dom.js";
import { signed } from "../common/words.js";

/** @import { Source } from "../common/code.js" */
/** @import { Content } from "../common/dom.js" */
/** @import { Cause, Details, Place } from "./data.js" */
/** @typedef {{ text: string, points: number | null, at: Place | null, control?: HTMLElement }} Note */

/** The line where the pick began, and the one that moves. */
const picking = { from: /** @type {HTMLElement | null} */ (null), to: /** @type {HTMLElement | null} */ (null) };

/** @type {(root: Element, selector: string) => HTMLElement[]} */
const within = (root, selector) => /** @type {HTMLElement[]} */ ([...root.querySelectorAll(selector)]);

/** @type {(line: Element | null) => HTMLElement | null} */
const fileOf = (line) => line?.closest(".file") ?? null;

/**
 * Every file of the hand-in, those of one work first. What no work uses is folded, unless `opensAll`.
 * @type {(details: Details, work: number, opensAll: boolean, control?: (source: Source) => Content) => HTMLElement[]}
 */
export function fileViews({ works, others }, work, opensAll, control) {
  const all = [...works[work].sources, ...works.flatMap((own) => own.sources), ...others];
  return [...new Map(all.map((source) => [source.name, source])).values()].map((source) =>
    make("details", { class: "file", "data-file": source.name, open: opensAll || !others.includes(source) ? "" : null },
      make("summary", {}, source.title, source.text ? control?.(source) : make("span", { class: "soft" }, " has no text to show")),
      source.text && make("pre", { class: "source" }, numberedLines(source))));
}

/**
 * A cause may name a file by more or less of its path than the list of sources does.
 * @type {(root: Element, cause: Cause | null | undefined) => void}
 */
export function blame(root, cause) {
  root.querySelector(".blamed")?.classList.remove("blamed");
  if (!cause?.place) return;
  const [{ file, line }, files] = [cause.place, within(root, ".file")];
  const alike = files.filter(({ dataset }) => dataset.file?.endsWith(`/${file}`) || file.endsWith(`/${dataset.file}`));
  const named = files.find(({ dataset }) => dataset.file === file) ?? (alike.length === 1 ? alike[0] : null);
  named?.querySelector(`[data-line="${line}"]`)?.classList.add("blamed");
}

/** @type {(note: Note) => HTMLElement} */
export const noteView = ({ text, points, control }) => make("span", { class: "note" }, make("span", {}, prose(text)), make("b", {}, signed(points)), control);

/** @type {(details: Details) => Note[]} */
export const storedNotes = ({ remarks }) => remarks.map(({ text, points, place }) => ({ text, points, at: place && [place[0], place[1], place[1] + place[2].split("\n").length - 1] }));

/** @type {(root: Element, notes: Note[]) => void} */
export function placeNotes(root, notes) {
  for (const old of within(root, ".file .note")) old.remove();
  for (const line of within(root, ".remarked")) line.classList.remove("remarked");
  for (const note of notes) {
    const [name, first, last] = note.at ?? ["", 0, 0];
    const file = within(root, ".file").find(({ dataset }) => dataset.file === name);
    const lines = file ? within(file, ".line").slice(first - 1, last) : [];
    for (const line of lines) line.classList.add("remarked");
    lines.at(-1)?.after(noteView(note));
  }
}

/** Goes to the blamed line, or else to the first source. */
export function showSource() {
  const blamed = byId("sources").querySelector(".blamed");
  byId("sources").focus({ preventScroll: true });
  (blamed ?? byId("sources")).scrollIntoView({ block: blamed ? "center" : "start" });
}

/** @returns {Place | null} */
export function pickedPlace() {
  const lines = within(byId("sources"), ".picked");
  const [first, last] = [lines[0], lines.at(-1)].map((line) => Number(line?.dataset.line));
  return lines.length > 0 ? [fileOf(lines[0])?.dataset.file ?? "", first, last] : null;
}

export function unpick() {
  for (const line of within(byId("sources"), ".picked")) line.classList.remove("picked");
}

/** @type {(line: HTMLElement, extending: boolean) => void} */
function pick(line, extending) {
  if (!extending || !pickedPlace() || fileOf(picking.from) !== fileOf(line)) picking.from = line;
  picking.to = line;
  unpick();
  const [first, last] = [picking.from, line].map((own) => Number(own?.dataset.line)).sort((a, b) => a - b);
  for (const own of within(fileOf(line) ?? line, ".line").slice(first - 1, last)) own.classList.add("picked");
}

/** @type {(step: number, extending: boolean) => void} */
export function movePick(step, extending) {
  const lines = within(byId("sources"), "[open] .line");
  const top = byId("sources").getBoundingClientRect().top + 24;
  const first = lines.find((line) => line.matches(".blamed")) ?? lines.find((line) => line.getBoundingClientRect().top > top);
  const line = picking.to?.isConnected ? lines[lines.indexOf(picking.to) + step] : first;
  if (!line) return;
  pick(line, extending);
  line.scrollIntoView({ block: "nearest" });
}

/** @param {MouseEvent} event A click picks a line or lets it go, and a drag picks those it covers. */
export function pickByMouse(event) {
  /** @type {(node: unknown) => HTMLElement | null} */
  const lineOf = (node) => (node instanceof Element ? node : /** @type {Node | null} */ (node)?.parentElement)?.closest(".line") ?? null;
  const [line, selection] = [lineOf(event.target), getSelection()];
  const start = !event.shiftKey && !selection?.isCollapsed && lineOf(selection?.anchorNode);
  if (!line) return;
  if (start) pick(start, false);
  if (!start && !event.shiftKey && line.matches(".picked")) unpick();
  else pick(line, Boolean(start) || event.shiftKey);
  if (event.shiftKey) selection?.removeAllRanges();
}
