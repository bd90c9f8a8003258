/** Replaces known texts, such as the ids that a provider chose, wherever they occur in a value. */
import { Needles } from "../secrets/needles.js";
import { parseNumber } from "../values/number.js";
import { masked } from "../values/template.js";
import { mapChildren, type Part, type Value } from "../values/value.js";

/** Gives what to put in place of `text`, which was added to the replacer with `data`. */
type Replace<Data> = (data: Data, text: string) => string;

/**
 * A set of texts to look for, each with some data. A text is found where it is a whole string or number.
 * If it is long enough, it is also found inside longer strings and in map keys.
 */
export class TextReplacer<Data> {
  private readonly dataByText = new Map<string, Data>();
  private readonly substrings = new Needles<string>();

  get size(): number {
    return this.dataByText.size;
  }

  /** A text that was added before keeps its first data. */
  add(text: string, data: Data): void {
    if (text === "" || this.dataByText.has(text)) return;
    this.dataByText.set(text, data);
    this.substrings.add(text, text);
  }

  /** A copy of `value` with each occurrence of the texts replaced. */
  replace(value: Value, replace: Replace<Data>): Value {
    if (this.size === 0) return value;
    return this.inValue(value, (text) => replace(this.dataByText.get(text) as Data, text));
  }

  private inValue(value: Value, replace: (text: string) => string): Value {
    if (value.kind === "packed") return { ...value, content: this.inValue(value.content, replace) };
    if (value.kind === "string") {
      if (value.template) return { ...value, ...masked(value.template.map((part) => this.inPart(part, replace))) };
      const text = this.dataByText.has(value.value) ? replace(value.value) : this.inText(value.value, replace);
      return { ...value, value: text };
    }
    if (value.kind === "number" && this.dataByText.has(value.value)) {
      const text = replace(value.value);
      return { ...value, kind: parseNumber(text) === undefined ? "string" : "number", value: text };
    }
    const replaced = mapChildren(value, (child) => this.inValue(child, replace));
    if (replaced.kind !== "map") return replaced;
    const entries = new Map([...replaced.entries].map(([key, member]) => [this.inText(key, replace), member]));
    return { ...replaced, entries };
  }

  private inPart(part: Part, replace: (text: string) => string): Part {
    if (typeof part === "string") return this.inText(part, replace);
    return "encoding" in part ? { ...part, of: part.of.map((inner) => this.inPart(inner, replace)) } : part;
  }

  /** Of two occurrences that overlap, the first is replaced. */
  private inText(text: string, replace: (text: string) => string): string {
    let result = "";
    let position = 0;
    for (const { start, end, found } of this.substrings.find(text)) {
      if (start < position) continue;
      result += text.slice(position, start) + replace(found);
      position = end;
    }
    return result + text.slice(position);
  }
}

export interface Replacement {
  readonly from: string;
  readonly to: string;
}

/** A function that makes all of the replacements in a value at once, so that two texts can be swapped. */
export function substitution(replacements: Iterable<Replacement>): (value: Value) => Value {
  const replacer = new TextReplacer<string>();
  for (const { from, to } of replacements) {
    if (from !== to) replacer.add(from, to);
  }
  return (value) => replacer.replace(value, (to) => to);
}
