/** Makes up the text of stand-ins, in the shapes that a fixture gives for its secrets. */
import { createHash } from "node:crypto";
import { ensure } from "../collections.js";
import type { CharacterRun, SecretShape } from "../model/secret-shape.js";
import { leafTexts, type Value } from "../values/value.js";
import { encode } from "./encodings.js";
import { MIN_SEARCH_LENGTH } from "./needles.js";
import { privateKeyLike, type SeededBytes } from "./private-keys.js";

const LETTERS = "abcdefghijklmnopqrstuvwxyz";
const ALPHABETS: Readonly<Record<string, string>> = {
  a: LETTERS,
  A: LETTERS.toUpperCase(),
  f: "abcdef",
  F: "ABCDEF",
  0: "0123456789",
  é: "àçéñöü",
};

function seededBytes(seed: string): SeededBytes {
  let count = 0;
  return (length) => createHash("shake256", { outputLength: length }).update(`${seed} ${count++}`).digest();
}

/** The classes take turns, so that each has an equal share of the characters. */
function textOfRun({ length, like }: CharacterRun, next: SeededBytes): string {
  const alphabets = [...like].map((sample) => ALPHABETS[sample] ?? sample);
  const characters = next(length).map((byte, index) => {
    const alphabet = alphabets[index % alphabets.length] ?? "";
    return alphabet.charCodeAt(byte % alphabet.length);
  });
  const text = Buffer.from(characters).toString("latin1");
  // A number that starts with 1 is valid in JSON, and with up to three digits also as a part of an IP address.
  return like === "0" ? `1${text.slice(1)}` : text;
}

function textOfShape(shape: SecretShape, next: SeededBytes): string {
  const texts = shape.map((part) => {
    if (typeof part === "string") return part;
    if ("like" in part) return textOfRun(part, next);
    if ("key" in part) return privateKeyLike(part, next);
    return encode(part.encoding, Buffer.from(textOfShape(part.of, next))).toString();
  });
  return texts.join("");
}

/**
 * The stand-in for a secret whose shape is not known. It has only letters and digits, so that no escaping changes it.
 * It is padded, so that none contains another.
 */
export function plainStandIn(id: number): string {
  return `TfwireStandIn${String(id).padStart(5, "0")}`;
}

/** The stand-ins for the secrets of one fixture. Each depends only on the secret's id and shape. */
export class StandIns {
  private readonly texts = new Map<number, string>();

  constructor(private readonly shapeOf: (id: number) => SecretShape | undefined = () => undefined) {}

  readonly textOf = (id: number): string =>
    ensure(this.texts, id, () => {
      const shape = this.shapeOf(id);
      return shape ? textOfShape(shape, seededBytes(`tfwire stand-in ${id}`)) : plainStandIn(id);
    });

  /** Whether a value holds one of the stand-ins that have been made so far, perhaps in another case. */
  occurIn(value: Value): boolean {
    const made = [...this.texts.values()].filter(({ length }) => length >= MIN_SEARCH_LENGTH);
    const texts = leafTexts(value).map((text) => text.toLowerCase());
    return made.some((standIn) => texts.some((text) => text.includes(standIn.toLowerCase())));
  }
}
