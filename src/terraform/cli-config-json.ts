/** Translates a CLI configuration from JSON to HCL, so that the rest of the code has one syntax to read and merge. */
import { type Json, JsonNumber } from "../values/json.js";
import { hclString } from "./hcl.js";

/** In JSON, the label of such a block is one more level of keys. */
const LABELLED_BLOCKS: readonly string[] = ["credentials", "credentials_helper", "host", "oci_credentials"];

/** The blocks that have no label and hold only settings. OpenTofu refuses the first if it is written with `=`. */
const PLAIN_BLOCKS: readonly string[] = ["oci_default_credentials", "registry_protocols", "providers", "provisioners"];

export function jsonToHcl(json: Json): string {
  return membersOf(json)
    .map(([name, value]) => topLevelItem(name, value))
    .join("");
}

function topLevelItem(name: string, value: Json): string {
  if (LABELLED_BLOCKS.includes(name)) {
    const labelled = membersOf(value).map(([label, body]) => blocks(`${name} ${hclString(label)}`, body));
    return labelled.join("");
  }
  if (name === "provider_installation") {
    const methods = membersOf(value).map(([method, body]) => blocks(method, body));
    return `${name} {\n${methods.join("")}}\n`;
  }
  return PLAIN_BLOCKS.includes(name) ? blocks(name, value) : assignment(name, value);
}

/** The members of an object or, since JSON may write a body either way, of an array of objects. */
function membersOf(body: Json): [string, Json][] {
  if (Array.isArray(body)) return body.flatMap(membersOf);
  return body instanceof Map ? [...body] : [];
}

/** One block for an object, or one for each object in an array. */
function blocks(header: string, bodies: Json): string {
  const all = Array.isArray(bodies) ? bodies : [bodies];
  return all.map((body) => `${header} ${literal(body)}\n`).join("");
}

/** Core reads an array of objects in JSON as the same setting made once for each object. */
function assignment(name: string, value: Json): string {
  const isRepeated = Array.isArray(value) && value.length > 0 && value.every((item) => item instanceof Map);
  if (isRepeated) return value.map((item) => assignment(name, item)).join("");
  return `${hclString(name)} = ${literal(value)}\n`;
}

function literal(value: Json): string {
  if (value instanceof Map) {
    const assignments = [...value].map(([name, member]) => assignment(name, member));
    return `{\n${assignments.join("")}}`;
  }
  if (Array.isArray(value)) return `[${value.map(literal).join(", ")}]`;
  if (value instanceof JsonNumber) return value.text;
  if (typeof value === "boolean") return String(value);
  // The HCL of CLI configurations has no null.
  return hclString(value ?? "");
}
