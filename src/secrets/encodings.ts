import { createHash } from "node:crypto";
import { TfwireError } from "../errors.js";
import { unicodeEscape } from "../values/json.js";
import type { Part } from "../values/value.js";

type Encode = (data: Buffer) => Buffer | string;

export const DIGESTS: readonly string[] = ["md5", "sha1", "sha224", "sha256", "sha384", "sha512"];

const json = (data: Buffer): string => JSON.stringify(data.toString()).slice(1, -1);

const percent = (data: Buffer, unsafe: RegExp): string =>
  data
    .toString("latin1")
    .replace(unsafe, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`);

const wrap = (data: Buffer, width: number): string =>
  data.toString().replace(new RegExp(`.{${width}}(?!$)`, "g"), "$&\n");

/** The encodings that a template can name. */
export const ENCODINGS: ReadonlyMap<string, Encode> = new Map<string, Encode>([
  ["json-go", (data) => json(data).replace(/[<>&\u2028\u2029]/g, unicodeEscape)],
  ["json", json],
  ["json-ascii", (data) => json(data).replace(/[\u0080-\uffff]/g, unicodeEscape)],
  ["url-query", (data) => percent(data, /[^\w.~ -]/g).replaceAll(" ", "+")],
  ["url", (data) => percent(data, /[^\w.~-]/g)],
  ["url-component", (data) => percent(data, /[^\w.~!*'()-]/g)],
  ["url-path", (data) => percent(data, /[^\w.~$&+=:@-]/g)],
  ["base64", (data) => data.toString("base64")],
  ["base64-unpadded", (data) => data.toString("base64").replace(/=+$/, "")],
  ["base64url", (data) => data.toString("base64").replaceAll("+", "-").replaceAll("/", "_")],
  ["base64url-unpadded", (data) => data.toString("base64url")],
  ["hex", (data) => data.toString("hex")],
  ["hex-upper", (data) => data.toString("hex").toUpperCase()],
  ["wrap-76", (data) => wrap(data, 76)],
  ["wrap-64", (data) => wrap(data, 64)],
  ["trim", (data) => data.toString().trim()],
  ["from-base64", (data) => Buffer.from(data.toString(), "base64")],
  ...DIGESTS.map((name): [string, Encode] => [name, (data) => createHash(name).update(data).digest()]),
]);

export function encode(encoding: string, data: Buffer): Buffer {
  const encoded = ENCODINGS.get(encoding)?.(data);
  if (encoded === undefined) throw new TfwireError(`there is no encoding ${JSON.stringify(encoding)}`);
  return typeof encoded === "string" ? Buffer.from(encoded) : encoded;
}

/** The bytes of a template, given the text of its secrets. */
export function expand(parts: readonly Part[], secretText: (id: number) => string): Buffer {
  return Buffer.concat(
    parts.map((part) => {
      if (typeof part === "string") return Buffer.from(part);
      if ("bytes" in part) return Buffer.from(part.bytes, "base64");
      return "secret" in part
        ? Buffer.from(secretText(part.secret))
        : encode(part.encoding, expand(part.of, secretText));
    }),
  );
}

/** The bytes that `text` is the padded base64 of, if it is. */
export function fromBase64(text: string): Buffer | undefined {
  const data = text.length % 4 === 0 ? Buffer.from(text, "base64") : undefined;
  return data?.length && data.toString("base64") === text ? data : undefined;
}

/** Text as one character per UTF-8 byte. Searching works on these, since decoded base64 need not be text. */
export function toBinary(text: string): string {
  return Buffer.byteLength(text) === text.length ? text : Buffer.from(text).toString("latin1");
}

export function fromBinary(binary: string): Buffer {
  return Buffer.from(binary, "latin1");
}
