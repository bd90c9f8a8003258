/** The forms of a secret that a search cannot reach by undoing an encoding, and so must look for as they are. */
import { bytesOfText } from "../values/text.js";
import type { Part } from "../values/value.js";
import { DIGESTS, encode, fromBase64, toBinary } from "./encodings.js";

/** A binary string, and the template that rebuilds it from the secret. */
export type DerivedForm = readonly [binary: string, template: readonly Part[]];

/** A shorter secret may be valid base64 by chance, so it is not searched for in its decoded form. */
const MIN_BASE64_SECRET_LENGTH = 16;

/** The digests of a text and, if it is base64, those of the bytes that it encodes. */
export function digestsOf(text: string, template: readonly Part[]): DerivedForm[] {
  const digests = (data: Buffer, of: readonly Part[]): DerivedForm[] =>
    DIGESTS.map((encoding) => [encode(encoding, data).toString("latin1"), [{ encoding, of }]]);
  const decoded = fromBase64(text);
  const ofDecoded = decoded ? digests(decoded, [{ encoding: "from-base64", of: template }]) : [];
  return [...digests(bytesOfText(text), template), ...ofDecoded];
}

export function derivedForms(text: string, template: readonly Part[]): DerivedForm[] {
  const forms = digestsOf(text, template);
  const trimmed = text.trim();
  if (trimmed !== text) forms.push([toBinary(trimmed), [{ encoding: "trim", of: template }]]);
  const decoded = text.length >= MIN_BASE64_SECRET_LENGTH ? fromBase64(text) : undefined;
  if (decoded) forms.push([decoded.toString("latin1"), [{ encoding: "from-base64", of: template }]]);
  return forms;
}
