/** Learns the live values of masked secrets, by matching the templates of recorded strings against live strings. */

import { expand, fromBinary, toBinary } from "../secrets/encodings.js";
import { ESCAPINGS, type Escaping, undoEscapes } from "../secrets/escapes.js";
import { standIn } from "../secrets/stand-ins.js";
import { textOfBytes } from "../values/text.js";
import type { Part } from "../values/value.js";

/** The live text of masked parts of templates, by `keyOfPart`. A part is a secret, or an encoding that holds secrets. */
export type SecretTexts = Map<string, string>;

/** These keys are saved in the progress file, so their form must not change. */
function keyOfPart(part: Part): string {
  return JSON.stringify(part);
}

export function keyOfSecret(id: number): string {
  return keyOfPart({ secret: id });
}

function escapingOf(encoding: string): Escaping | undefined {
  const escapings = ESCAPINGS.filter(({ family }) => encoding.startsWith(family));
  // Of the URL encodings, only that of a query writes a space as `+`.
  const readsPlusAsSpace = (escaping: Escaping): boolean => undoEscapes("+", escaping)?.text === " ";
  return escapings.findLast((escaping) => encoding === "url-query" || !readsPlusAsSpace(escaping));
}

/** The text that `encoding` turned into `encoded`. Undefined if the encoding cannot be reversed, as a digest cannot. */
function decode(encoding: string, encoded: string): string | undefined {
  if (encoding.startsWith("base64")) return Buffer.from(encoded, "base64").toString();
  if (encoding.startsWith("hex")) return Buffer.from(encoded, "hex").toString();
  const escaping = escapingOf(encoding);
  if (!escaping) return undefined;
  const binary = toBinary(encoded);
  return fromBinary(undoEscapes(binary, escaping)?.text ?? binary).toString();
}

/** Where in `text` the masked part at `index` ends, given where it starts. Less than `start` if it cannot end. */
function endOfMaskedPart(template: readonly Part[], index: number, text: string, start: number): number {
  const next = template[index + 1];
  if (typeof next !== "string") return text.length;
  // The last literal is looked for at the end, so that the secret before it may contain the same characters.
  const isLastLiteral = index + 2 === template.length;
  return isLastLiteral ? text.length - next.length : text.indexOf(next, start);
}

/** Cuts `text` at the template's literals, into a piece for each masked part. Undefined if a literal is missing. */
function splitAtLiterals(template: readonly Part[], text: string): { part: Part; piece: string }[] | undefined {
  const pieces: { part: Part; piece: string }[] = [];
  let position = 0;
  for (const [index, part] of template.entries()) {
    if (typeof part === "string") {
      if (!text.startsWith(part, position)) return undefined;
      position += part.length;
    } else {
      const end = endOfMaskedPart(template, index, text, position);
      if (end < position) return undefined;
      pieces.push({ part, piece: text.slice(position, end) });
      position = end;
    }
  }
  return position === text.length ? pieces : undefined;
}

/** The live values of the secrets that the configuration supplies, as far as requests have shown them. */
export class LiveSecrets {
  /** Every text that some part has had. */
  private readonly seenTexts: Set<string>;

  constructor(readonly known: SecretTexts = new Map()) {
    this.seenTexts = new Set(known.values());
  }

  /** A template's live text. A secret whose value is not known gets a stand-in. */
  fill(template: readonly Part[]): string {
    const parts = template.map((part) => this.withKnownText(part));
    return textOfBytes(expand(parts, standIn));
  }

  /** Whether `text` has the template's literals. What lies between them is added to `discovered`, but not remembered. */
  match(template: readonly Part[], text: string, discovered: SecretTexts): boolean {
    if (this.fill(template) === text) return true;
    const pieces = splitAtLiterals(template, text);
    if (!pieces) return false;
    return pieces.every(({ part, piece }) => this.matchPart(part, piece, discovered));
  }

  /** How many entries contradict what is known: they give a secret another value, or the value of another secret. */
  countConflicts(discovered: SecretTexts): number {
    const conflicts = [...discovered].filter(([key, text]) =>
      this.known.has(key) ? this.known.get(key) !== text : this.seenTexts.has(text),
    );
    return conflicts.length;
  }

  remember(discovered: SecretTexts): void {
    for (const [key, text] of discovered) {
      this.known.set(key, text);
      this.seenTexts.add(text);
    }
  }

  private withKnownText(part: Part): Part {
    if (typeof part === "string") return part;
    const text = this.known.get(keyOfPart(part));
    if (text !== undefined) return text;
    return "encoding" in part ? { ...part, of: part.of.map((inner) => this.withKnownText(inner)) } : part;
  }

  private matchPart(part: Part, text: string, discovered: SecretTexts): boolean {
    discovered.set(keyOfPart(part), text);
    if (typeof part === "string" || !("encoding" in part)) return true;
    const decoded = decode(part.encoding, text);
    const hasBytes = part.of.some((inner) => typeof inner !== "string" && "bytes" in inner);
    // Only text can be split at its literals. Of a digest or of binary data, just the encoded form is learned.
    if (decoded === undefined || decoded.includes("\uFFFD") || hasBytes) return true;
    const isInnerMatch = this.match(part.of, decoded, discovered);
    // A single inner part has no literals around it that could be missing.
    return isInnerMatch || part.of.length === 1;
  }
}
