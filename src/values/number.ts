/**
 * Terraform numbers as canonical decimal text: no exponent and no extra zeros, so equal numbers have
 * equal text. The infinities are `Infinity` and `-Infinity`.
 */

/** Core's precision is about 154 digits. This limit keeps `1e999999999` from being written out. */
const MAX_EXPONENT = 5000;
const DECIMAL = /^([+-]?)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d+))?$/;
const INFINITY = /^[+-]?inf(inity)?$/i;
const PLAIN_INTEGER = /^(?:0|-?[1-9]\d*)$/;

/** The length of the lowest int64, with its sign. */
const MAX_INT64_LENGTH = 20;
/** A longer number is never the shortest text of a float that holds it exactly, so it is not worth testing. */
const MAX_EXACT_FLOAT_LENGTH = 63;
/** A float tells apart all shorter integers, so its shortest text has all their digits. */
const MIN_ROUNDED_LENGTH = 16;

/** The canonical form of a number literal, or undefined if `text` is not one. */
export function parseNumber(text: string): string | undefined {
  if (PLAIN_INTEGER.test(text)) return text;
  if (INFINITY.test(text)) return text.startsWith("-") ? "-Infinity" : "Infinity";
  const [, sign, whole = "", fraction = "", exponent = "0"] = DECIMAL.exec(text) ?? [];
  const digits = whole + fraction;
  if (digits === "" || Math.abs(Number(exponent)) > MAX_EXPONENT) return undefined;

  const magnitude = placeDecimalPoint(digits, whole.length + Number(exponent));
  return sign === "-" && magnitude !== "0" ? `-${magnitude}` : magnitude;
}

/**
 * The number that a float stands for, or undefined for NaN. Core's `rawNumberEqual` compares integers exactly, and
 * fractions by their shortest decimal text.
 */
export function numberFromFloat(float: number): string | undefined {
  return Number.isInteger(float) ? String(BigInt(float)) : parseNumber(String(float));
}

/**
 * The digits that core writes to state for an integer that it received as a float: the fewest that identify the float,
 * padded with zeros. Text that is not a long integer, or that no float holds exactly, is returned as it is.
 */
export function shortestFloatDigits(text: string): string {
  if (text.length < MIN_ROUNDED_LENGTH || !PLAIN_INTEGER.test(text)) return text;
  const float = Number(text);
  return numberFromFloat(float) === text ? (parseNumber(String(float)) ?? text) : text;
}

/** Writes digits with a decimal point after the first `point` of them. That position may lie outside the digits. */
function placeDecimalPoint(digits: string, point: number): string {
  const padded = point < 0 ? "0".repeat(-point) + digits : digits.padEnd(point, "0");
  const fractionStart = Math.max(point, 0);
  let fractionEnd = padded.length;
  while (fractionEnd > fractionStart && padded[fractionEnd - 1] === "0") fractionEnd--;

  const whole = padded.slice(0, fractionStart).replace(/^0+/, "") || "0";
  const fraction = padded.slice(fractionStart, fractionEnd);
  return fraction === "" ? whole : `${whole}.${fraction}`;
}

export function isInfinite(text: string): boolean {
  return text.endsWith("Infinity");
}

/** The number times ten to the power of `places`, which must be at least its own number of decimal places. */
function scaled(text: string, places: number): bigint {
  const [whole = "", fraction = ""] = text.split(".");
  return BigInt(whole + fraction.padEnd(places, "0"));
}

function decimalPlaces(text: string): number {
  return text.split(".")[1]?.length ?? 0;
}

/** Orders two canonical numbers exactly, as a comparator for `sort`. */
export function compareNumbers(a: string, b: string): number {
  if (a === b) return 0;
  if (a === "Infinity" || b === "-Infinity") return 1;
  if (a === "-Infinity" || b === "Infinity") return -1;
  const places = Math.max(decimalPlaces(a), decimalPlaces(b));
  return scaled(a, places) < scaled(b, places) ? -1 : 1;
}

/** The number as a bigint, if it is an integer that fits int64. */
export function asInt64(text: string): bigint | undefined {
  if (text.length > MAX_INT64_LENGTH || !PLAIN_INTEGER.test(text)) return undefined;
  const integer = BigInt(text);
  return BigInt.asIntN(64, integer) === integer ? integer : undefined;
}

/** The number as a 64-bit float, if it is an infinity, or a fraction that a float holds without loss. */
export function asExactFloat(text: string): number | undefined {
  if (isInfinite(text)) return Number(text);
  const places = decimalPlaces(text);
  if (places === 0 || text.length > MAX_EXACT_FLOAT_LENGTH) return undefined;
  // A float is a binary fraction, so the factors of five in the decimal denominator have to cancel.
  const isBinaryFraction = scaled(text, places) % 5n ** BigInt(places) === 0n;
  const float = Number(text);
  return isBinaryFraction && parseNumber(String(float)) === text ? float : undefined;
}
