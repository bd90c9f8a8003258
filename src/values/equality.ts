import { hash } from "node:crypto";
import { compareText } from "../collections.js";
import { isTypeWrapper } from "./type-wrapper.js";
import { asBuffer, get, type Value } from "./value.js";

/** Longer text is replaced by its hash, so that keys stay small. */
const MAX_INLINE_LENGTH = 200;

function shorten(text: string): string {
  return text.length > MAX_INLINE_LENGTH ? `#${hash("sha1", text, "base64")}` : text;
}

function joinEntries(entries: Iterable<readonly [string, string]>): string {
  const sorted = [...entries].sort(([a], [b]) => compareText(a, b));
  return `{${sorted.map(([name, key]) => `${name.length}:${name}${key}`).join(",")}}`;
}

function leafKey(value: Value): string {
  switch (value.kind) {
    case "string": {
      const text = value.template ? JSON.stringify(value.template) : value.value.normalize();
      return `${value.template ? "t" : "s"}${text.length}:${shorten(text)}`;
    }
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

/** Text that two values share exactly when they are the same. */
export function exactKey(value: Value): string {
  if ("entries" in value) return shorten(joinEntries([...value.entries].map(([name, item]) => [name, exactKey(item)])));
  if (!("items" in value)) return leafKey(value);
  const keys = value.items.map(exactKey);
  return shorten(`[${(value.kind === "set" ? keys.sort() : keys).join(",")}]`);
}

/** Core's equality: sets in any order, strings in NFC, unknown equal to unknown, refinements ignored. */
export function same(a: Value, b: Value): boolean {
  return a === b || exactKey(a) === exactKey(b);
}

function looseKey(value: Value): string {
  if (value.kind === "null" || value.kind === "unknown") return "";
  if (value.kind === "number") return leafKey({ kind: "string", value: value.value });
  if ("items" in value) return value.items.length === 0 ? "" : `[${value.items.map(looseKey).sort().join(",")}]`;
  if (!("entries" in value)) return leafKey(value);
  if (isTypeWrapper(value)) return looseKey(get(value, "value"));
  const entries = [...value.entries]
    .map(([name, item]) => [name, looseKey(item)] as const)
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
