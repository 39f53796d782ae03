// The page as a whole: tabs, the spread of scores, what is worth a look, and the table of cases.

const CASE_ROWS = 200;

function drawSpread() {
  const results = data.students.map(resultOf).filter((result) => result && result.status === "final");
  const scores = results.map((result) => result.score).sort((a, b) => a - b);
  const most = results[0]?.max || scores.at(-1) || 1;
  const bins = Array(11).fill(0);
  for (const score of scores) bins[Math.max(0, Math.min(10, Math.floor((score / most) * 10 + 1e-9)))]++;
  const from = (at) => rounded((most * at) / 10);
  const bar = (count, at) => make("div", {}, count || "", make("i", { style: `height:${(count / Math.max(1, ...bins)) * 7}rem` }), from(at) + (at < 10 ? "+" : ""));
  const mean = scores.reduce((a, b) => a + b, 0) / scores.length;
  const median = (scores[(scores.length - 1) >> 1] + scores[scores.length >> 1]) / 2;
  byId("spread").replaceChildren(
    make("div", { class: "spread", role: "img", "aria-label": bins.map((count, at) => `${count} from ${from(at)}`).join(", ") }, bins.map(bar)),
    make("p", { class: "soft" }, scores.length ? `${scores.length} marked; mean ${rounded(mean)}, median ${rounded(median)}, out of ${rounded(most)}` : "Nobody was marked."));
}

function drawAttention() {
  const problem = data.problems[view.problem];
  const open = (key, name) => () => openDetail(data.students.find((student) => student.key === key), view.problem, problem.cases.findIndex(([own]) => own === name));
  const people = (keys, name) => [keys.slice(0, 12).map((key, at) => [at > 0 && ", ", link(key, open(key, name))]), keys.length > 12 && ` and ${keys.length - 12} more`];
  const own = (list) => list.filter((item) => item.problem === problem.name).slice(0, 100);
  const items = [
    ...own(data.suspects).map((suspect) => make("li", {}, make("b", {}, `Check the expected output of ${suspect.case}: `),
      `${suspect.agreeing.length} of ${suspect.otherwise_right} otherwise right submissions agree on another answer: `, people(suspect.agreeing, suspect.case))),
    ...own(data.clusters).map((cluster) => make("li", {}, people(cluster.submissions, cluster.smallest_case), " fail alike: ", badge(cluster.verdict),
      ` on ${counted(cluster.failed_cases, "case")}, the smallest ${cluster.smallest_case}. `, make("b", {}, cluster.hints.join(" ")))),
    ...data.warnings.slice(0, 1000).map((warning) => make("li", {}, warning)),
  ];
  byId("attention").replaceChildren(items.length ? make("ul", {}, items) : make("p", { class: "soft" }, "No warnings, and no two students fail alike."));
}

function drawCases(first) {
  const cases = data.problems[view.problem].cases;
  const share = (part, text) => make("td", {}, meter(part), text);
  const row = ([name, hidden, passes, runs, median, longest]) => make("tr", {},
    make("td", {}, name, hidden && make("small", { class: "soft" }, " hidden")),
    runs ? [share(passes / runs, `${percent(passes / runs)} (${passes} of ${runs})`), share(median, percent(median)), share(longest, percent(longest))] : make("td", { colspan: 3 }, "not run"));
  const titles = ["Case", "Passed", "Median time, of the limit", "Longest time, of the limit"];
  byId("cases").replaceChildren(
    make("thead", {}, make("tr", {}, titles.map((title) => make("th", { scope: "col" }, title)))),
    make("tbody", {}, cases.slice(first, first + CASE_ROWS).map(row)));
  byId("case-pages").replaceChildren(...pager("Cases", cases.length, CASE_ROWS, first, drawCases));
}

function showProblem(at) {
  Object.assign(view, { problem: at, row: 0, column: 0, sort: view.sort < FIXED ? view.sort : 0 });
  const problem = data.problems[at];
  document.title = byId("title").textContent = `Results: ${problem.title || problem.name}`;
  byId("facts").textContent = [
    ...data.gaps.map((gap) => `Not whole: ${gap}`), counted(data.students.length, "student"), counted(problem.cases.length, "case"),
    `time limit ${duration(problem.limitMs)}`, `sandbox ${data.sandbox}`,
  ].filter(Boolean).join(" · ");
  [...byId("tabs").children].forEach((tab, place) => tab.setAttribute("aria-pressed", place === at));
  drawSpread();
  drawAttention();
  drawGrid();
  drawCases(0);
}

byId("legend").append(...Object.values(VERDICTS).flatMap(([verdict, sign, meaning]) => [make("b", { class: verdict }, sign), meaning]));
if (data.problems.length > 1) {
  byId("tabs").append(...data.problems.map((problem, at) => make("button", { click: () => showProblem(at) }, problem.name)));
}
if (data.problems.length > 0) showProblem(0);
