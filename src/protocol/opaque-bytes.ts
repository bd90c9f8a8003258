/** Bytes that core does not look into, such as private data, shown as what they hold where that loses nothing. */
import { isUtf8 } from "node:buffer";
import { attemptAnything } from "../errors.js";
import { parseJson, printJson } from "../values/json.js";
import { plainJson, untyped } from "../values/json-value.js";
import { type Path, ValueError } from "../values/path.js";
import { asBuffer, bytes, mapChildren, string, type Value } from "../values/value.js";

/** The value of JSON text, if printing it again gives the same text. */
function losslessJson(text: string): Value | undefined {
  const value = attemptAnything(() => untyped(parseJson(text)));
  return value && printJson(plainJson(value)) === text ? value : undefined;
}

/** The plugin framework keeps each private key as base64 of JSON. */
function unpackMember(member: Value): Value {
  if (member.kind !== "string") return member;
  const decoded = Buffer.from(member.value, "base64");
  const isDocument = decoded.toString("base64") === member.value && /^(true$|false$|["[{])/.test(decoded.toString());
  const content = isDocument && isUtf8(decoded) ? losslessJson(decoded.toString()) : undefined;
  return content ? { kind: "packed", packing: "base64_json", content } : member;
}

export function unpack(data: Uint8Array): Value {
  if (!isUtf8(data)) return bytes(data);
  const text = asBuffer(data).toString();
  const content = losslessJson(text);
  if (content) return { kind: "packed", packing: "json", content: mapChildren(content, unpackMember) };
  return /[^\P{Cc}\t\r\n]/u.test(text) ? bytes(data) : { kind: "packed", packing: "text", content: string(text) };
}

/** The inverse of `unpack`. */
export function pack(value: Value, path: Path): Uint8Array {
  if (value.kind === "bytes") return value.bytes;
  if (value.kind !== "packed") throw new ValueError(path, `expected $bytes, $text or $json, found ${value.kind}`);
  if (value.packing === "text" && value.content.kind === "string") return Buffer.from(value.content.value);
  const content = mapChildren(value.content, (member) =>
    member.kind === "packed" ? string(asBuffer(pack(member, path)).toString("base64")) : member,
  );
  return Buffer.from(printJson(plainJson(content, path)));
}
