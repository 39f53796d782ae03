// Numbers and names as people read and type them.

/**
 * @param {number} number
 * @returns {string}
 */
export function rounded(number) {
  return String(Math.round(number * 100) / 100);
}

/**
 * Only nothing is 0%, and only all is 100%.
 * @param {number} part
 * @returns {string}
 */
export function percent(part) {
  if (part > 0 && part < 0.01) return "<1%";
  if (part > 0.99 && part < 1) return ">99%";
  return `${Math.round(part * 100)}%`;
}

/**
 * @param {number} ms
 * @returns {string}
 */
export function duration(ms) {
  return ms < 1000 ? `${ms.toFixed(ms < 100 ? 1 : 0)} ms` : `${rounded(ms / 1000)} s`;
}

/**
 * @param {number} number
 * @param {string} noun
 * @returns {string}
 */
export function counted(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/**
 * Letters that Unicode does not take apart into a plain one and an accent.
 * @type {Record<string, string>}
 */
const PLAIN_LETTERS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i" };

/**
 * Text without capitals and accents, so that `jose` finds José.
 * @param {string} text
 * @returns {string}
 */
export function folded(text) {
  const bare = text.toLowerCase().normalize("NFKD").replace(/[\u0300-\u036f]/g, "").normalize("NFC");
  return bare.replace(/[ßæœøłđı]/g, (letter) => PLAIN_LETTERS[letter]);
}

/**
 * @param {string} search
 * @returns {string[]}
 */
export function searchWords(search) {
  return folded(search).split(/\s+/).filter(Boolean);
}
