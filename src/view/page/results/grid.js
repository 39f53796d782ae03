// The grid of students. It draws one page at a time, so a class of thousands stays quick.

import { adjust, firstShown, setting, visit } from "../common/address.js";
import { byId, fill, link, make, pager } from "../common/dom.js";
import { caseColumns, leadingColumns } from "./columns.js";
import { data, markOf } from "./data.js";
import { direction, nextOrder, sorted } from "./order.js";
import { chosenProblem, chosenStudents, narrowing } from "./selection.js";

/** @import { Column } from "./columns.js" */
/** @import { Problem, Student } from "./data.js" */

const STUDENTS_PER_PAGE = 100;
const CASES_PER_PAGE = 120;
/** The statuses that stand first until the reader chooses an order. */
const AWAITING = ["held", "not_judged"];

/**
 * Every chosen student in order, and the students and columns that are drawn.
 * @type {{ all: Student[], students: Student[], columns: Column[] }}
 */
export const grid = { all: [], students: [], columns: [] };

/**
 * The chosen students in order. Those without a mark are a block of their own, at the front.
 * @param {Problem | null} problem
 * @param {Column | undefined} order
 * @returns {{ apart: Student[], rest: Student[] }}
 */
function arrange(problem, order) {
  const students = chosenStudents(problem);
  if (order) {
    const rest = sorted(students.filter((student) => order.key(student) !== null), order.key, direction("sort", order.id));
    return { apart: students.filter((student) => order.key(student) === null), rest };
  }
  const apart = AWAITING.flatMap((status) => students.filter((student) => markOf(student, problem).status === status));
  return { apart, rest: students.filter((student) => !AWAITING.includes(markOf(student, problem).status)) };
}

/**
 * @param {Column} column
 * @returns {HTMLElement}
 */
function headingCell(column) {
  const attributes = { scope: "col", class: column.kind, title: column.title ?? null, "aria-sort": direction("sort", column.id) };
  return make("th", attributes, make("span", {}, column.heading));
}

/**
 * @param {number} first The place of the first drawn student among all.
 * @param {number} apart How many students stand apart.
 * @returns {HTMLElement[]}
 */
function bodyRows(first, apart) {
  /** @type {(text: string) => HTMLElement} */
  const divider = (text) => make("tr", { class: "divider" }, make("td", { colspan: grid.columns.length }, make("span", {}, text)));
  return grid.students.flatMap((student, at) => {
    const row = make("tr", {}, grid.columns.map((column) => column.cell(student)));
    if (at === 0 && first < apart) return [divider(`Without a mark (${apart})`), row];
    return apart > 0 && first + at === apart ? [divider("The others"), row] : [row];
  });
}

export function drawGrid() {
  const problem = chosenProblem();
  const [leading, cases] = [leadingColumns(problem), problem ? caseColumns(problem) : []];
  const { apart, rest } = arrange(problem, [...leading, ...cases].find((column) => direction("sort", column.id)));
  grid.all = [...apart, ...rest];
  const rows = { total: grid.all.length, size: STUDENTS_PER_PAGE, first: firstShown("row", grid.all.length) };
  const columns = { total: cases.length, size: CASES_PER_PAGE, first: firstShown("column", cases.length) };
  grid.students = grid.all.slice(rows.first, rows.first + rows.size);
  grid.columns = [...leading, ...cases.slice(columns.first, columns.first + columns.size)];

  const head = make("thead", {}, make("tr", {}, grid.columns.map(headingCell)));
  fill(byId("grid"), head, make("tbody", {}, bodyRows(rows.first, apart.length)));
  gridRows()[0].cells[0].tabIndex = 0;
  fill(byId("grid-pages"), pager("Students", rows, (row) => adjust({ row })), pager("Columns", columns, (column) => adjust({ column })));
  const narrowed = narrowing(problem);
  fill(byId("narrowed"), narrowed && [make("b", {}, narrowed.title), " ", link("Show everyone", () => visit({ fails: null, group: null, row: null }))]);
  fill(byId("shown"), `${grid.all.length} of ${data.students.length}`);
  const search = /** @type {HTMLInputElement} */ (byId("search"));
  if (search.value !== (setting("search") ?? "")) search.value = setting("search") ?? "";
}

/** @returns {HTMLTableRowElement[]} The row of headings, and a row for each drawn student. */
function gridRows() {
  return [...byId("grid").querySelectorAll("tr")].filter((row) => row.className !== "divider");
}

/**
 * Only one cell is a tab stop, so Tab passes the grid in one step.
 * @param {number} row
 * @param {number} column
 */
function focusCell(row, column) {
  const cell = gridRows()[row]?.cells[column];
  if (!cell) return;
  byId("grid").querySelector("[tabindex]")?.removeAttribute("tabindex");
  cell.tabIndex = 0;
  cell.focus();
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

/**
 * @param {number} row
 * @param {number} column
 */
function activate(row, column) {
  const { id, opens } = grid.columns[column];
  if (row === 0) adjust({ sort: nextOrder("sort", id), row: null });
  focusCell(row, column);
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
  byId("grid").addEventListener("click", (event) => {
    const place = placeOf(event);
    if (place) activate(...place);
  });
  const search = /** @type {HTMLInputElement} */ (byId("search"));
  search.addEventListener("input", () => adjust({ search: search.value, row: null }));
}
