/** The other values that a string, a number or a bool is given. */
import { parseJsonDocument, printJson } from "../values/json.js";
import { asInt64 } from "../values/number.js";
import { bool, number, string, type Value } from "../values/value.js";
import type { Edit } from "./edit.js";

/** An edit that has no place yet. */
export type Replacement = Pick<Edit, "kind" | "value" | "isOnlyPlanned">;

const SMALL_NUMBERS = ["0", "1", "-1", "1.5", "0.1"];
/**
 * The first integers that an int32, a float64 and an int64 cannot hold. They are only planned, since a number may be a
 * count of things to create, or a size to allocate.
 */
const LARGE_NUMBERS = ["2147483648", "9007199254740993", "9223372036854775808"];

const TIMESTAMP = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/;
const DURATION = /^\d{1,6}(?:ms|s|m|h)$/;

/** A name gets an ending, and not another number, which could be the name of one of the user's objects. */
function otherText(text: string): string {
  if (TIMESTAMP.test(text) || DURATION.test(text)) return text.replace(/^\d+/, (digits) => String(Number(digits) + 1));
  const document = parseJsonDocument(text);
  if (document instanceof Map) return printJson(new Map([...document, ["tfwire", true]]));
  return `${text}-tfwire`;
}

/** A different value that is likely to be as valid. A secret has none, since it would be made from the secret's text. */
export function otherValue(value: Value): Value | undefined {
  if (value.kind === "bool") return { ...value, value: !value.value };
  if (value.kind === "number") return { ...number((asInt64(value.value) ?? 1n) + 1n), type: value.type };
  if (value.kind === "string" && !value.template) return { ...value, value: otherText(value.value) };
  return undefined;
}

/** Texts that an API or a provider is likely to take for the same one. */
function spellingsOf(text: string): string[] {
  if (TIMESTAMP.test(text))
    return [text.replace("Z", "+00:00"), text.replace("Z", "+02:00"), text.replace("Z", ".500Z")];
  const document = parseJsonDocument(text);
  if (document === undefined) return [text.toUpperCase(), text.toLowerCase(), `${text}\n`, ` ${text} `];
  const reversed = document instanceof Map ? new Map([...document].reverse()) : document;
  return [printJson(reversed), `${printJson(document, true, "", 0)}\n`];
}

export function replacementsOf(value: Value): Replacement[] {
  const replacements: Replacement[] = [];
  const add = (kind: Edit["kind"], other: Value, isOnlyPlanned?: boolean): void => {
    replacements.push({ kind, value: { ...other, type: value.type }, isOnlyPlanned });
  };
  if (value.kind === "bool") add("value", bool(!value.value));
  if (value.kind === "number") {
    for (const text of SMALL_NUMBERS) add("number", number(text));
    for (const text of LARGE_NUMBERS) add("number", number(text), true);
  }
  if (value.kind === "string") {
    add("null-or-empty", string(""));
    for (const text of value.template ? [] : spellingsOf(value.value)) add("spelling", string(text));
  }
  return replacements;
}
