/** The order in which core sends the elements of a set. It imitates `cty.setRules.Less` and `cty.appendSetHashBytes`. */
import { compareText } from "../collections.js";
import { distinctElements } from "./equality.js";
import { compareNumbers } from "./number.js";
import { bytesOfText } from "./text.js";
import { mapChildren, type Value } from "./value.js";

function hashText(value: Value): string {
  const joined = (texts: readonly string[]): string => texts.map((text) => `${text};`).join("");
  switch (value.kind) {
    case "string":
      return JSON.stringify(value.value);
    case "number":
      return value.value;
    case "bool":
      return value.value ? "T" : "F";
    case "list":
    case "set":
      return `[${joined(value.items.map(hashText))}]`;
    case "tuple":
      return `<${joined(value.items.map(hashText))}>`;
    case "map":
    case "object": {
      const entries = [...value.entries].sort(([a], [b]) => compareText(a, b));
      if (value.kind === "object") return `<${joined(entries.map(([, member]) => hashText(member)))}>`;
      return `{${joined(entries.map(([key, member]) => `${JSON.stringify(key)}:${hashText(member)}`))}}`;
    }
    default:
      return value.kind === "unknown" ? "?" : "~";
  }
}

/** Known elements come first, then unknown ones, and null is last. */
function rankOf({ kind }: Value): number {
  return ["unknown", "null"].indexOf(kind);
}

function compareElements(a: Value, b: Value): number {
  if (rankOf(a) !== rankOf(b)) return rankOf(a) - rankOf(b);
  if (a.kind === "number" && b.kind === "number") return compareNumbers(a.value, b.value);
  const bytesOf = (value: Value): Buffer => bytesOfText(value.kind === "string" ? value.value : hashText(value));
  return Buffer.compare(bytesOf(a), bytesOf(b));
}

/** A value with each set in core's order, and with no element twice. */
export function withSetsInOrder(value: Value): Value {
  const ordered = mapChildren(value, withSetsInOrder);
  if (ordered.kind !== "set") return ordered;
  return { ...ordered, items: distinctElements(ordered.items).sort(compareElements) };
}
