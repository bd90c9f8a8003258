/**
 * Strings that hold any bytes. Core does not require a string to be UTF-8, and `local_file` puts a binary file in one.
 * As in Python's `surrogateescape`, a byte that is not part of a character is kept as the lone surrogate U+DC00 plus
 * that byte. No UTF-8 decodes to one, so nothing is lost. In JSON, the byte 0xff is `\udcff`.
 */
import { isUtf8 } from "node:buffer";
import { hash } from "node:crypto";

const ESCAPE_BASE = 0xdc00;

/** With the `u` flag, this does not match the second half of a surrogate pair. */
const ESCAPED_BYTE = /[\udc80-\udcff]/u;
const ESCAPED_BYTES = /[\udc80-\udcff]/gu;
const NON_ASCII_CHARACTERS = /\P{ASCII}/gu;

/** In Latin-1: what has the form of a character of two, three or four bytes, or else one byte outside ASCII. */
const NON_ASCII_SEQUENCES = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g;

function decodeSequence(latin1: string): string {
  const data = Buffer.from(latin1, "latin1");
  return isUtf8(data) ? data.toString() : String.fromCharCode(...[...data].map((byte) => ESCAPE_BASE + byte));
}

function encodeCharacter(character: string): string {
  if (ESCAPED_BYTE.test(character)) return String.fromCharCode(character.charCodeAt(0) - ESCAPE_BASE);
  return Buffer.from(character).toString("latin1");
}

/** The string that holds these bytes. */
export function textOfBytes(data: Buffer): string {
  return isUtf8(data) ? data.toString() : data.toString("latin1").replace(NON_ASCII_SEQUENCES, decodeSequence);
}

/** The inverse of `textOfBytes`. */
export function bytesOfText(text: string): Buffer {
  if (!hasInvalidBytes(text)) return Buffer.from(text);
  return Buffer.from(text.replace(NON_ASCII_CHARACTERS, encodeCharacter), "latin1");
}

/** The digest of a string's bytes. Node hashes valid text without leaving a copy for the garbage collector. */
export function digestOfText(algorithm: string, text: string): Buffer {
  return hash(algorithm, hasInvalidBytes(text) ? bytesOfText(text) : text, "buffer");
}

export function isAscii(text: string): boolean {
  return Buffer.byteLength(text) === text.length;
}

/** A string in Unicode NFC. `normalize` would copy a long ASCII string into twice its size. */
export function inNormalForm(text: string): string {
  return isAscii(text) ? text : text.normalize();
}

/** Whether a string holds bytes that are not UTF-8. */
export function hasInvalidBytes(text: string): boolean {
  return ESCAPED_BYTE.test(text);
}

/** A string as Go writes it to JSON, and so to state and to logs: with U+FFFD for each byte that is not UTF-8. */
export function replaceInvalidBytes(text: string): string {
  return text.replace(ESCAPED_BYTES, "\uFFFD");
}
