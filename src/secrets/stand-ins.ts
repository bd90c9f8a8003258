/** Putting values back where secrets were masked. */
import { unique } from "../collections.js";
import { type CallContext, findSlot, holdsValue, mapFields, type Side } from "../protocol/slots.js";
import { conform } from "../values/conform.js";
import { formatNotation } from "../values/notation.js";
import { parseNumber } from "../values/number.js";
import { parsePlaceholders } from "../values/template.js";
import type { Type } from "../values/type.js";
import { bool, bytes, mapChildren, mapLeaves, number, type Part, type Value } from "../values/value.js";
import { expand } from "./encodings.js";

/** The text of a secret, or undefined if it is not known. */
export type SecretLookup = (id: number) => string | undefined;

/** Letters and digits only, so that no encoding changes it, and of one length, so that none holds another. */
export function standIn(id: number): string {
  return `TfwireStandIn${String(id).padStart(5, "0")}`;
}

/** The ids of the secrets that have stand-ins in a value. */
export function standInsIn(value: Value): number[] {
  return unique(Array.from(formatNotation(value).matchAll(/TfwireStandIn(\d{5})/g), ([, id]) => Number(id)));
}

/** A value with each masked string, and each masked key, rebuilt by `fill`. It may leave one masked by returning undefined. */
export function fillTemplates(value: Value, fill: (template: readonly Part[]) => Value | undefined): Value {
  if (value.kind === "string")
    return value.template ? { ...(fill(value.template) ?? value), ...(value.type && { type: value.type }) } : value;
  if (value.kind === "packed") return { ...value, content: fillTemplates(value.content, fill) };
  if (value.kind === "unknown" && value.refinements.prefix?.includes("‹secret:"))
    return { ...value, refinements: { ...value.refinements, prefix: undefined } };
  const filled = mapChildren(value, (child) => fillTemplates(child, fill));
  if (!("entries" in filled)) return filled;
  const keyOf = (key: string): string => {
    const shown = key.includes("‹secret:") ? fill(parsePlaceholders(key)) : undefined;
    return shown?.kind === "string" ? shown.value : key;
  };
  return { ...filled, entries: new Map([...filled.entries].map(([key, member]) => [keyOf(key), member])) };
}

function scalar(text: string | undefined, type: Type | undefined): Value {
  const isBool = type ? type.kind === "bool" : text === "true" || text === "false";
  return isBool ? bool(text === "true") : number(parseNumber(text ?? "") ?? 1);
}

/** A message with no secrets left masked: those that `lookup` lacks get stand-ins. */
export function unmaskMessage(context: CallContext, side: Side, message: Value, lookup: SecretLookup): Value {
  const fill = (template: readonly Part[]): Value => ({
    kind: "string",
    value: expand(template, (id) => lookup(id) ?? standIn(id)).toString(),
  });
  if (message.kind === "secret") return bytes(Buffer.alloc(0));
  return mapFields(context, side, message, (masked, place) => {
    const value = fillTemplates(masked, fill);
    if (value.kind === "undecodable")
      return value.data.kind === "secret" ? { ...value, data: bytes(Buffer.from([0xc1])) } : value;
    if (place.field.type === "bytes" && value.kind === "secret") return bytes(Buffer.alloc(0));
    const type = holdsValue(place.field) ? findSlot(place.context, place.field.name, place.index)?.type : undefined;
    if (type) return conform(value, type, { unmask: (id, wanted) => scalar(lookup(id), wanted) });
    return mapLeaves(value, (leaf) => (leaf.kind === "secret" ? scalar(lookup(leaf.id), undefined) : leaf));
  });
}
