// The grid of students by cases. It draws one page at a time, so a class of thousands stays quick.

const [ROWS, COLUMNS, FIXED] = [100, 120, 4];
const view = { problem: 0, sort: 0, descending: false, row: 0, column: 0 };
let gridRows = [];

const resultOf = (student) => student.results.find((result) => result.problem === view.problem);
const collator = new Intl.Collator(undefined, { numeric: true });

function sortKey(student, column) {
  const result = resultOf(student);
  if (column >= FIXED) return result.cases[column - FIXED] ?? "";
  return [student.label, result.language ?? "", result.verdict, result.score ?? -1][column];
}

function matchingStudents() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const matches = (student) => {
    const result = resultOf(student);
    const text = result && [student.label, student.name, result.language, ...student.notes].join(" ").toLowerCase();
    return result && words.every((word) => text.includes(word) || word === result.verdict.toLowerCase());
  };
  const order = (a, b) => {
    const [x, y] = [sortKey(a, view.sort), sortKey(b, view.sort)];
    return (typeof x === "number" ? x - y : collator.compare(x, y)) * (view.descending ? -1 : 1);
  };
  return data.students.filter(matches).sort(order);
}

function studentRow(student, cases) {
  const result = resultOf(student);
  const notes = student.notes.map((note) => note.split(":")[0]).join(", ");
  const cell = (_, at) => {
    const [verdict, sign] = VERDICTS[result.cases[view.column + at] ?? "S"];
    return make("td", { class: `case ${verdict}`, "aria-label": verdict }, sign);
  };
  return make("tr", {},
    make("th", { scope: "row", title: student.name }, student.label, notes && make("small", { class: "soft" }, ` ${notes}`)),
    make("td", {}, result.language),
    make("td", {}, badge(result.verdict)),
    make("td", { class: "number" }, result.score === null ? "–" : rounded(result.score)),
    cases.map(cell));
}

function drawGrid() {
  const [students, all] = [matchingStudents(), data.problems[view.problem].cases];
  const cases = all.slice(view.column, view.column + COLUMNS);
  const sorted = (column) => (column !== view.sort ? null : view.descending ? "descending" : "ascending");
  const head = make("tr", {},
    ["Student", "Language", "Verdict", "Score"].map((title, at) => make("th", { scope: "col", "aria-sort": sorted(at), tabindex: at ? null : 0 }, title)),
    cases.map(([name], at) => make("th", { scope: "col", class: "case", title: name, "aria-sort": sorted(FIXED + view.column + at) },
      make("span", {}, name.length > 12 ? name.split("/").at(-1) : name))));
  gridRows = students.slice(view.row, view.row + ROWS);
  byId("grid").replaceChildren(make("thead", {}, head), make("tbody", {}, gridRows.map((student) => studentRow(student, cases))));
  byId("shown").textContent = `${students.length} of ${data.students.length}`;
  byId("grid-pages").replaceChildren(
    ...pager("Students", students.length, ROWS, view.row, (row) => { view.row = row; drawGrid(); }),
    ...pager("Columns", all.length, COLUMNS, view.column, (column) => { view.column = column; drawGrid(); }));
}

// Only one cell is a tab stop, so Tab passes the grid in one step.
function focusCell(row, column) {
  const cell = byId("grid").rows[row]?.cells[column];
  if (!cell) return;
  byId("grid").querySelector("[tabindex]")?.removeAttribute("tabindex");
  cell.tabIndex = 0;
  cell.focus();
}

function activate(cell) {
  const [row, at] = [cell.parentNode.rowIndex, cell.cellIndex];
  const column = at < FIXED ? at : at + view.column;
  if (row === 0) {
    Object.assign(view, { descending: view.sort === column && !view.descending, sort: column, row: 0 });
    drawGrid();
  }
  focusCell(row, at);
  if (row > 0) openDetail(gridRows[row - 1], view.problem, column < FIXED ? null : column - FIXED);
}

byId("grid").addEventListener("click", (event) => event.target.closest("td, th") && activate(event.target.closest("td, th")));
byId("grid").addEventListener("keydown", (event) => {
  const cell = event.target.closest("td, th");
  const [row, column, last] = [cell.parentNode.rowIndex, cell.cellIndex, cell.parentNode.cells.length - 1];
  const to = {
    ArrowUp: [row - 1, column], ArrowDown: [row + 1, column], ArrowLeft: [row, column - 1],
    ArrowRight: [row, column + 1], Home: [row, 0], End: [row, last],
  }[event.key];
  if (to) focusCell(...to);
  else if (event.key === "Enter" || event.key === " ") activate(cell);
  else return;
  event.preventDefault();
});
byId("search").addEventListener("input", () => { view.row = 0; drawGrid(); });
