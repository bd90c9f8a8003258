/** The words in which core refuses MessagePack that does not fit its type. Imitates go-cty's `msgpack.Unmarshal`. */
import { attempt, TfwireError } from "../errors.js";
import { type Token, TokenReader, tokenText } from "./msgpack-tokens.js";
import { parseNumber } from "./number.js";
import { checkDepth, formatPath, type Path } from "./path.js";
import { memberType, parseType, type Type } from "./type.js";

/**
 * The summary of core's error for this data. It is the empty string if core decodes the data and only then finds that
 * it has the wrong type, as it does with an empty object. It is undefined if tfwire does not know core's words.
 */
export function refusalOf(data: Uint8Array, type: Type): string | undefined {
  return attempt([TfwireError], () => firstRefusal(new TokenReader(data), type, []));
}

/** In `path`, an attribute is a key and an element of a set has an index, as core writes them in these errors. */
function firstRefusal(reader: TokenReader, type: Type, path: Path): string {
  checkDepth(path);
  if (reader.remaining === 0) return refusalAt(path, "EOF");
  const token = reader.next(path);
  if (token.kind === "nil" || token.kind === "ext") return "";
  const refusal = refusalOfToken(token, type);
  if (refusal) return refusalAt(path, refusal);
  if (token.kind !== "array" && token.kind !== "map") return "";
  if (type.kind !== "dynamic") return refusalOfMembers(reader, type, token.length, path);

  const concreteType = parseType(tokenText(reader.next(path)) ?? "");
  // Only a leaf may follow the type `dynamic`, as in `decodeMsgpack`.
  if (concreteType.kind === "dynamic" && reader.next(path).kind === "array") throw new TfwireError("nested pairs");
  return concreteType.kind === "dynamic" ? "" : firstRefusal(reader, concreteType, path);
}

function refusalAt(path: Path, words: string): string {
  return path.length > 0 ? `${formatPath(path)}: ${words}` : words;
}

function refusalOfToken(token: Token, type: Type): string {
  switch (type.kind) {
    case "string":
    case "number":
    case "bool":
      return isPrimitive(token, type.kind) ? "" : `${type.kind} is required`;
    case "dynamic":
      if (token.kind !== "array") throw new TfwireError("the words are those of core's MessagePack library");
      return token.length === 2 ? "" : "dynamic value array must have exactly two elements";
    case "map":
      return token.kind === "map" ? "" : "a map is required";
    case "object":
      return token.kind === "map" ? refusalOfLength(type, token.length) : "an object is required";
    default:
      return token.kind === "array" ? refusalOfLength(type, token.length) : `a ${type.kind} is required`;
  }
}

function isPrimitive(token: Token, kind: "string" | "number" | "bool"): boolean {
  const text = tokenText(token);
  if (text === undefined) return token.kind === kind;
  return kind === "string" || (kind === "number" && parseNumber(text) !== undefined);
}

function refusalOfLength(type: Type, length: number): string {
  if (length === 0) return "";
  if (type.kind === "tuple" && length !== type.elements.length) {
    return `a tuple of length ${type.elements.length} is required`;
  }
  if (type.kind === "object" && length !== type.attributes.size) {
    return `an object with ${type.attributes.size} attributes is required (${length} given)`;
  }
  return "";
}

function refusalOfMembers(reader: TokenReader, type: Type, length: number, path: Path): string {
  const hasKeys = type.kind === "map" || type.kind === "object";
  for (let index = 0; index < length; index++) {
    const key = hasKeys ? tokenText(reader.next(path)) : index;
    if (key === undefined) throw new TfwireError("a key is not a string");
    const innerPath = [...path, typeof key === "string" ? { key } : key];
    const innerType = memberType(type, key);
    const refusal = innerType
      ? firstRefusal(reader, innerType, innerPath)
      : refusalAt(innerPath, "unsupported attribute");
    if (refusal) return refusal;
  }
  return "";
}
