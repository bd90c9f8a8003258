/** Comparing values through text keys, which lets sets be matched in a Map and not element by element. */

import { hash } from "node:crypto";
import { compareText } from "../collections.js";
import { shortestFloatDigits } from "./number.js";
import { digestOfText, inNormalForm, replaceInvalidBytes } from "./text.js";
import { formatType } from "./type.js";
import { isTypeWrapper } from "./type-wrapper.js";
import { asBuffer, get, isWhollyKnown, type Value } from "./value.js";

/** Longer text is replaced by its hash, so that keys stay small. */
const MAX_INLINE_LENGTH = 200;

function shorten(text: string): string {
  return text.length > MAX_INLINE_LENGTH ? `#${digestOfText("sha1", text).toString("base64")}` : text;
}

/** The key of a map or an object. Each name has its length before it, so that no name can imitate a separator. */
function joinEntries(entries: Iterable<readonly [string, string]>): string {
  const sorted = [...entries].sort(([a], [b]) => compareText(a, b));
  const members = sorted.map(([name, key]) => `${name.length}:${name}${key}`);
  return `{${members.join(",")}}`;
}

function textKey(tag: string, text: string): string {
  return `${tag}${text.length}:${shorten(text)}`;
}

/** The first character of a key tells the kinds of leaf apart. */
function leafKey(value: Value): string {
  switch (value.kind) {
    case "string":
      return value.template ? textKey("t", JSON.stringify(value.template)) : textKey("s", inNormalForm(value.value));
    case "number":
    case "bool":
      return `=${value.value}`;
    case "bytes":
      return `b${shorten(asBuffer(value.bytes).toString("base64"))}`;
    case "packed":
      return `p${exactKey(value.content)}`;
    case "undecodable":
      return `u${exactKey(value.data)}`;
    case "secret":
      return `$${value.id}`;
    default:
      return value.kind;
  }
}

/** Joins the keys of a container's members. `keyOf` gives those. */
function contentKey(value: Value, keyOf: (member: Value) => string): string {
  if ("entries" in value) {
    const memberKeys = [...value.entries].map(([name, member]) => [name, keyOf(member)] as const);
    return shorten(joinEntries(memberKeys));
  }
  if ("items" in value) {
    const itemKeys = value.items.map(keyOf);
    if (value.kind === "set") itemKeys.sort();
    return shorten(`[${itemKeys.join(",")}]`);
  }
  return leafKey(value);
}

/** A text that is equal for two values exactly when they are `same`. */
export function exactKey(value: Value): string {
  return contentKey(value, exactKey);
}

/** A text that is equal for two values exactly when they are `sameWithTypes`. */
export function typedKey(value: Value): string {
  const key = contentKey(value, typedKey);
  return value.type ? textKey("T", formatType(value.type)) + key : key;
}

/**
 * Whether two values are equal, much as go-cty's `Value.RawEquals` decides it. Sets may be in any order, strings are
 * compared in Unicode NFC, and any unknown equals any other. Types and refinements are ignored.
 */
export function same(a: Value, b: Value): boolean {
  return a === b || exactKey(a) === exactKey(b);
}

/** Like `same`, but the types that the values carry must be equal too. Both must come from `asCoreReads`. */
export function sameWithTypes(a: Value, b: Value): boolean {
  return a === b || typedKey(a) === typedKey(b);
}

/** A string or a number as core writes it to state, which loses invalid bytes and the last digits of large floats. */
function asInState(text: string): string {
  return shortestFloatDigits(inNormalForm(replaceInvalidBytes(text)));
}

/** The key behind `fingerprint`. It is the empty string for a value that is null, unknown or empty. */
function looseKey(value: Value): string {
  if (value.kind === "null" || value.kind === "unknown") return "";
  // Without a schema, a number that was sent as text cannot be told from a string.
  if (value.kind === "number" || (value.kind === "string" && !value.template)) {
    return textKey("s", asInState(value.value));
  }
  if ("items" in value) {
    const itemKeys = value.items.map(looseKey).sort();
    return itemKeys.length === 0 ? "" : `[${itemKeys.join(",")}]`;
  }
  if (!("entries" in value)) return leafKey(value);
  if (isTypeWrapper(value)) return looseKey(get(value, "value"));
  const entries = [...value.entries]
    .map(([name, item]) => [asInState(name), looseKey(item)] as const)
    .filter(([, key]) => key !== "");
  return entries.length === 0 ? "" : joinEntries(entries);
}

/**
 * A short hash that is the same for an object on the wire, in raw state and in a plan file, with or
 * without its schema. It ignores order, and members that are null, unknown or empty.
 */
export function fingerprint(value: Value): string {
  return hash("sha1", looseKey(value), "base64").slice(0, 16);
}

/** The elements that a set keeps. Two elements with unknowns are never equal, so each of those is kept. */
export function distinctElements(items: readonly Value[]): Value[] {
  return [...new Map(items.map((item, index) => [isWhollyKnown(item) ? exactKey(item) : index, item])).values()];
}
