// Builds elements. Strings become text nodes, so nobody's text is ever read as HTML.

/** @typedef {Node | string | number | false | null | undefined} Piece */
/** @typedef {Piece | Piece[] | (Piece | Piece[])[]} Content */
/** @typedef {Record<string, string | number | boolean | null | (() => unknown)>} Attributes */

/** @type {(id: string) => HTMLElement} */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

/**
 * Replaces an element's children. Whatever is `false`, empty or absent is left out.
 * @param {HTMLElement} element
 * @param {...Content} content
 */
export function fill(element, ...content) {
  const children = document.createDocumentFragment();
  for (const piece of content.flat(2)) {
    if (typeof piece === "number") children.append(String(piece));
    else if (piece) children.append(piece);
  }
  element.replaceChildren(children);
}

/**
 * @param {string} tag
 * @param {Attributes} attributes A function listens to the event of that name; `null` is left out.
 * @param {...Content} content
 * @returns {HTMLElement}
 */
export function make(tag, attributes, ...content) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== null) element.setAttribute(name, String(value));
  }
  fill(element, ...content);
  return element;
}

/** @type {(text: Content, click: () => unknown) => HTMLElement} */
export function link(text, click) {
  return make("button", { class: "link", type: "button", click }, text);
}

/**
 * @param {number} part From 0 to 1.
 * @returns {HTMLElement}
 */
export function meter(part) {
  return make("span", { class: "meter" }, make("i", { style: `width:${Math.min(part, 1) * 100}%` }));
}

/** @type {(id: string) => HTMLInputElement} */
export const field = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** @type {(text: string) => Piece[]} A sentence, with what stands in backticks set as code. */
export const prose = (text) => text.split(/`([^`]+)`/).map((piece, at) => (at % 2 ? make("code", {}, piece) : piece));

/** @type {(items: HTMLElement[]) => Piece[]} A list that shows its first few items until it is asked for all. */
export function briefList(items) {
  const list = make("ul", { class: "brief" }, items);
  const more = make("button", { class: "link screen", click: () => fill(more, list.classList.toggle("brief") ? `Show all ${items.length}` : "Show fewer") }, `Show all ${items.length}`);
  return [list, items.length > 5 && more];
}

/** @param {() => Content} build The screen shows a page of things at a time, and paper needs them all. */
export function onPaper(build) {
  addEventListener("beforeprint", () => fill(byId("paper"), build()));
  addEventListener("afterprint", () => fill(byId("paper")));
}

/** @type {(noun: string, page: { total: number, size: number, first: number }, go: (first: number) => void) => Piece[]} Previous and next buttons for a list that is longer than one page. */
export function pager(noun, { total, size, first }, go) {
  if (total <= size) return [];
  /** @type {(label: string, to: number) => HTMLElement} */
  const step = (label, to) => {
    const id = `${noun}-${label}`;
    const click = () => {
      go(Math.max(to, 0));
      byId(id).focus({ preventScroll: true });
    };
    return make("button", { id, click, disabled: to <= -size || to >= total ? "" : null }, label);
  };
  const range = `${noun} ${first + 1}–${Math.min(first + size, total)} of ${total}`;
  return [step("Previous", first - size), make("span", {}, range), step("Next", first + size)];
}
