/** Converts recorded values to the schema of the build that is being verified, which may differ from the recorded one. */
import { attempt } from "../errors.js";
import { type Block, completeBlock } from "../protocol/block.js";
import { conform } from "../values/conform.js";
import { type Step, stepName, ValueError } from "../values/path.js";
import { memberType, type Type } from "../values/type.js";
import {
  bool,
  entriesOf,
  isContainer,
  isNull,
  mapChildren,
  NULL,
  sizeOf,
  string,
  type Value,
} from "../values/value.js";

/** The type of the attribute or element that `step` leads to. */
export function typeAtStep(type: Type, step: Step): Type | undefined {
  if (typeof step === "number") return memberType(type, step);
  // The step to a set's element has no name, and any index gives the element type.
  return memberType(type, stepName(step) ?? 0);
}

/** Makes the conversions that core would make if it read the same configuration with a schema of `type`. */
function convert(value: Value, type: Type | undefined): Value {
  if (!type || type.kind === "dynamic") return value;
  if (type.kind === "string" && (value.kind === "number" || value.kind === "bool")) return string(String(value.value));
  if (type.kind === "bool" && value.kind === "string") {
    return value.value === "true" || value.value === "false" ? bool(value.value === "true") : value;
  }
  // A single block and a list or set of at most one block are written alike, so each converts to the other.
  if (type.kind === "object" && "items" in value && value.items.length <= 1) {
    return convert(value.items[0] ?? NULL, type);
  }
  if ((type.kind === "list" || type.kind === "set") && value.kind === "object") {
    return convert({ kind: "tuple", items: [value] }, type);
  }
  return mapChildren(value, (child, step) => convert(child, typeAtStep(type, step)));
}

/** A recorded object under a schema that may have gained, lost or retyped attributes. One that does not convert is null. */
export function fitToBlock(value: Value, block: Block): Value {
  if (!("entries" in value)) return value;
  const entries = new Map<string, Value>();
  for (const [name, member] of value.entries) {
    const type = block.members.get(name)?.type;
    if (!type) continue;
    const fitted = attempt([ValueError], () => conform(convert(member, type), type, { fill: true, drop: true }));
    if (fitted) entries.set(name, fitted);
  }
  return conform(completeBlock(block, { kind: "object", entries }), block.type, { fill: true });
}

function isSet(value: Value | undefined): boolean {
  if (value === undefined || isNull(value)) return false;
  return !isContainer(value) || sizeOf(value) > 0;
}

/** The attributes that a configuration sets and that `fitToBlock` had to leave out. */
export function lostAttributes(config: Value, fitted: Value): string[] {
  return [...entriesOf(config)]
    .filter(([name, member]) => isSet(member) && !isSet(entriesOf(fitted).get(name)))
    .map(([name]) => name);
}
