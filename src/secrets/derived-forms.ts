/** The forms of a secret that a search cannot reach by undoing an encoding, and so must look for as they are. */
import { bytesOfText } from "../values/text.js";
import type { Part } from "../values/value.js";
import { isCommonValue } from "./common-values.js";
import { DIGESTS, encode, fromBase64, toBinary } from "./encodings.js";
import { MIN_SEARCH_LENGTH } from "./needles.js";
import { DECLARED_SENSITIVE, NAMED_BY_USER } from "./reasons.js";
import type { Secret } from "./select.js";

/** A binary string, and the template that rebuilds it from the secret. */
export type DerivedForm = readonly [binary: string, template: readonly Part[]];

/** A shorter secret may be valid base64 by chance, so it is not searched for in its decoded form. */
const MIN_BASE64_SECRET_LENGTH = 16;
/** A line of a key or a certificate, or a token that has a line to itself. */
const ENCODED_LINE = /^[\w+/=-]{20,4096}$/;
const PEM_BOUNDARY = /^-----(?:BEGIN|END) /;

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

/**
 * The lines of a secret, which stay as they are when it is indented or cut up. A script or a manifest can be secret
 * just for one value in it, so only what the user has declared secret has all of its lines searched for.
 */
export function linesOf({ text, reason }: Secret): string[] {
  const lines = text.trim().split("\n");
  if (lines.length === 1) return [];
  const isDeclared = reason === DECLARED_SENSITIVE || reason === NAMED_BY_USER;
  return lines
    .map((line) => line.trim())
    .filter((line) => line.length >= MIN_SEARCH_LENGTH && !isCommonValue(line) && !PEM_BOUNDARY.test(line))
    .filter((line) => isDeclared || ENCODED_LINE.test(line));
}
