import { parseNumber } from "./number.js";
import { ValueError } from "./path.js";
import { bool, NULL, number, string, type Value } from "./value.js";

/** A value as it is handy to write in code. Values that came from tfwire can be mixed in, wrapped by `exact`. */
export type Plain =
  null | boolean | string | number | bigint | Exact | readonly Plain[] | { readonly [key: string]: Plain | undefined };

class Exact {
  constructor(readonly value: Value) {}
}

/** Puts a Value into plain data as it is: its unknowns, its big numbers and all. */
export function exact(value: Value): Plain {
  return new Exact(value);
}

/** Arrays become tuples and objects become objects, for `conform` to give them a schema's types. */
export function toValue(plain: Plain): Value {
  if (plain === null) return NULL;
  if (plain instanceof Exact) return plain.value;
  if (typeof plain === "string") return string(plain);
  if (typeof plain === "boolean") return bool(plain);
  if (typeof plain !== "object") {
    const text = parseNumber(String(plain));
    if (text === undefined) throw new ValueError([], "NaN is not a Terraform number");
    return number(text);
  }
  if (Array.isArray(plain)) return { kind: "tuple", items: plain.map(toValue) };
  const members = Object.entries(plain).flatMap(([name, member]): [string, Value][] =>
    member === undefined ? [] : [[name, toValue(member)]],
  );
  return { kind: "object", entries: new Map(members) };
}
