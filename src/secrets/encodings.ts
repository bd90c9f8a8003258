/** The encodings in which a secret can appear, and the rebuilding of a masked string from its template. */

import { createHash } from "node:crypto";
import { TfwireError } from "../errors.js";
import { unicodeEscape } from "../values/json.js";
import { bytesOfText, isAscii, textOfBytes } from "../values/text.js";
import type { Part } from "../values/value.js";

type Encoder = (data: Buffer) => Buffer | string;

/** The hash algorithms whose digests of a secret are masked. */
export const DIGESTS: readonly string[] = ["md5", "sha1", "sha224", "sha256", "sha384", "sha512"];

/** The inside of a JSON string, without its quotes. */
function jsonEscape(data: Buffer): string {
  return JSON.stringify(data.toString()).slice(1, -1);
}

function percentEncode(data: Buffer, unsafeByte: RegExp): string {
  return data.toString("latin1").replace(unsafeByte, (byte) => {
    const digits = byte.charCodeAt(0).toString(16).toUpperCase();
    return `%${digits.padStart(2, "0")}`;
  });
}

function wrapLines(data: Buffer, width: number): string {
  const fullLine = new RegExp(`.{${width}}(?!$)`, "g");
  return data.toString().replace(fullLine, "$&\n");
}

/**
 * The encodings that a template can name. Fixtures store these names. Those that start with the same word form a
 * family, and the first of a family is its default.
 */
export const ENCODINGS: ReadonlyMap<string, Encoder> = new Map<string, Encoder>([
  ["json-go", (data) => jsonEscape(data).replace(/[<>&\u2028\u2029]/g, unicodeEscape)],
  ["json", jsonEscape],
  ["json-ascii", (data) => jsonEscape(data).replace(/[\u0080-\uffff]/g, unicodeEscape)],
  ["url-query", (data) => percentEncode(data, /[^\w.~ -]/g).replaceAll(" ", "+")],
  ["url", (data) => percentEncode(data, /[^\w.~-]/g)],
  ["url-component", (data) => percentEncode(data, /[^\w.~!*'()-]/g)],
  ["url-path", (data) => percentEncode(data, /[^\w.~$&+=:@-]/g)],
  ["base64", (data) => data.toString("base64")],
  ["base64-unpadded", (data) => data.toString("base64").replaceAll("=", "")],
  ["base64url", (data) => data.toString("base64").replaceAll("+", "-").replaceAll("/", "_")],
  ["base64url-unpadded", (data) => data.toString("base64url")],
  ["hex", (data) => data.toString("hex")],
  ["hex-upper", (data) => data.toString("hex").toUpperCase()],
  ["wrap-76", (data) => wrapLines(data, 76)],
  ["wrap-64", (data) => wrapLines(data, 64)],
  ["trim", (data) => textOfBytes(data).trim()],
  ["from-base64", (data) => Buffer.from(data.toString(), "base64")],
  ...DIGESTS.map((name): [string, Encoder] => [name, (data) => createHash(name).update(data).digest()]),
]);

/** Applies the encoding of this name. */
export function encode(encoding: string, data: Buffer): Buffer {
  const encoder = ENCODINGS.get(encoding);
  if (!encoder) throw new TfwireError(`there is no encoding ${JSON.stringify(encoding)}`);
  const encoded = encoder(data);
  return typeof encoded === "string" ? bytesOfText(encoded) : encoded;
}

/** The bytes that a template stands for, given the text of its secrets. */
export function expand(parts: readonly Part[], secretText: (id: number) => string): Buffer {
  const pieces = parts.map((part) => {
    if (typeof part === "string") return bytesOfText(part);
    if ("bytes" in part) return Buffer.from(part.bytes, "base64");
    if ("secret" in part) return bytesOfText(secretText(part.secret));
    return encode(part.encoding, expand(part.of, secretText));
  });
  return Buffer.concat(pieces);
}

/** Decodes `text` if it is exactly the padded base64 of some bytes. Node's own decoder accepts anything. */
export function fromBase64(text: string): Buffer | undefined {
  if (text === "" || text.length % 4 !== 0) return undefined;
  const data = Buffer.from(text, "base64");
  return data.toString("base64") === text ? data : undefined;
}

/**
 * Text as a binary string, which has one character for each UTF-8 byte. Secrets are searched for in binary strings,
 * because decoded base64 need not be text.
 */
export function toBinary(text: string): string {
  return isAscii(text) ? text : bytesOfText(text).toString("latin1");
}

/** The bytes of a binary string. */
export function fromBinary(binary: string): Buffer {
  return Buffer.from(binary, "latin1");
}
