// Small pieces that the views share.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("class").textContent);

// A case's letter: its verdict, the sign that stands for it without colour, and its meaning.
const VERDICTS = {
  A: ["AC", "✓", "accepted"], W: ["WA", "✗", "wrong answer"], T: ["TLE", "T", "time"],
  M: ["MLE", "M", "memory"], O: ["OLE", "O", "output"], R: ["RE", "R", "crash"],
  J: ["JE", "!", "judge error"], S: ["SKIP", "·", "not run"],
};

// Strings among the children become text nodes, so nothing here is ever read as HTML.
function make(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "click") node.addEventListener("click", value);
    else if (value !== null) node.setAttribute(name, value);
  }
  for (const child of children.flat(3)) if (child || child === 0) node.append(child);
  return node;
}

const rounded = (number) => String(Math.round(number * 100) / 100);
const percent = (part) => (part > 0 && part < 0.01 ? "<1" : Math.round(part * 100)) + "%";
const duration = (ms) => (ms < 1000 ? `${ms.toFixed(ms < 100 ? 1 : 0)} ms` : `${rounded(ms / 1000)} s`);
const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
const badge = (verdict) => make("span", { class: `badge ${verdict}` }, verdict);
const link = (text, click) => make("button", { class: "link", click }, text);
const meter = (part) => make("span", { class: "meter" }, make("i", { style: `width:${Math.min(part, 1) * 100}%` }));

// Previous and next buttons for a list that is longer than one page.
function pager(noun, total, size, first, go) {
  if (total <= size) return [];
  const step = (label, to) => make("button", {
    id: `${noun}-${label}`,
    disabled: to < 0 || to >= total ? "" : null,
    click: () => { go(to); byId(`${noun}-${label}`).focus(); },
  }, label);
  return [step("Previous", first - size), `${noun} ${first + 1}–${Math.min(first + size, total)} of ${total}`, step("Next", first + size)];
}
