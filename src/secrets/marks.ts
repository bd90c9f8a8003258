/** Which places in a value are secret, whatever they hold. */
import { type Block, membersAlong } from "../protocol/block.js";
import { type CallContext, findSlot, holdsRawState, holdsValue, type Place } from "../protocol/slots.js";
import { same } from "../values/equality.js";
import { addressable, type Path, stepName } from "../values/path.js";
import { memberTypes, type Type } from "../values/type.js";
import { get, leavesWhere, NULL, textOf, type Value, valueAt } from "../values/value.js";
import { isCredentialName } from "./shapes.js";

export const MARKED_BY_CORE = "marked in state or plan";
export const EPHEMERAL_RESULT = "ephemeral result";

export interface Marks {
  /** Why the leaf at `path` is secret, if it is. */
  reason(path: Path, leaf: Value): string | undefined;
  /** Whether a key is one of the schema's own names, and so not data. */
  isSchemaName(key: string): boolean;
  readonly block: Block | undefined;
  /** Whether secrets are to be expected here even where the schema flags none. */
  readonly isGuarded: boolean;
}

/** What only the whole recording can tell about a text. */
export interface Knowledge {
  /** Whether core marks it at this place. */
  isMarkedByCore(place: string, text: string): boolean;
  /** Whether it was in configuration that is not secret before an ephemeral resource returned it. */
  isPublic(text: string): boolean;
}

/** `TYPE.NAME.NAME`, with only the steps that a state file, a flatmap and the wire agree on. */
export function placeName(typeName: string, path: Path): string {
  return [typeName, ...path.flatMap((step) => stepName(step) ?? []).filter((name) => !/^(\d+|value)$/.test(name))].join(
    ".",
  );
}

/** A text at a place, as one key. */
export function markOf(place: string, text: string): string {
  return JSON.stringify([place, text]);
}

/** The text that a leaf could give away. */
export function leafText(leaf: Value): string {
  if (leaf.kind === "unknown") return leaf.refinements.prefix ?? "";
  return "value" in leaf && !(leaf.kind === "string" && leaf.template) ? String(leaf.value) : "";
}

const namesByType = new WeakMap<Type, Set<string>>();

function attributeNames(type: Type): Set<string> {
  let names = namesByType.get(type);
  if (!names) {
    const own = type.kind === "object" ? [...type.attributes.keys()] : [];
    names = new Set([...own, ...memberTypes(type).flatMap((member) => [...attributeNames(member)])]);
    namesByType.set(type, names);
  }
  return names;
}

/** The marks on the value in `field` of a call with this request. */
export function marksFor(
  context: CallContext,
  field: string,
  request: Value | undefined,
  knowledge?: Knowledge,
): Marks {
  const slot = findSlot(context, field);
  const { subject } = context.method;
  const names = slot && attributeNames(slot.type);
  const isSchemaName = (key: string): boolean => names?.has(key) ?? false;
  const isSettings = subject === "provider" || subject === "stateStore" || field === "provider_meta";
  const isEphemeralResult = subject === "ephemeral" && field === "result";
  const typeName = field === "source_state" ? textOf(request, "source_type_name") : context.typeName;
  const block =
    field === "source_state" ? (findSlot({ ...context, typeName }, field)?.block ?? slot?.block) : slot?.block;

  const reason = (path: Path, leaf: Value): string | undefined => {
    const members = membersAlong(block, path).map(({ member }) => member);
    if (members.some(({ sensitive }) => sensitive)) return "sensitive attribute";
    if (members.some(({ writeOnly }) => writeOnly)) return "write-only attribute";
    if (knowledge?.isMarkedByCore(placeName(typeName, path), leafText(leaf))) return MARKED_BY_CORE;
    const last = path.findLast((step) => stepName(step) !== undefined) ?? 0;
    const key = stepName(last) ?? "";
    const isUsersKey = typeof last === "object" || (path.length > 1 && !isSchemaName(key));
    if (leaf.kind === "string" && (isSettings || isUsersKey) && isCredentialName(key)) return "named like a credential";
    if (!isEphemeralResult || knowledge?.isPublic(leafText(leaf))) return undefined;
    return isConfigured(get(request, "config"), path, leaf) ? undefined : EPHEMERAL_RESULT;
  };
  return { reason, isSchemaName, block, isGuarded: isSettings || isEphemeralResult };
}

/** Whether the configuration has this leaf at this path or, inside a set, anywhere in that set. */
function isConfigured(config: Value, path: Path, leaf: Value): boolean {
  return leavesWhere(valueAt(config, addressable(path)) ?? NULL, (each) => same(each, leaf)).length > 0;
}

/** Whether a field holds a Terraform value, with or without its schema. */
export function holdsResourceData({ field }: Place): boolean {
  return holdsValue(field) || holdsRawState(field);
}

/** Raw state keeps its value under `json` or, with dotted keys, under `flatmap`. This gives the value's own path. */
export function pathInValue({ field }: Place, path: Path): Path {
  if (!holdsRawState(field)) return path;
  return path[0] === "flatmap" ? (stepName(path[1] ?? 0) ?? "").split(".") : path.slice(1);
}
