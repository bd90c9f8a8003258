import { Encoder, ExtData } from "@msgpack/msgpack";
import { conform } from "./conform.js";
import { printJson } from "./json.js";
import { REFINED_UNKNOWN_EXTENSION, REFINEMENT_KEYS } from "./msgpack-unknown.js";
import { type EncodedNumber, formatToSend, signedText } from "./number-encoding.js";
import { type Path, ValueError } from "./path.js";
import { bytesOfText, hasInvalidBytes } from "./text.js";
import { type Type, typeToJson } from "./type.js";
import type { Bound, Refinements, Value } from "./value.js";

/**
 * For each family with a length: the first byte of its `fix` format and the greatest length that fits there, and the
 * first byte of its format with a 16-bit length. The next byte is that of the format with a 32-bit length.
 */
const HEADERS = {
  str: { fix: 0xa0, maxFixLength: 31, sized: 0xda },
  array: { fix: 0x90, maxFixLength: 15, sized: 0xdc },
  map: { fix: 0x80, maxFixLength: 15, sized: 0xde },
} as const;
const STR8 = 0xd9;

/** It encodes the leaves. It cannot write a `str` that is not UTF-8, or a map with such keys or with integer keys. */
const encoder = new Encoder({ useBigInt64: true });
/** It writes every number as a float64, even a whole one. */
const floatEncoder = new Encoder({ forceIntegerToFloat: true });

/** Encodes a value of `type` as a DynamicValue's MessagePack. */
export function encodeMsgpack(value: Value, type: Type): Uint8Array {
  const chunks: Uint8Array[] = [];
  writeValue(chunks, conform(value, type), []);
  return Buffer.concat(chunks);
}

function header(family: keyof typeof HEADERS, length: number): Uint8Array {
  const { fix, maxFixLength, sized } = HEADERS[family];
  if (length <= maxFixLength) return Uint8Array.of(fix + length);
  if (family === "str" && length <= 0xff) return Uint8Array.of(STR8, length);
  const width = length <= 0xffff ? 2 : 4;
  const data = Buffer.alloc(1 + width, width === 2 ? sized : sized + 1);
  data.writeUIntBE(length, 1, width);
  return data;
}

function encodeText(text: string): Uint8Array {
  if (!hasInvalidBytes(text)) return encoder.encode(text);
  const data = bytesOfText(text);
  return Buffer.concat([header("str", data.length), data]);
}

/** In a dynamic position, a value is written as a pair of its type and itself. */
function writeValue(chunks: Uint8Array[], value: Value, path: Path): void {
  if (value.type) {
    const typeJson = printJson(typeToJson(value.type));
    chunks.push(header("array", 2), encoder.encode(Buffer.from(typeJson)));
  }
  if ("items" in value) {
    chunks.push(header("array", value.items.length));
    for (const [index, item] of value.items.entries()) writeValue(chunks, item, [...path, index]);
  } else if ("entries" in value) {
    chunks.push(header("map", value.entries.size));
    for (const [name, member] of value.entries) {
      chunks.push(encodeText(name));
      writeValue(chunks, member, [...path, name]);
    }
  } else {
    chunks.push(encodeLeaf(value, path));
  }
}

function encodeLeaf(value: Value, path: Path): Uint8Array {
  if (value.kind === "null") return encoder.encode(null);
  if (value.kind === "unknown") return encoder.encode(encodeUnknown(value.refinements));
  if (value.kind === "number") return encodeNumber(value);
  if (value.kind === "bool") return encoder.encode(value.value);
  if (value.kind === "string" && !value.template) return encodeText(value.value);
  throw new ValueError(path, "a masked or undecodable value cannot be encoded");
}

function encodeInteger(integer: bigint): Uint8Array {
  // The encoder gives every bigint nine bytes, so 32-bit integers go to it as numbers.
  const fits32Bits = integer >= -(2n ** 31n) && integer < 2n ** 32n;
  return encoder.encode(fits32Bits ? Number(integer) : integer);
}

function encodeNumber(number: EncodedNumber): Uint8Array {
  const text = signedText(number);
  switch (formatToSend(number)) {
    case "integer":
      return encodeInteger(BigInt(text));
    case "float":
      return floatEncoder.encode(Number(text));
    case "decimal":
      return encodeText(text);
  }
}

function encodeRefinement(refinement: boolean | number | string | Bound): Uint8Array {
  if (typeof refinement === "string") return encodeText(refinement);
  if (typeof refinement !== "object") return encoder.encode(refinement);
  return Buffer.concat([header("array", 2), encodeNumber(refinement), encoder.encode(refinement.inclusive)]);
}

function encodeUnknown(refinements: Refinements): ExtData {
  const entries: Buffer[] = [];
  const add = (key: number, refinement: Refinements[keyof Refinements]): void => {
    if (refinement !== undefined) entries.push(Buffer.concat([encoder.encode(key), encodeRefinement(refinement)]));
  };
  add(REFINEMENT_KEYS.nullable, refinements.nullable);
  add(REFINEMENT_KEYS.prefix, refinements.prefix);
  add(REFINEMENT_KEYS.min, refinements.min);
  add(REFINEMENT_KEYS.max, refinements.max);
  add(REFINEMENT_KEYS.minLength, refinements.minLength);
  add(REFINEMENT_KEYS.maxLength, refinements.maxLength);
  if (entries.length === 0) return new ExtData(0, Uint8Array.of(0));
  return new ExtData(REFINED_UNKNOWN_EXTENSION, Buffer.concat([header("map", entries.length), ...entries]));
}
