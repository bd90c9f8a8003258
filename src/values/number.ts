/**
 * Terraform numbers as canonical decimal text: no exponent and no spare zeros, so equal numbers have
 * equal text. The infinities are `Infinity` and `-Infinity`.
 */

/** Core works to about 154 digits. The limit keeps `1e999999999` from being written out. */
const MAX_EXPONENT = 5000;
const DECIMAL = /^([+-]?)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d+))?$/;
const PLAIN_INTEGER = /^(?:0|-?[1-9]\d*)$/;

/** The canonical form of a number literal, or undefined if `text` is not one. */
export function parseNumber(text: string): string | undefined {
  if (PLAIN_INTEGER.test(text)) return text;
  if (/^[+-]?inf(inity)?$/i.test(text)) return text.startsWith("-") ? "-Infinity" : "Infinity";
  const [, sign, whole = "", fraction = "", exponent = "0"] = DECIMAL.exec(text) ?? [];
  const digits = whole + fraction;
  if (digits === "" || Math.abs(Number(exponent)) > MAX_EXPONENT) return undefined;

  const point = whole.length + Number(exponent);
  const padded = point < 0 ? "0".repeat(-point) + digits : digits.padEnd(point, "0");
  const split = Math.max(point, 0);
  let end = padded.length;
  while (end > split && padded[end - 1] === "0") end--;
  const magnitude =
    (padded.slice(0, split).replace(/^0+/, "") || "0") + (end > split ? `.${padded.slice(split, end)}` : "");
  return sign === "-" && magnitude !== "0" ? `-${magnitude}` : magnitude;
}

export function isInfinite(text: string): boolean {
  return text.endsWith("Infinity");
}

function scaled(text: string, places: number): bigint {
  const [whole = "", fraction = ""] = text.split(".");
  return BigInt(whole + fraction.padEnd(places, "0"));
}

function decimalPlaces(text: string): number {
  return text.split(".")[1]?.length ?? 0;
}

export function compareNumbers(a: string, b: string): number {
  if (a === b) return 0;
  if (a === "Infinity" || b === "-Infinity") return 1;
  if (a === "-Infinity" || b === "Infinity") return -1;
  const places = Math.max(decimalPlaces(a), decimalPlaces(b));
  return scaled(a, places) < scaled(b, places) ? -1 : 1;
}

/** The number as a bigint, if it is an integer that fits int64. */
export function asInt64(text: string): bigint | undefined {
  if (text.length > 20 || !PLAIN_INTEGER.test(text)) return undefined;
  const integer = BigInt(text);
  return BigInt.asIntN(64, integer) === integer ? integer : undefined;
}

/** The number as a binary64, if it is an infinity or a fraction that one holds without loss. */
export function asExactFloat(text: string): number | undefined {
  if (isInfinite(text)) return Number(text);
  const places = decimalPlaces(text);
  const isDyadic = places > 0 && text.length < 64 && scaled(text, places) % 5n ** BigInt(places) === 0n;
  return isDyadic && parseNumber(String(Number(text))) === text ? Number(text) : undefined;
}
