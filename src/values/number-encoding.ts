/**
 * How a number is written in MessagePack. That is part of the number for core: go-cty's `unmarshalPrimitive` gives an
 * integer 64 bits of precision, a float 53 and decimal text 512, and arithmetic rounds to the operands' precision. So
 * the float 0.1 and the text "0.1" have the same digits, but give different results.
 */
import { asExactFloat, asInt64, isInfinite, numberFromFloat, parseNumber } from "./number.js";

export type NumberFormat = "integer" | "float" | "decimal";

export interface NumberEncoding {
  readonly format: NumberFormat;
  /** Canonical text has only one zero, but core prints a negative one as `-0`. */
  readonly isNegativeZero: boolean;
}

export interface EncodedNumber {
  /** Exact decimal text. For a float that is a fraction, it has the fewest digits that identify the float. */
  readonly value: string;
  /** Set only if the number was not sent in its `defaultFormat`. Equality ignores it. */
  readonly encoding?: NumberEncoding;
}

/** What core would send: an integer if the number fits int64, a float if one holds it exactly, and otherwise text. */
function defaultFormat(value: string): NumberFormat {
  if (asInt64(value) !== undefined) return "integer";
  return asExactFloat(value) === undefined ? "decimal" : "float";
}

/** Whether a format can carry the number that has this canonical text. */
function canCarry(format: NumberFormat, value: string): boolean {
  if (format === "decimal") return !isInfinite(value);
  if (format === "float") return numberFromFloat(Number(value)) === value;
  return asInt64(value) !== undefined || (/^\d{19,20}$/.test(value) && BigInt(value) < 2n ** 64n);
}

/** The number that `literal` spells, sent in `format`. Undefined if it is not a number that the format can carry. */
export function numberSentAs(format: NumberFormat, literal: string): EncodedNumber | undefined {
  const value = parseNumber(literal);
  if (value === undefined) return undefined;
  // An infinity has no precision, so its format makes no difference.
  if (isInfinite(value)) return { value };
  if (format === defaultFormat(value)) return { value };
  const isNegativeZero = value === "0" && literal.startsWith("-");
  return canCarry(format, value) ? { value, encoding: { format, isNegativeZero } } : undefined;
}

/** The format to send a number in. Replay may have replaced its digits with some that its own format cannot carry. */
export function formatToSend({ value, encoding }: EncodedNumber): NumberFormat {
  return encoding && canCarry(encoding.format, value) ? encoding.format : defaultFormat(value);
}

/** The number's text, with the sign of a negative zero. */
export function signedText({ value, encoding }: EncodedNumber): string {
  return encoding?.isNegativeZero && value === "0" ? "-0" : value;
}
