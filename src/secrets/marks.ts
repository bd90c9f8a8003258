/** Which places in a value are secret, whatever text they hold. */

import { type Block, membersAlong } from "../protocol/block.js";
import type { AnyRequest } from "../protocol/messages.generated.js";
import { type CallContext, findSlot, holdsRawState, holdsValue, type Place } from "../protocol/slots.js";
import { exactKey } from "../values/equality.js";
import { type Path, stepName, truncateAtSet } from "../values/path.js";
import { replaceInvalidBytes } from "../values/text.js";
import { memberTypes, type Type } from "../values/type.js";
import { forEachLeaf, NULL, type Value, valueAt } from "../values/value.js";
import { isCredentialName } from "./credential-names.js";
import { CREDENTIAL_KEY, EPHEMERAL_RESULT, SENSITIVE_ATTRIBUTE } from "./reasons.js";

/** What is known about the secret places in the Terraform value of one message field. */
export interface Marks {
  /** Why the leaf at `path` is secret, or undefined if it is not. */
  reason(path: Path, leaf: Value): string | undefined;
  /** Why a key of the map or object at `path` is secret, or undefined if it is not. */
  keyReason(path: Path, key: string): string | undefined;
  /** Whether a key is an attribute name from the schema. Such a key is not data, and is never masked. */
  isSchemaName(key: string): boolean;
  readonly block: Block | undefined;
  /** Whether the value is likely to hold secrets even if its schema flags none. */
  readonly expectsSecrets: boolean;
}

/** Facts about a text that come from the whole recording, and not from one call. */
export interface RecordingFacts {
  /** Why the text is marked at this place, if it is. Both are as `markedTextOf` gives them. */
  markReason(place: string, text: string): string | undefined;
  /** Whether core marks any value of this resource type. */
  hasMarksIn(typeName: string): boolean;
  /** Whether the text was a plain setting before any ephemeral resource returned it. */
  isPlainSetting(text: string): boolean;
}

/**
 * Names a place as `TYPE.NAME.NAME`, in the same way for a state file, a flatmap and the wire. That means leaving out
 * indexes, which a flatmap writes as names, and `value`, which a state file adds for a dynamic value.
 */
export function placeName(typeName: string, path: Path): string {
  const names = path.flatMap((step) => stepName(step) ?? []);
  const sharedNames = names.filter((name) => !/^(\d+|value)$/.test(name));
  return [typeName, ...sharedNames].join(".");
}

/** The place of the keys at any depth of one attribute. A state file has them a second time, in the value's type. */
export function keyPlaceName(typeName: string, path: Path): string {
  return `${placeName(typeName, path.slice(0, 1))} keys`;
}

/** The resource type in a `placeName` or a `keyPlaceName`. */
export function typeNameAt(place: string): string {
  return place.split(/[. ]/, 1)[0] ?? "";
}

/** What a mark is stored and looked up by. */
export interface MarkedText {
  readonly place: string;
  readonly text: string;
}

/** Undefined for a leaf with nothing to hide. An unknown has no text, so its prefix and bounds go into its place. */
export function markedTextOf(typeName: string, path: Path, leaf: Value): MarkedText | undefined {
  if (leaf.kind !== "unknown") {
    const text = leafText(leaf);
    return text === "" ? undefined : { place: placeName(typeName, path), text };
  }
  const { prefix, min, max, minLength, maxLength } = leaf.refinements;
  const known = [prefix, min?.value, max?.value, minLength, maxLength];
  if (known.every((each) => each === undefined)) return undefined;
  return { place: `${placeName(typeName, path)} ${JSON.stringify(known)}`, text: "" };
}

/** One key for a text at a place. It is the same on the wire and in state, which cannot hold invalid bytes. */
export function markKey(place: string, text: string): string {
  return JSON.stringify([place, replaceInvalidBytes(text)]);
}

/** The text of a leaf that might be secret. It is empty if the leaf has none, or is masked already. */
export function leafText(leaf: Value): string {
  if (leaf.kind === "unknown") return leaf.refinements.prefix ?? "";
  if (leaf.kind === "string" && leaf.template) return "";
  return "value" in leaf ? String(leaf.value) : "";
}

const attributeNamesByType = new WeakMap<Type, Set<string>>();

/** The attribute names of a type, at any depth. */
function attributeNames(type: Type): Set<string> {
  let names = attributeNamesByType.get(type);
  if (!names) {
    const ownNames = type.kind === "object" ? [...type.attributes.keys()] : [];
    const nestedNames = memberTypes(type).flatMap((member) => [...attributeNames(member)]);
    names = new Set([...ownNames, ...nestedNames]);
    attributeNamesByType.set(type, names);
  }
  return names;
}

