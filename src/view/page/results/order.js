// The order of a table, which a click on a heading chooses and the address keeps.

import { setting } from "../common/address.js";

const collator = new Intl.Collator(undefined, { numeric: true });

/**
 * @param {string} key The setting, whose value is a column's id, with `-` before it for descending.
 * @param {string} column
 * @returns {"ascending" | "descending" | null}
 */
export function direction(key, column) {
  if (setting(key) === column) return "ascending";
  return setting(key) === `-${column}` ? "descending" : null;
}

/** @type {(key: string, column: string) => string} The setting's value after a click on this column. */
export function nextOrder(key, column) {
  return direction(key, column) === "ascending" ? `-${column}` : column;
}

/**
 * @template Row
 * @param {Row[]} rows
 * @param {(row: Row) => string | number | null} keyOf Rows with `null` come last either way.
 * @param {string | null} way
 * @returns {Row[]}
 */
export function sorted(rows, keyOf, way) {
  const keyed = rows.map((row) => ({ row, key: keyOf(row) }));
  keyed.sort(({ key: a }, { key: b }) => {
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    const order = typeof a === "number" && typeof b === "number" ? a - b : collator.compare(String(a), String(b));
    return way === "descending" ? -order : order;
  });
  return keyed.map(({ row }) => row);
}

/** @param {HTMLElement} card A new order or page is read from its first row. */
export function showTop(card) {
  if (card.getBoundingClientRect().top < 0) card.scrollIntoView();
}
