// Builds elements. Strings become text nodes, so nobody's text is ever read as HTML.

/** @typedef {Node | string | number | false | null | undefined} Piece */
/** @typedef {Piece | Piece[] | (Piece | Piece[])[]} Content */
/** @typedef {Record<string, string | number | boolean | null | (() => void)>} Attributes */

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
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

/**
 * @param {Content} text
 * @param {() => void} click
 * @returns {HTMLElement}
 */
export function link(text, click) {
  return make("button", { class: "link", click }, text);
}

/**
 * @param {number} part From 0 to 1.
 * @returns {HTMLElement}
 */
export function meter(part) {
  return make("span", { class: "meter" }, make("i", { style: `width:${Math.min(part, 1) * 100}%` }));
}

/**
 * One element for each line of a source, each with its number.
 * @param {string} text
 * @returns {HTMLElement[]}
 */
export function numberedLines(text) {
  return text.split("\n").map((line, at) => make("span", { class: "line", "data-line": at + 1 }, `${line}\n`));
}

/**
 * Previous and next buttons for a list that is longer than one page.
 * @param {string} noun
 * @param {{ total: number, size: number, first: number }} page
 * @param {(first: number) => void} go
 * @returns {Piece[]}
 */
export function pager(noun, { total, size, first }, go) {
  if (total <= size) return [];
  /** @type {(label: string, to: number) => HTMLElement} */
  const step = (label, to) => {
    const id = `${noun}-${label}`;
    const click = () => {
      go(to);
      byId(id).focus();
    };
    return make("button", { id, click, disabled: to < 0 || to >= total ? "" : null }, label);
  };
  const range = `${noun} ${first + 1}–${Math.min(first + size, total)} of ${total}`;
  return [step("Previous", first - size), make("span", {}, range), step("Next", first + size)];
}