/** The marks on the value in one field of a call's request or response. */
export function marksFor(context: CallContext, field: string, request: AnyRequest, facts?: RecordingFacts): Marks {
  const { subject } = context.method;
  const slot = findSlot(context, field);
  const schemaNames = slot && attributeNames(slot.type);
  const holdsSettings = subject === "provider" || subject === "stateStore" || field === "provider_meta";
  const holdsEphemeralResult = subject === "ephemeral" && field === "result";

  let typeName = context.typeName;
  let block = slot?.block;
  if (field === "source_state") {
    // The state that is moved has the source's type, whose schema this provider may or may not have.
    typeName = request.source_type_name;
    block = findSlot({ ...context, typeName }, field)?.block ?? block;
  }

  const isSchemaName = (key: string): boolean => schemaNames?.has(key) ?? false;

  /** A resource's own attributes are not judged by their names, since the schema flags those that are sensitive. */
  const credentialReason = (path: Path): string | undefined => {
    const lastNamedStep = path.findLast((step) => stepName(step) !== undefined);
    if (lastNamedStep === undefined) return undefined;
    const name = stepName(lastNamedStep) ?? "";
    const isMapKey = typeof lastNamedStep === "object";
    const isChosenByUser = isMapKey || (path.length > 1 && !isSchemaName(name));
    if (!(holdsSettings || isChosenByUser) || !isCredentialName(name)) return undefined;
    return isChosenByUser ? CREDENTIAL_KEY : "a setting named like a credential";
  };

  const markReason = (path: Path, leaf: Value): string | undefined => {
    const marked = facts?.hasMarksIn(typeName) ? markedTextOf(typeName, path, leaf) : undefined;
    return marked && facts?.markReason(marked.place, marked.text);
  };

  const ephemeralReason = (path: Path, leaf: Value): string | undefined => {
    if (!holdsEphemeralResult) return undefined;
    const repeatsSetting = facts?.isPlainSetting(leafText(leaf)) || isConfigured(request.config, path, leaf);
    return repeatsSetting ? undefined : EPHEMERAL_RESULT;
  };

  const reason = (path: Path, leaf: Value): string | undefined => {
    const members = membersAlong(block, path).map(({ member }) => member);
    if (members.some(({ sensitive }) => sensitive)) return SENSITIVE_ATTRIBUTE;
    if (members.some(({ writeOnly }) => writeOnly)) return "write-only attribute";
    const byName = leaf.kind === "string" ? credentialReason(path) : undefined;
    return markReason(path, leaf) ?? ephemeralReason(path, leaf) ?? byName;
  };
  const keyReason = (path: Path, key: string): string | undefined =>
    facts?.hasMarksIn(typeName) ? facts.markReason(keyPlaceName(typeName, path), key) : undefined;
  const expectsSecrets = holdsSettings || holdsEphemeralResult || (facts?.hasMarksIn(typeName) ?? false);
  return { reason, keyReason, isSchemaName, block, expectsSecrets };
}

/** Every leaf of a set is looked up in the same configured set, which must not be searched again each time. */
const leafKeysByValue = new WeakMap<Value, Set<string>>();

/** Whether the configuration has this leaf at this path or, inside a set, anywhere in that set. */
function isConfigured(config: Value, path: Path, leaf: Value): boolean {
  const configured = valueAt(config, truncateAtSet(path)) ?? NULL;
  const leafKeys = leafKeysByValue.get(configured) ?? new Set();
  if (!leafKeysByValue.has(configured)) {
    forEachLeaf(configured, (each) => leafKeys.add(exactKey(each)));
    leafKeysByValue.set(configured, leafKeys);
  }
  return leafKeys.has(exactKey(leaf));
}

/** Whether a field holds a Terraform value, either as a DynamicValue or as raw state. */
export function holdsResourceData({ field }: Place): boolean {
  return holdsValue(field) || holdsRawState(field);
}

/**
 * Converts a path in a field to the path in the Terraform value that the field holds. The two differ for raw state,
 * which has its value under `json` or, with dotted keys, under `flatmap`.
 */
export function pathInValue({ field }: Place, path: Path): Path {
  if (!holdsRawState(field)) return path;
  if (path[0] !== "flatmap") return path.slice(1);
  const dottedKey = path[1] === undefined ? undefined : stepName(path[1]);
  return (dottedKey ?? "").split(".");
}
