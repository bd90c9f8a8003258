/**
 * Bytes that core does not interpret, such as private data. They are shown as text or JSON when the exact bytes can be
 * rebuilt from that, and as plain bytes otherwise.
 */
import { isUtf8 } from "node:buffer";
import { attempt, TfwireError } from "../errors.js";
import { parseJson, printJson } from "../values/json.js";
import { plainJson, valueFromJson } from "../values/json-value.js";
import { type Path, ValueError } from "../values/path.js";
import { asBuffer, bytes, mapChildren, string, type Value } from "../values/value.js";

/** Any control character other than a tab or a line break. */
const CONTROL_CHARACTER = /[^\P{Cc}\t\r\n]/u;

/** The start of a JSON string, array or object, or a whole boolean. */
const JSON_START = /^(?:true$|false$|["[{])/;

/** The value of JSON text, if printing that value gives the same text again. */
function parseIfLossless(text: string): Value | undefined {
  const value = attempt([TfwireError], () => valueFromJson(parseJson(text)));
  if (!value) return undefined;
  return printJson(plainJson(value)) === text ? value : undefined;
}

/** terraform-plugin-framework stores the value of each private key as JSON in base64. */
function unpackBase64Json(member: Value): Value {
  if (member.kind !== "string") return member;
  const decoded = Buffer.from(member.value, "base64");
  const isBase64Text = decoded.toString("base64") === member.value && isUtf8(decoded);
  if (!isBase64Text) return member;

  const text = decoded.toString();
  const content = JSON_START.test(text) ? parseIfLossless(text) : undefined;
  return content ? { kind: "packed", packing: "base64_json", content } : member;
}

/** The most readable value from which `pack` can rebuild `data`. */
export function unpack(data: Uint8Array): Value {
  if (!isUtf8(data)) return bytes(data);
  const text = asBuffer(data).toString();
  const json = parseIfLossless(text);
  if (json) return { kind: "packed", packing: "json", content: mapChildren(json, unpackBase64Json) };
  if (CONTROL_CHARACTER.test(text)) return bytes(data);
  return { kind: "packed", packing: "text", content: string(text) };
}

/** The inverse of `unpack`. `path` is for the error, if the value is of another kind. */
export function pack(value: Value, path: Path): Uint8Array {
  if (value.kind === "bytes") return value.bytes;
  if (value.kind !== "packed") throw new ValueError(path, `expected $bytes, $text or $json, found ${value.kind}`);
  if (value.packing === "text" && value.content.kind === "string") return Buffer.from(value.content.value);

  const content = mapChildren(value.content, (member) => {
    if (member.kind !== "packed") return member;
    return string(asBuffer(pack(member, path)).toString("base64"));
  });
  return Buffer.from(printJson(plainJson(content, path)));
}
