import { parseNumber } from "./number.js";
import { ValueError } from "./path.js";
import { bool, NULL, number, string, type Value } from "./value.js";

/** A value written as ordinary JavaScript data. A Value can be included by wrapping it with `exact`. */
export type Plain =
  null | boolean | string | number | bigint | Exact | readonly Plain[] | { readonly [key: string]: Plain | undefined };

class Exact {
  constructor(readonly value: Value) {}
}

/** Wraps a Value so that `toValue` keeps it unchanged, with its unknowns and its exact numbers. */
export function exact(value: Value): Plain {
  return new Exact(value);
}

/** Converts plain data to a Value. Arrays become tuples, and members that are undefined are left out. */
export function toValue(plain: Plain): Value {
  if (plain === null) return NULL;
  if (plain instanceof Exact) return plain.value;
  if (typeof plain === "string") return string(plain);
  if (typeof plain === "boolean") return bool(plain);
  if (typeof plain === "number" || typeof plain === "bigint") {
    const text = parseNumber(String(plain));
    if (text === undefined) throw new ValueError([], "NaN is not a Terraform number");
    return number(text);
  }
  if (Array.isArray(plain)) return { kind: "tuple", items: plain.map(toValue) };
  const entries = new Map<string, Value>();
  for (const [name, member] of Object.entries(plain)) {
    if (member !== undefined) entries.set(name, toValue(member));
  }
  return { kind: "object", entries };
}
