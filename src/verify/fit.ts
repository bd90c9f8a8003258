import { attemptAnything } from "../errors.js";
import { type Block, completeBlock } from "../protocol/block.js";
import { conform } from "../values/conform.js";
import { stepName } from "../values/path.js";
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

/** The conversions that core would make of the same configuration under another schema. */
function converted(value: Value, type: Type | undefined): Value {
  if (!type || type.kind === "dynamic") return value;
  if (type.kind === "string" && (value.kind === "number" || value.kind === "bool")) return string(String(value.value));
  if (type.kind === "bool" && value.kind === "string" && /^(true|false)$/.test(value.value))
    return bool(value.value === "true");
  // A block of at most one element and a single block are written alike.
  if (type.kind === "object" && "items" in value && value.items.length <= 1)
    return converted(value.items[0] ?? NULL, type);
  if ((type.kind === "list" || type.kind === "set") && value.kind === "object")
    return converted({ kind: "tuple", items: [value] }, type);
  return mapChildren(value, (child, step) =>
    converted(child, memberType(type, stepName(step) ?? (typeof step === "number" ? step : 0))),
  );
}

/** A recorded object under a schema that may have gained, lost or retyped attributes. One that cannot be made to fit is null. */
export function fitToBlock(value: Value, block: Block): Value {
  if (!("entries" in value)) return value;
  const entries = [...value.entries].flatMap(([name, member]): [string, Value][] => {
    const type = block.members.get(name)?.type;
    const fitted = type && attemptAnything(() => conform(converted(member, type), type, { fill: true, drop: true }));
    return fitted ? [[name, fitted]] : [];
  });
  return conform(completeBlock(block, { kind: "object", entries: new Map(entries) }), block.type, { fill: true });
}

/** The attributes that a configuration sets and that `fitToBlock` had to leave out. */
export function lostAttributes(config: Value, fitted: Value): string[] {
  const isSet = (value: Value | undefined): boolean =>
    value !== undefined && !isNull(value) && !(isContainer(value) && sizeOf(value) === 0);
  return [...entriesOf(config)]
    .filter(([name, member]) => isSet(member) && !isSet(entriesOf(fitted).get(name)))
    .map(([name]) => name);
}
