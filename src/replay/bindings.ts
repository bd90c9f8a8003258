import { expand, fromBinary, toBinary } from "../secrets/encodings.js";
import { ESCAPINGS, undoEscapes } from "../secrets/escapes.js";
import { standIn } from "../secrets/stand-ins.js";
import type { Part } from "../values/value.js";

/** What a masked part of a recorded value was found to be in a live one. Keys are parts as JSON. */
export type Learnt = Map<string, string>;

export const keyOfSecret = (id: number): string => JSON.stringify({ secret: id });

/** What an encoding was applied to, if it can be undone. A digest cannot. */
function undo(encoding: string, text: string): string | undefined {
  if (encoding.startsWith("base64") || encoding.startsWith("hex"))
    return Buffer.from(text, encoding.startsWith("hex") ? "hex" : "base64").toString();
  const escaping = ESCAPINGS.findLast(
    ({ family, pattern }) =>
      encoding.startsWith(family) && (encoding === "url-query" || !pattern.source.endsWith("\\+")),
  );
  return escaping && fromBinary(undoEscapes(toBinary(text), escaping)?.text ?? toBinary(text)).toString();
}

/** The live values of the secrets that the configuration supplies. */
export class Bindings {
  private readonly texts = new Set<string>();

  constructor(readonly known: Learnt = new Map()) {
    for (const text of known.values()) this.texts.add(text);
  }

  /** A template's text. A secret that nothing has supplied gets a stand-in. */
  fill(template: readonly Part[]): string {
    const resolved = (parts: readonly Part[]): Part[] =>
      parts.map((part) => {
        const text = typeof part === "string" ? part : this.known.get(JSON.stringify(part));
        return text ?? (typeof part === "object" && "encoding" in part ? { ...part, of: resolved(part.of) } : part);
      });
    return expand(resolved(template), standIn).toString();
  }

  /** Whether `text` has the template's literals. If so, what lies between them is added to `learnt`. */
  match(template: readonly Part[], text: string, learnt: Learnt): boolean {
    if (this.fill(template) === text) return true;
    const found: [Part, string][] = [];
    let at = 0;
    for (const [index, part] of template.entries()) {
      const next = template[index + 1];
      const isLast = index + 2 === template.length;
      const literalAt =
        typeof next !== "string" ? text.length : isLast ? text.length - next.length : text.indexOf(next, at);
      const end = typeof part === "string" ? at + part.length : literalAt;
      if (end < at || (typeof part === "string" && !text.startsWith(part, at))) return false;
      if (typeof part !== "string") found.push([part, text.slice(at, end)]);
      at = end;
    }
    return at === text.length && found.every(([part, piece]) => this.matchPart(part, piece, learnt));
  }

  /** How much of `learnt` goes against what is known: a secret with another value, or a value of another secret. */
  conflicts(learnt: Learnt): number {
    return [...learnt].filter(([key, text]) =>
      this.known.has(key) ? this.known.get(key) !== text : this.texts.has(text),
    ).length;
  }

  adopt(learnt: Learnt): void {
    for (const [key, text] of learnt) {
      this.known.set(key, text);
      this.texts.add(text);
    }
  }

  private matchPart(part: Part, text: string, learnt: Learnt): boolean {
    learnt.set(JSON.stringify(part), text);
    if (typeof part === "string" || !("encoding" in part)) return true;
    const plain = undo(part.encoding, text);
    // Only text can be taken apart. Anything else stays known as a whole.
    const isText =
      plain !== undefined &&
      !plain.includes("\uFFFD") &&
      part.of.every((inner) => typeof inner === "string" || !("bytes" in inner));
    return !isText || this.match(part.of, plain, learnt) || part.of.length === 1;
  }
}
