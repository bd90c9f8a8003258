/** Learns the live values of masked secrets, by matching the templates of recorded strings against live strings. */

import { expand, fromBinary, toBinary } from "../secrets/encodings.js";
import { ESCAPINGS, type Escaping, undoEscapes } from "../secrets/escapes.js";
import { StandIns } from "../secrets/stand-in-text.js";
import { splitAtLiterals } from "../values/split-text.js";
import { secretsIn } from "../values/template.js";
import { textOfBytes } from "../values/text.js";
import type { Part } from "../values/value.js";

/** The live text of masked parts of templates, by `keyOfPart`. A part is a secret, or an encoding that holds secrets. */
export type SecretTexts = Map<string, string>;

/** These keys are saved in the progress file, so their form must not change. */
export function keyOfPart(part: Part): string {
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

/** What one comparison has found out about secrets. */
export class Discoveries {
  readonly texts: SecretTexts = new Map();
  /** The secrets whose live text is beyond doubt, by their id. */
  readonly certain = new Map<number, string>();
}

/** The literals of a template with a masked part between each two, as `splitAtLiterals` takes them. */
export function literalsOf(template: readonly Part[]): string[] {
  const literals = [""];
  for (const part of template) {
    if (typeof part === "string") literals[literals.length - 1] += part;
    else literals.push("");
  }
  return literals;
}

/** The live values of the secrets that the configuration supplies, as far as requests have shown them. */
export class LiveSecrets {
  /** Every text that some part has had. */
  private readonly seenTexts: Set<string>;
  /** What this command has shown for certain. The next command or test file may give a secret another value. */
  private readonly certain = new Map<number, string>();

  /**
   * `loose` are the secrets for which no text is ever certain. Those `inState` may come as their stand-in from a state
   * that replay has supplied, beside their live value from the configuration.
   */
  constructor(
    readonly known: SecretTexts = new Map(),
    private readonly loose: ReadonlySet<number> = new Set(),
    private readonly standIns: StandIns = new StandIns(),
    private readonly inState: ReadonlySet<number> = new Set(),
  ) {
    this.seenTexts = new Set([...known.values(), ...[...inState].map(standIns.textOf)]);
  }

  /** A secret's live text or, if that is not known, its stand-in. */
  textOf(id: number): string {
    return this.known.get(keyOfSecret(id)) ?? this.standIns.textOf(id);
  }

  forgetCertainties(): void {
    this.certain.clear();
  }

  /** A template's live text. A secret whose value is not known gets a stand-in. */
  fill(template: readonly Part[]): string {
    const parts = template.map((part) => this.withKnownText(part));
    return textOfBytes(expand(parts, this.standIns.textOf));
  }

  /**
   * Whether `text` has the template's literals, and gives no secret another value than it has had in this command. What
   * lies between the literals is added to `found`, but not remembered.
   */
  match(template: readonly Part[], text: string, found: Discoveries, isCertain = true): boolean {
    if (this.textInState(template) === text || this.isFilledAs(template, text, found, isCertain)) return true;
    const certainText = (part: Part): string | undefined =>
      isCertain && typeof part === "object" && "secret" in part ? this.certainText(part.secret, found) : undefined;
    const open = template.map((part) => certainText(part) ?? part);
    const maskedParts = open.filter((part) => typeof part !== "string");
    if (maskedParts.length === 0) return open.join("") === text;
    const split = splitAtLiterals(text, literalsOf(open));
    if (!split) return false;
    return maskedParts.every((part, index) =>
      this.matchPart(part, split.gaps[index] ?? "", found, isCertain && split.isCertain),
    );
  }

  /** The text of a template in a state that replay has supplied, if it can be in one. It says nothing about live secrets. */
  textInState(template: readonly Part[]): string | undefined {
    const isInState = this.inState.size > 0 && secretsIn(template).some((id) => this.inState.has(id));
    return isInState ? textOfBytes(expand(template, this.standIns.textOf)) : undefined;
  }

  /** Whether some masked part has had this text. */
  hasSeen(text: string): boolean {
    return this.seenTexts.has(text);
  }

  /** How many entries contradict what is known: they give a secret another value, or the value of another secret. */
  countConflicts({ texts }: Discoveries): number {
    const conflicts = [...texts].filter(([key, text]) =>
      this.known.has(key) ? this.known.get(key) !== text : this.seenTexts.has(text),
    );
    return conflicts.length;
  }

  remember({ texts, certain }: Discoveries): void {
    for (const [key, text] of texts) {
      this.known.set(key, text);
      this.seenTexts.add(text);
    }
    for (const [id, text] of certain) this.certain.set(id, text);
  }

  private certainText(id: number, found: Discoveries): string | undefined {
    return found.certain.get(id) ?? this.certain.get(id);
  }

  /** Notes that a secret has this text. Returns false if it certainly has another. */
  private confirm(id: number, text: string, found: Discoveries): boolean {
    if (this.loose.has(id)) return true;
    if ((this.certainText(id, found) ?? text) !== text) return false;
    found.certain.set(id, text);
    return true;
  }

  /** Whether the texts that are known already give `text`. That settles how to cut it, even where its literals do not. */
  private isFilledAs(template: readonly Part[], text: string, found: Discoveries, isCertain: boolean): boolean {
    if (this.fill(template) !== text) return false;
    const plainIds = secretsIn(template.filter((part) => typeof part === "object" && "secret" in part));
    const knownIds = isCertain ? plainIds.filter((id) => this.known.has(keyOfSecret(id))) : [];
    return knownIds.every((id) => this.confirm(id, this.fill([{ secret: id }]), found));
  }

  private withKnownText(part: Part): Part {
    if (typeof part === "string") return part;
    const text = this.known.get(keyOfPart(part));
    if (text !== undefined) return text;
    return "encoding" in part ? { ...part, of: part.of.map((inner) => this.withKnownText(inner)) } : part;
  }

  private matchPart(part: Exclude<Part, string>, text: string, found: Discoveries, isCertain: boolean): boolean {
    if (this.textInState([part]) === text) return true;
    found.texts.set(keyOfPart(part), text);
    if ("secret" in part) return !isCertain || this.confirm(part.secret, text, found);
    if ("bytes" in part) return true;
    const decoded = decode(part.encoding, text);
    const hasBytes = part.of.some((inner) => typeof inner !== "string" && "bytes" in inner);
    // Only text can be split at its literals. Of a digest or of binary data, just the encoded form is learned.
    if (decoded === undefined || decoded.includes("\uFFFD") || hasBytes) return true;
    return this.match(part.of, decoded, found, isCertain);
  }
}
