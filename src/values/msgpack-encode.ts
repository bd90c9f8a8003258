import { Encoder, ExtData } from "@msgpack/msgpack";
import { conform } from "./conform.js";
import { printJson } from "./json.js";
import { REFINED_UNKNOWN_EXTENSION, REFINEMENT_KEYS } from "./msgpack-unknown.js";
import { asExactFloat, asInt64 } from "./number.js";
import { MAX_DEPTH, type Path, ValueError } from "./path.js";
import { type Type, typeToJson } from "./type.js";
import type { Bound, Refinements, Value } from "./value.js";

const FIXMAP_HEADER = 0x80;

// A level of a value takes two levels of MessagePack where it is paired with its type.
const encoder = new Encoder({ useBigInt64: true, sortKeys: true, maxDepth: MAX_DEPTH * 2 + 2 });

/** Encodes a value of `type` as a DynamicValue's MessagePack. */
export function encodeMsgpack(value: Value, type: Type): Uint8Array {
  return encoder.encode(encodable(conform(value, type), []));
}

/** A value as the plain data that the library encodes. In a dynamic position, that is a pair of type and value. */
function encodable(value: Value, path: Path): unknown {
  const content = encodableContent(value, path);
  if (!value.type) return content;
  const typeJson = printJson(typeToJson(value.type));
  return [Buffer.from(typeJson), content];
}

function encodableContent(value: Value, path: Path): unknown {
  if ("items" in value) return value.items.map((item, index) => encodable(item, [...path, index]));
  if ("entries" in value) {
    // With no prototype, `__proto__` is a key like any other.
    const members: Record<string, unknown> = Object.create(null);
    for (const [name, item] of value.entries) members[name] = encodable(item, [...path, name]);
    return members;
  }
  if (value.kind === "null") return null;
  if (value.kind === "unknown") return encodeUnknown(value.refinements);
  if (value.kind === "number") return encodableNumber(value.value);
  if (value.kind === "bool" || (value.kind === "string" && !value.template)) return value.value;
  throw new ValueError(path, "a masked or undecodable value cannot be encoded");
}

/** An integer if the number fits int64, a float if one holds it exactly, and otherwise text. */
function encodableNumber(text: string): number | bigint | string {
  const integer = asInt64(text);
  if (integer === undefined) return asExactFloat(text) ?? text;
  // The encoder gives every bigint nine bytes, so 32-bit integers go to it as numbers.
  const fits32Bits = integer >= -(2n ** 31n) && integer < 2n ** 32n;
  return fits32Bits ? Number(integer) : integer;
}

function encodableBound(bound: Bound | undefined): unknown {
  return bound && [encodableNumber(bound.value), bound.inclusive];
}

function encodeUnknown(refinements: Refinements): ExtData {
  const entries: Buffer[] = [];
  const add = (key: number, refinement: unknown): void => {
    if (refinement !== undefined) entries.push(Buffer.concat([encoder.encode(key), encoder.encode(refinement)]));
  };
  add(REFINEMENT_KEYS.nullable, refinements.nullable);
  add(REFINEMENT_KEYS.prefix, refinements.prefix);
  add(REFINEMENT_KEYS.min, encodableBound(refinements.min));
  add(REFINEMENT_KEYS.max, encodableBound(refinements.max));
  add(REFINEMENT_KEYS.minLength, refinements.minLength);
  add(REFINEMENT_KEYS.maxLength, refinements.maxLength);
  if (entries.length === 0) return new ExtData(0, Uint8Array.of(0));
  // The map's keys are integers, which no JavaScript object can have, so its header is written here.
  const header = Uint8Array.of(FIXMAP_HEADER + entries.length);
  return new ExtData(REFINED_UNKNOWN_EXTENSION, Buffer.concat([header, ...entries]));
}
