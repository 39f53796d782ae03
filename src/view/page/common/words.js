// Numbers and names as people read and type them.

/** @type {(number: number) => string} */
export function rounded(number) {
  return String(Math.round(number * 100) / 100);
}

/** @type {(points: number | null) => string} */
export const signed = (points) => (points ? `${points < 0 ? "−" : "+"}${Math.abs(points)}` : "");

/** @type {(numbers: (number | null)[]) => number} The decimals that show all of a column alike. */
export const decimals = (numbers) => numbers.reduce((/** @type {number} */ most, number) => Math.max(most, String(number).split(".")[1]?.length ?? 0), 0);

/** @type {(text: string) => number | null} With a point or a comma; `null` if nothing is typed. */
export function typedNumber(text) {
  const plain = text.trim().replace(",", ".").replace("−", "-");
  if (plain && !/^[-+]?(\d{1,9}\.?\d*|\.\d+)$/.test(plain)) throw new Error(`“${text}” is not a number`);
  return plain ? Number(plain) : null;
}

/** @type {(part: number) => string} Only nothing is 0%, and only all is 100%. */
export function percent(part) {
  if (part > 0 && part < 0.01) return "<1%";
  if (part > 0.99 && part < 1) return ">99%";
  return `${Math.round(part * 100)}%`;
}

/** @type {(ms: number) => string} */
export function duration(ms) {
  return ms < 1000 ? `${ms.toFixed(ms < 100 ? 1 : 0)} ms` : `${rounded(ms / 1000)} s`;
}

/** @type {(number: number, noun: string) => string} */
export function counted(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/**
 * Letters that Unicode does not take apart into a plain one and an accent.
 * @type {Record<string, string>}
 */
const PLAIN_LETTERS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i" };

/** @type {(text: string) => string} Text without capitals and accents, so that `jose` finds José. */
export function folded(text) {
  const bare = text.toLowerCase().normalize("NFKD").replace(/[\u0300-\u036f]/g, "").normalize("NFC");
  return bare.replace(/[ßæœøłđı]/g, (letter) => PLAIN_LETTERS[letter]);
}

/** @type {(search: string) => string[]} */
export function searchWords(search) {
  return folded(search).split(/[\s,]+/).filter(Boolean);
}
