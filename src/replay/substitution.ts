import { Needles } from "../secrets/needles.js";
import { parseNumber } from "../values/number.js";
import { masked } from "../values/template.js";
import { mapChildren, type Part, type Value } from "../values/value.js";

/** Finds known texts in values: as a whole string or number or, if long enough, inside strings and keys. */
export class Tokens<T> {
  private readonly whole = new Map<string, T>();
  private readonly needles = new Needles<string>();

  get size(): number {
    return this.whole.size;
  }

  /** The first addition of a text wins. */
  add(text: string, meaning: T): void {
    if (text === "" || this.whole.has(text)) return;
    this.whole.set(text, meaning);
    this.needles.add(text, text);
  }

  /** A value with each occurrence replaced. `replace` may leave one as it is by returning undefined. */
  replace(value: Value, replace: (meaning: T, text: string) => string | undefined): Value {
    if (this.whole.size === 0) return value;
    const inText = (text: string, isKey = false): string => {
      if (!isKey && this.whole.has(text)) return replace(this.whole.get(text) as T, text) ?? text;
      let [result, at] = ["", 0];
      for (const { start, end, found } of this.needles.find(text)) {
        if (start < at) continue;
        [result, at] = [result + text.slice(at, start) + (replace(this.whole.get(found) as T, found) ?? found), end];
      }
      return result + text.slice(at);
    };
    const inParts = (parts: readonly Part[]): Part[] =>
      parts.map((part) =>
        typeof part === "string" ? inText(part, true) : "encoding" in part ? { ...part, of: inParts(part.of) } : part,
      );

    const visit = (node: Value): Value => {
      if (node.kind === "string")
        return node.template ? { ...node, ...masked(inParts(node.template)) } : { ...node, value: inText(node.value) };
      if (node.kind === "packed") return { ...node, content: visit(node.content) };
      if (node.kind === "number" && this.whole.has(node.value)) {
        const text = inText(node.value);
        return { ...node, kind: parseNumber(text) === undefined ? "string" : "number", value: text };
      }
      const inner = mapChildren(node, visit);
      return inner.kind === "map"
        ? { ...inner, entries: new Map([...inner.entries].map(([key, member]) => [inText(key, true), member])) }
        : inner;
    };
    return visit(value);
  }
}

/** Texts to put in place of others. */
export function substitution(pairs: Iterable<readonly [from: string, to: string]>): (value: Value) => Value {
  const tokens = new Tokens<string>();
  for (const [from, to] of pairs) if (from !== to) tokens.add(from, to);
  return (value) => tokens.replace(value, (to) => to);
}
