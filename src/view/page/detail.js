// One student's work on one problem: the cases, the diff, the compiler's message and the source.

const CHIPS = 300;
const awaited = new Map();

// A file in index_files calls this. Pages on disk may load scripts, but may not fetch.
function receivePart(student, part) {
  awaited.get(student)?.(part);
}

function loadPart(student) {
  const inline = byId(`part-${student}`);
  if (inline) return Promise.resolve(JSON.parse(inline.textContent));
  return new Promise((resolve) => {
    awaited.set(student, resolve);
    const script = make("script", { src: `index_files/${student}.js` });
    script.onerror = () => resolve(null);
    document.head.append(script);
  });
}

function diffTable(rows) {
  const side = (line, differs, name) => [
    make("td", { class: "number" }, line?.[0]),
    make("td", { class: `text ${differs ? name : ""}` },
      line ? line[1].map(([text, marked]) => (marked ? make("mark", {}, text) : text)) : differs && make("i", { class: "soft" }, "(nothing)")),
  ];
  return make("table", { class: "diff" },
    make("tr", {}, make("th", { colspan: 2 }, "Expected"), make("th", { colspan: 2 }, "Got")),
    rows.map(([expected, actual, differs]) => make("tr", {}, side(expected, differs, "expected"), side(actual, differs, "actual"))));
}

const titled = (title, ...content) => [make("h3", {}, title), make("pre", { tabindex: 0 }, ...content)];

function caseView([name, hidden], letter, [ms, bytes, message, detail, rerun], limitMs) {
  const figures = `${duration(ms)} of ${duration(limitMs)}, ${(bytes / 2 ** 20).toFixed(1)} MiB`;
  const notes = [letter !== "S" && figures, hidden && "hidden from students", rerun && "run again alone"];
  return make("div", {},
    make("h3", {}, badge(VERDICTS[letter][0]), ` ${name} `, make("small", { class: "soft" }, notes.filter(Boolean).join("; "))),
    message && make("p", {}, message),
    detail?.hint && make("p", {}, detail.hint),
    detail?.diff.length > 0 && diffTable(detail.diff),
    detail?.texts.map(([title, text]) => titled(title, text)),
    !detail && !"ASJ".includes(letter) && make("p", { class: "soft" }, "Only the first failures keep their diff. Use casejudge run to see this one."));
}

async function openDetail(student, problem, chosen) {
  const place = student.results.findIndex((result) => result.problem === problem);
  const [result, cases] = [student.results[place], data.problems[problem].cases];
  const part = (await loadPart(data.students.indexOf(student)))?.[place];
  const pane = make("div", { id: "case-view" });
  const chips = make("div", { class: "chips", role: "group", "aria-label": "Failed cases" });
  const show = (at) => {
    pane.replaceChildren(caseView(cases[at], result.cases[at], part.cases[at], part.limitMs));
    for (const chip of chips.children) chip.setAttribute("aria-pressed", chip.value === String(at));
  };
  const failed = [...result.cases].flatMap((letter, at) => ("AS".includes(letter) ? [] : [at]));
  for (const at of part ? failed.slice(0, CHIPS) : []) {
    chips.append(make("button", { value: at, click: () => show(at) }, `${VERDICTS[result.cases[at]][0]} ${cases[at][0]}`));
  }
  if (part && (chosen ?? failed[0]) !== undefined) show(chosen ?? failed[0]);
  const numbered = (text) => make("div", { class: "source" }, text.split("\n").map((line) => make("span", {}, `${line}\n`)));
  byId("detail-title").textContent = student.label + (student.name ? ` (${student.name})` : "");
  byId("detail-body").replaceChildren(make("div", {},
    make("p", {}, badge(result.verdict), ` ${[result.score !== null && `${rounded(result.score)} of ${rounded(result.max)}`, result.language, ...student.notes].filter(Boolean).join(" · ")}`),
    result.hints.map((hint) => make("p", {}, make("b", {}, "Likely cause: "), hint)),
    !part && make("p", {}, "The details are in the folder index_files, which has to stay beside this page."),
    part?.message && titled(result.verdict === "CE" ? "Compiler" : "Cause", part.message),
    chips, pane,
    part?.sources.map(([name, text]) => titled(name, numbered(text)))));
  if (!byId("detail").open) byId("detail").showModal();
  byId("detail").scrollTop = 0;
}
