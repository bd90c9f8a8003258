import { Encoder, ExtData } from "@msgpack/msgpack";
import { conform } from "./conform.js";
import { printJson } from "./json.js";
import { REFINED_UNKNOWN } from "./msgpack-decode.js";
import { asExactFloat, asInt64 } from "./number.js";
import { MAX_DEPTH, type Path, ValueError } from "./path.js";
import { type Type, typeToJson } from "./type.js";
import type { Bound, Refinements, Value } from "./value.js";

const encoder = new Encoder({ useBigInt64: true, sortKeys: true, maxDepth: MAX_DEPTH * 2 + 2 });

/** Encodes a value of `type` as a DynamicValue's MessagePack. */
export function encodeMsgpack(value: Value, type: Type): Uint8Array {
  return encoder.encode(encodable(conform(value, type), []));
}

function encodable(value: Value, path: Path): unknown {
  const content = encodableContent(value, path);
  return value.type ? [Buffer.from(printJson(typeToJson(value.type))), content] : content;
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

function encodableNumber(text: string): number | bigint | string {
  const integer = asInt64(text);
  if (integer === undefined) return asExactFloat(text) ?? text;
  // The encoder gives every bigint nine bytes, so 32-bit integers go to it as numbers.
  return integer >= -(2n ** 31n) && integer < 2n ** 32n ? Number(integer) : integer;
}

function encodeUnknown({ nullable, prefix, min, max, minLength, maxLength }: Refinements): ExtData {
  const bound = (limit: Bound | undefined): unknown => limit && [encodableNumber(limit.value), limit.inclusive];
  const pairs = [nullable, prefix, bound(min), bound(max), minLength, maxLength].flatMap((refinement, index) =>
    refinement === undefined ? [] : [Buffer.concat([encoder.encode(index + 1), encoder.encode(refinement)])],
  );
  if (pairs.length === 0) return new ExtData(0, Uint8Array.of(0));
  // The keys are integers, which no JavaScript object can hold, so the fixmap header is written here.
  return new ExtData(REFINED_UNKNOWN, Buffer.concat([Uint8Array.of(0x80 + pairs.length), ...pairs]));
}
