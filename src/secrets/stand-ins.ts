/**
 * Putting values back where secrets were masked. A stand-in is made-up text for a secret whose real text is not known.
 */

import { type CallContext, findSlot, holdsValue, mapFields, type Place, type Side } from "../protocol/slots.js";
import { conform } from "../values/conform.js";
import { parseNumber } from "../values/number.js";
import { hasPlaceholder, parsePlaceholders } from "../values/template.js";
import { textOfBytes } from "../values/text.js";
import { renameAttributes, type Type } from "../values/type.js";
import { bool, bytes, mapChildren, mapLeaves, number, type Part, string, type Value } from "../values/value.js";
import { expand } from "./encodings.js";
import { plainStandIn } from "./stand-in-text.js";

/** The text of a secret, or undefined if it is not known. */
export type SecretLookup = (id: number) => string | undefined;

/** Rebuilds a masked string from its template, or returns undefined to leave it masked. */
type TemplateFiller = (template: readonly Part[]) => Value | undefined;

/** The one byte that MessagePack never uses, so that masked bytes which did not decode still do not. */
const INVALID_MSGPACK = bytes(Buffer.from([0xc1]));
const NO_BYTES = bytes(Buffer.alloc(0));

function fillKey(key: string, fill: TemplateFiller): string {
  const filled = hasPlaceholder(key) ? fill(parsePlaceholders(key)) : undefined;
  return filled?.kind === "string" ? filled.value : key;
}

/** Rebuilds each masked string and each masked key of a value. An unknown loses its prefix if that is masked. */
export function fillTemplates(maskedValue: Value, fill: TemplateFiller): Value {
  // The keys of an object are in its type too.
  const type = maskedValue.type && renameAttributes(maskedValue.type, (name) => fillKey(name, fill));
  const value = type ? { ...maskedValue, type } : maskedValue;
  if (value.kind === "string" && value.template) {
    const filled = fill(value.template) ?? value;
    return value.type ? { ...filled, type: value.type } : filled;
  }
  if (value.kind === "packed") return { ...value, content: fillTemplates(value.content, fill) };
  if (value.kind === "unknown" && hasPlaceholder(value.refinements.prefix ?? "")) {
    return { ...value, refinements: { ...value.refinements, prefix: undefined } };
  }
  const filled = mapChildren(value, (child) => fillTemplates(child, fill));
  if (!("entries" in filled)) return filled;
  const entries = new Map<string, Value>();
  for (const [key, member] of filled.entries) entries.set(fillKey(key, fill), member);
  return { ...filled, entries };
}

/** The value for a masked number or bool. If its text is not known, that is 1 or false. */
function unmaskScalar(text: string | undefined, type: Type | undefined): Value {
  const isBool = type ? type.kind === "bool" : text === "true" || text === "false";
  if (isBool) return bool(text === "true");
  return number(parseNumber(text ?? "") ?? 1);
}

/** A value with nothing left masked. Secrets that `lookup` lacks get stand-ins. */
export function unmaskValue(maskedValue: Value, type: Type | undefined, lookup: SecretLookup): Value {
  const secretText = (id: number): string => lookup(id) ?? plainStandIn(id);
  const value = fillTemplates(maskedValue, (template) => string(textOfBytes(expand(template, secretText))));
  if (value.kind === "undecodable") return value.data.kind === "secret" ? { ...value, data: INVALID_MSGPACK } : value;
  if (type) return conform(value, type, { unmask: (id, leafType) => unmaskScalar(lookup(id), leafType) });
  return mapLeaves(value, (leaf) => (leaf.kind === "secret" ? unmaskScalar(lookup(leaf.id), undefined) : leaf));
}

function unmaskField(value: Value, { context, field, index }: Place, lookup: SecretLookup): Value {
  if (field.type === "bytes" && value.kind === "secret") return NO_BYTES;
  return unmaskValue(value, holdsValue(field) ? findSlot(context, field.name, index)?.type : undefined, lookup);
}

/** A message with nothing left masked, so that it can be encoded. Secrets that `lookup` lacks get stand-ins. */
export function unmaskMessage(context: CallContext, side: Side, message: Value, lookup: SecretLookup): Value {
  if (message.kind === "secret") return NO_BYTES;
  return mapFields(context, side, message, (value, place) => unmaskField(value, place, lookup));
}
