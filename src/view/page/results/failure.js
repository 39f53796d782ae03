// One case of one student: a sentence first, then the diff and the raw texts.

import { link, make, prose } from "../common/dom.js";
import { counted, duration } from "../common/words.js";
import { showSource } from "./source.js";
import { VERDICTS, badge } from "./verdicts.js";

/** @import { Case, CaseDetails, Cause, DiffLine, DiffRow, Titled } from "./data.js" */

/** @type {(cause: Cause) => HTMLElement} */
export function causeView({ text, place }) {
  return make("div", { class: "cause" }, make("p", {}, prose(text)),
    place && make("p", {}, link(`${place.file}, line ${place.line}`, showSource), " ", make("code", {}, place.source)));
}

/** @type {(titled: Titled) => HTMLElement} */
export function titledText({ title, text }) {
  return make("div", {}, make("h3", {}, title), make("pre", {}, text));
}

/**
 * @param {DiffLine | null} line
 * @param {string} kind Its class, where the two sides differ.
 * @returns {HTMLElement[]}
 */
function diffSide(line, kind) {
  const spans = line?.spans.map(([text, isMarked]) => (isMarked ? make("mark", {}, text) : text));
  const nothing = kind !== "" && make("i", { class: "soft" }, "(nothing)");
  return [make("td", { class: "number" }, line?.number), make("td", { class: `text ${kind}` }, spans ?? nothing)];
}

/** @type {(rows: DiffRow[], linesAfter: number[]) => HTMLElement} */
function diffTable(rows, linesAfter) {
  const rest = linesAfter.map((lines) => make("td", { colspan: 2, class: "soft" }, lines > 0 && `and ${counted(lines, "more line")}`));
  return make("table", { class: "diff" },
    make("tr", {}, ["Expected", "Got"].map((title) => make("th", { colspan: 2 }, title))),
    rows.map(({ expected, actual, differs }) => make("tr", {}, diffSide(expected, differs ? "expected" : ""), diffSide(actual, differs ? "actual" : ""))),
    linesAfter.some(Boolean) && make("tr", {}, rest));
}

/** @type {(own: Case, verdict: string, details: CaseDetails, limitMs: number) => HTMLElement} */
export function caseView(own, verdict, details, limitMs) {
  const figures = `${duration(details.ms)} of ${duration(details.limitMs ?? limitMs)}, ${(details.bytes / 2 ** 20).toFixed(1)} MiB`;
  const asides = [verdict !== "SKIP" && figures, own.hidden && "hidden from students", details.rerun && "run again alone"];
  // The sentence that says most stands out, and the others follow.
  const [first, ...rest] = [details.cause?.text, details.hint, details.message].filter(Boolean);
  // A message quotes the output, whose backticks are its own.
  const said = (/** @type {string} */ text) => (text === details.message ? text : prose(text));
  return make("div", {},
    make("h3", {}, badge(verdict), ` ${own.name}`),
    make("small", { class: "soft" }, asides.filter(Boolean).join(" · ")),
    own.description && make("p", { class: "soft" }, own.description),
    details.cause ? causeView(details.cause) : make("p", { class: "cause" }, said(first ?? VERDICTS[verdict].sentence)),
    [...rest, own.hint && verdict !== "AC" && `Hint: ${own.hint}`].map((text) => text && make("p", {}, said(text))),
    Boolean(details.diff?.length) && diffTable(details.diff ?? [], details.linesAfter ?? []),
    details.texts?.map(titledText),
    details.isDropped && make("p", { class: "soft" }, prose("Only the first failures keep their details. `casejudge run` shows this one.")));
}
