/** Changes each text and each secret's id in a value, wherever it stands. */
import type { Path } from "./path.js";
import { masked } from "./template.js";
import { renameAttributes } from "./type.js";
import { mapChildren, type Part, type Value } from "./value.js";

/** `path` is that of the leaf or, for a key, of the map or object that has it. */
export interface Rewrite {
  /** Is given strings, the literal parts of templates, keys, and the prefixes of unknowns. */
  text(text: string, path: Path): string;
  secret(id: number, path: Path): number;
}

function rewritePart(part: Part, rewrite: Rewrite, path: Path): Part {
  if (typeof part === "string") return rewrite.text(part, path);
  if ("secret" in part) return { secret: rewrite.secret(part.secret, path) };
  return "of" in part ? { ...part, of: part.of.map((inner) => rewritePart(inner, rewrite, path)) } : part;
}

function rewriteContent(value: Value, rewrite: Rewrite, path: Path): Value {
  switch (value.kind) {
    case "string":
      if (!value.template) return { ...value, value: rewrite.text(value.value, path) };
      return masked(value.template.map((part) => rewritePart(part, rewrite, path)));
    case "secret":
      return { ...value, id: rewrite.secret(value.id, path) };
    case "unknown": {
      const { prefix } = value.refinements;
      return prefix ? { ...value, refinements: { ...value.refinements, prefix: rewrite.text(prefix, path) } } : value;
    }
    case "packed":
      return { ...value, content: rewriteValue(value.content, rewrite, path) };
    case "undecodable":
      return { ...value, data: rewriteValue(value.data, rewrite, path), reason: rewrite.text(value.reason, path) };
    default: {
      const inner = mapChildren(value, (child, step) => rewriteValue(child, rewrite, [...path, step]));
      if (!("entries" in inner)) return inner;
      return { ...inner, entries: new Map([...inner.entries].map(([key, each]) => [rewrite.text(key, path), each])) };
    }
  }
}

export function rewriteValue(value: Value, rewrite: Rewrite, path: Path = []): Value {
  const content = rewriteContent(value, rewrite, path);
  // The keys of an object are in its type too.
  return value.type ? { ...content, type: renameAttributes(value.type, (name) => rewrite.text(name, path)) } : content;
}
