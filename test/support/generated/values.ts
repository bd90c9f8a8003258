/** Random types and values, and their forms in MessagePack and HCL. */
import { hclString } from "../../../src/terraform/hcl.js";
import { printJson } from "../../../src/values/json.js";
import { encodeMsgpack } from "../../../src/values/msgpack-encode.js";
import {
  BOOL,
  DYNAMIC,
  memberType,
  NUMBER,
  objectType,
  STRING,
  type Type,
  typeToJson,
} from "../../../src/values/type.js";
import {
  bool,
  childrenOf,
  isContainer,
  NULL,
  number,
  string,
  typeOf,
  UNKNOWN,
  type Value,
} from "../../../src/values/value.js";
import type { Random } from "./random.js";

// There are few leaves, so that two random values are often equal.
const STRINGS = ["", "a", "ab", "1", "\u00e9"];
const NUMBERS = ["0", "1", "2", "0.5", "0.1", "1152921504606846976", "1152921504606847000"];
export const KEYS = ["k", "l", "\u00e9"];

/** A type with `dynamic` only outside collections, which is all that the plugin framework allows. */
export function randomType(random: Random, depth = 2, mayBeDynamic = true): Type {
  const kind = random.pick(["leaf", "leaf", "leaf", ...(depth > 0 ? ["list", "set", "map", "tuple", "object"] : [])]);
  const member = () => randomType(random, depth - 1, mayBeDynamic);
  if (kind === "leaf") return random.pick([STRING, STRING, NUMBER, NUMBER, BOOL, ...(mayBeDynamic ? [DYNAMIC] : [])]);
  if (kind === "tuple") return { kind, elements: random.several(1, 2, member) };
  if (kind === "object") return objectType(random.several(1, 2, (index) => [KEYS[index], member()]));
  return { kind, element: randomType(random, depth - 1, false) };
}

/** The elements of a collection must all have one type. Core sends `list(dynamic)` for `tolist([])`. */
function withoutDynamic(type: Type): Type {
  if (type.kind === "dynamic") return STRING;
  if ("element" in type) return { ...type, element: withoutDynamic(type.element) };
  if (type.kind === "tuple") return { ...type, elements: type.elements.map(withoutDynamic) };
  if (type.kind !== "object") return type;
  return objectType([...type.attributes].map(([name, member]) => [name, withoutDynamic(member)]));
}

/** A known value. `odd` is the chance that each value inside it is null or, with `unknowns`, unknown. */
export function randomValue(random: Random, type: Type, { odd = 10, unknowns = false } = {}): Value {
  const inner = (innerType: Type) => {
    if (!random.chance(odd)) return randomValue(random, innerType, { odd, unknowns });
    return unknowns && random.chance(60) ? randomUnknown(random, innerType) : NULL;
  };
  switch (type.kind) {
    case "string":
      return string(random.pick(STRINGS));
    case "number":
      return number(random.pick(NUMBERS));
    case "bool":
      return bool(random.chance(50));
    case "dynamic": {
      const concrete = randomType(random, 2, false);
      return { ...inner(concrete), type: concrete };
    }
    case "tuple":
      return { kind: "tuple", items: type.elements.map(inner) };
    case "object":
      return { kind: "object", entries: new Map([...type.attributes].map(([name, each]) => [name, inner(each)])) };
    case "map":
      return {
        kind: "map",
        entries: new Map(random.several(0, 3, (at) => [KEYS[at], inner(withoutDynamic(type.element))])),
      };
    default:
      return { kind: type.kind, items: random.several(0, 3, () => inner(withoutDynamic(type.element))) };
  }
}

/** An unknown, which may have refinements that suit its type. */
export function randomUnknown(random: Random, type: Type): Value {
  if (type.kind === "dynamic") return random.chance(50) ? UNKNOWN : { ...UNKNOWN, type: randomType(random, 1, false) };
  if (random.chance(60)) return UNKNOWN;
  const refinements = random.chance(70) ? { nullable: false } : {};
  const low = random.below(3);
  const high = low + random.below(2);
  if (type.kind === "string") refinements.prefix = random.pick(["a", "1"]);
  if (type.kind === "number") {
    refinements.min = { value: String(low), inclusive: true };
    refinements.max = { value: String(high), inclusive: low === high || random.chance(50) };
  }
  if ("element" in type) Object.assign(refinements, { minLength: low, maxLength: high });
  return { kind: "unknown", refinements };
}

const header = (first: number, length: number) => Buffer.of(first, length >> 8, length & 0xff);
const ARRAY16 = 0xdc;
const MAP16 = 0xde;
const BIN16 = 0xc5;

/** MessagePack that need not fit `declared`: a value may be given as `bytes`, and an object may have any attributes. */
export function encodeLoosely(value: Value, declared: Type): Buffer {
  if (value.kind === "bytes") return Buffer.from(value.bytes);
  if (declared.kind === "dynamic") {
    const type = typeOf(value);
    if (type.kind === "dynamic") return Buffer.from(encodeMsgpack(value, type));
    const json = Buffer.from(printJson(typeToJson(type)));
    return Buffer.concat([header(ARRAY16, 2), header(BIN16, json.length), json, encodeLoosely(value, type)]);
  }
  const inner = (member: Value, step: string | number) => encodeLoosely(member, memberType(declared, step) ?? DYNAMIC);
  if ("items" in value) return Buffer.concat([header(ARRAY16, value.items.length), ...value.items.map(inner)]);
  if (!("entries" in value)) return Buffer.from(encodeMsgpack(value, declared));
  const members = [...value.entries].flatMap(([name, each]) => [
    encodeMsgpack(string(name), STRING),
    inner(each, name),
  ]);
  return Buffer.concat([header(MAP16, value.entries.size), ...members]);
}

/** An expression for a known value. It keeps the value's kind if the attribute is dynamic. */
export function hclOf(value: Value): string {
  if (value.kind === "null") return value.type?.kind === "string" ? "tostring(null)" : "null";
  if (value.kind === "string") return hclString(value.value);
  if ("value" in value) return String(value.value);
  const literal =
    "items" in value
      ? `[${value.items.map(hclOf).join(", ")}]`
      : `{ ${[...value.entries].map(([name, member]) => `${hclString(name)} = ${hclOf(member)}`).join(", ")} }`;
  // Core cannot always unify the types of elements that hold nulls or are empty, so only leaves are converted.
  const isFlat = childrenOf(value).every(([, child]) => !isContainer(child));
  return isFlat && ["list", "set", "map"].includes(value.kind) ? `to${value.kind}(${literal})` : literal;
}
