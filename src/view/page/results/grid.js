// The grid of students. It draws one page at a time, so a class of thousands stays quick.

import { adjust, firstShown, setting, visit } from "../common/address.js";
import { byId, field, fill, link, make, pager } from "../common/dom.js";
import { caseColumns, leadingColumns } from "./columns.js";
import { data, markOf } from "./data.js";
import { direction, nextOrder, showTop, sorted } from "./order.js";
import { chosenProblem, chosenStudents, narrowing } from "./selection.js";

/** @import { Column } from "./columns.js" */
/** @import { Problem, Student } from "./data.js" */

const STUDENTS_PER_PAGE = 100;
/** The statuses that stand first until the reader chooses an order. */
const AWAITING = ["held", "not_judged"];

/**
 * Every chosen student in order, and the students and columns that are drawn.
 * @type {{ all: Student[], students: Student[], columns: Column[] }}
 */
export const grid = { all: [], students: [], columns: [] };

/** @type {(problem: Problem | null, order: Column | undefined) => { apart: Student[], rest: Student[] }} The chosen students in order. Those without a mark are a block of their own, at the front. */
function arrange(problem, order) {
  const students = chosenStudents(problem);
  if (order) {
    const rest = sorted(students.filter((student) => order.key(student) !== null), order.key, direction("sort", order.id));
    return { apart: students.filter((student) => order.key(student) === null), rest };
  }
  const apart = AWAITING.flatMap((status) => students.filter((student) => markOf(student, problem).status === status));
  return { apart, rest: students.filter((student) => !AWAITING.includes(markOf(student, problem).status)) };
}

/** @type {(column: Column) => HTMLElement} */
function headingCell(column) {
  const attributes = { scope: "col", class: column.kind, title: column.title ?? null, "aria-sort": direction("sort", column.id) };
  return make("th", attributes, make("span", {}, column.heading));
}

/** @type {(columns: Column[], students: Student[]) => HTMLElement[]} */
export const tableParts = (columns, students) => [
  make("thead", {}, make("tr", {}, columns.map(headingCell))),
  make("tbody", {}, students.map((student) => make("tr", {}, columns.map((column) => column.cell(student))))),
];

export function drawGrid() {
  const problem = chosenProblem();
  const leading = leadingColumns(problem);
  // As many cases as fit, so that nothing scrolls but the page.
  const room = byId("students").clientWidth - (innerWidth > 800 ? 130 + 75 * leading.length : 55 * leading.length - 30);
  const cases = problem ? caseColumns(problem, room) : [];
  const { apart, rest } = arrange(problem, [...leading, ...cases].find((column) => direction("sort", column.id)));
  grid.all = [...apart, ...rest];
  const across = Math.max(2, Math.floor(room / Math.max(17.5, String(cases.length).length * 8)));
  const rows = { total: grid.all.length, size: STUDENTS_PER_PAGE, first: firstShown("row", grid.all.length) };
  const columns = { total: cases.length, size: across, first: cases.length > across ? firstShown("column", cases.length) : 0 };
  grid.students = grid.all.slice(rows.first, rows.first + rows.size);
  grid.columns = [...leading, ...cases.slice(columns.first, columns.first + columns.size)];

  const [head, body] = tableParts(grid.columns, grid.students);
  /** @type {(text: string) => HTMLElement} */
  const divider = (text) => make("tr", { class: "divider" }, make("td", { colspan: grid.columns.length }, text));
  if (apart.length > 0) body.children[apart.length - rows.first]?.before(divider("The others"));
  if (rows.first < apart.length) body.prepend(divider(`Without a mark (${apart.length})`));
  fill(byId("grid"), make("caption", { id: "pointed" }), head, body);
  gridRows()[0].cells[0].tabIndex = 0;
  fill(byId("column-pages"), pager("Columns", columns, (column) => adjust({ column })));
  fill(byId("grid-pages"), pager("Students", rows, (row) => {
    adjust({ row });
    showTop(byId("students"));
  }));
  const narrowed = narrowing(problem);
  fill(byId("narrowed"), narrowed && [make("b", {}, narrowed.title), " ", link("Show everyone", () => visit({ fails: null, group: null, row: null }))]);
  fill(byId("shown"), `${grid.all.length} of ${data.students.length}`);
  const search = field("search");
  if (search.value !== (setting("search") ?? "")) search.value = setting("search") ?? "";
}

/** @returns {HTMLTableRowElement[]} The row of headings, and a row for each drawn student. */
function gridRows() {
  return [...byId("grid").querySelectorAll("tr")].filter((row) => row.className !== "divider");
}

/** @type {(row: number, column: number) => void} Only one cell is a tab stop, so Tab passes the grid in one step. */
function focusCell(row, column) {
  const cell = gridRows()[row]?.cells[column];
  if (!cell) return;
  byId("grid").querySelector("[tabindex]")?.removeAttribute("tabindex");
  cell.tabIndex = 0;
  cell.focus();
}

/** @param {string} key The student who was open last, where the keyboard goes on from. */
export function focusStudent(key) {
  const row = grid.students.findIndex((student) => student.key === key);
  if (row >= 0 && !byId("attention").contains(document.activeElement)) focusCell(row + 1, 0);
}

/**
 * @param {Event} event
 * @returns {[number, number] | null} The row and the column where it happened.
 */
function placeOf(event) {
  const cell = /** @type {HTMLElement} */ (event.target).closest("td, th");
  const row = gridRows().findIndex((own) => own === cell?.parentNode);
  return cell instanceof HTMLTableCellElement && row >= 0 ? [row, cell.cellIndex] : null;
}

/** @type {(row: number, column: number) => void} */
function activate(row, column) {
  const { id, opens } = grid.columns[column];
  if (row === 0) adjust({ sort: nextOrder("sort", id), row: null });
  focusCell(row, column);
  if (row === 0) showTop(byId("students"));
  if (row > 0) visit({ student: grid.students[row - 1].key, case: setting("fails"), ...opens });
}

/** @param {KeyboardEvent} event */
function steer(event) {
  const place = placeOf(event);
  if (!place || event.altKey || event.metaKey) return;
  const [row, column] = place;
  /** @type {Record<string, [number, number]>} */
  const moves = {
    ArrowUp: [row - 1, column],
    ArrowDown: [row + 1, column],
    ArrowLeft: [row, column - 1],
    ArrowRight: [row, column + 1],
    PageUp: [Math.max(row - 10, 0), column],
    PageDown: [Math.min(row + 10, grid.students.length), column],
    Home: [row, 0],
    End: [row, grid.columns.length - 1],
  };
  if (event.key in moves) focusCell(...moves[event.key]);
  else if (event.key === "Enter" || event.key === " ") activate(row, column);
  else return;
  event.preventDefault();
}

export function listenToGrid() {
  byId("grid").addEventListener("keydown", steer);
  for (const kind of ["mouseover", "focusin"]) {
    byId("grid").addEventListener(kind, (event) => fill(byId("pointed"), grid.columns[placeOf(event)?.[1] ?? 0].title));
  }
  byId("grid").addEventListener("click", (event) => {
    const place = placeOf(event);
    if (place) activate(...place);
  });
  const search = field("search");
  search.addEventListener("input", () => adjust({ search: search.value, row: null }));
}
