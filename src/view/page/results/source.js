// A student's source, with the blamed line marked.

import { byId, fill, make, numberedLines } from "../common/dom.js";

/** @import { Cause, Titled } from "./data.js" */

/**
 * A cause may name a file by more or less of its path than the list of sources does.
 * @param {Titled[]} sources
 * @param {string} file
 * @returns {Titled | undefined}
 */
function sourceNamed(sources, file) {
  const alike = sources.filter(({ title }) => title.endsWith(`/${file}`) || file.endsWith(`/${title}`));
  return sources.find(({ title }) => title === file) ?? (alike.length === 1 ? alike[0] : undefined);
}

/**
 * @param {Titled[]} sources
 * @param {Cause | null | undefined} cause
 */
export function drawSources(sources, cause) {
  const place = cause?.place;
  const blamed = place && sourceNamed(sources, place.file);
  fill(byId("sources"), sources.map((source) => {
    const lines = numberedLines(source.text);
    if (place && source === blamed) lines[place.line - 1]?.classList.add("blamed");
    return [make("h3", {}, source.title), make("pre", { class: "source", tabindex: 0 }, lines)];
  }));
  byId("to-source").hidden = sources.length === 0;
}

/** Goes to the blamed line, or else to the first source. */
export function showSource() {
  const blamed = byId("sources").querySelector(".blamed");
  const source = blamed?.parentElement ?? byId("sources").querySelector("pre");
  source?.focus({ preventScroll: true });
  (blamed ?? byId("sources")).scrollIntoView({ block: blamed ? "center" : "start" });
}
