/** The one representation of Terraform values and protocol messages, with functions to build and walk it. */
import type { EncodedNumber } from "./number-encoding.js";
import { ELEMENT, type Path, type Step, stepName } from "./path.js";
import { BOOL, DYNAMIC, NUMBER, objectType, STRING, type Type } from "./type.js";

/** One end of the range that an unknown number lies in. */
export interface Bound extends EncodedNumber {
  readonly inclusive: boolean;
}

/** What core already knows about an unknown. */
export interface Refinements {
  readonly nullable?: boolean;
  readonly prefix?: string;
  readonly min?: Bound;
  readonly max?: Bound;
  readonly minLength?: number;
  readonly maxLength?: number;
}

/** A piece of a masked string: literal text, literal bytes, a secret, or an encoding of further pieces. */
export type Part =
  | string
  | { readonly bytes: string }
  | { readonly secret: number }
  | { readonly encoding: string; readonly of: readonly Part[] };

type Content =
  | { readonly kind: "null" }
  | { readonly kind: "unknown"; readonly refinements: Refinements }
  | { readonly kind: "bool"; readonly value: boolean }
  | ({ readonly kind: "number" } & EncodedNumber)
  /** A masked string shows placeholders in `value`, and has the `template` that rebuilds it from its secrets. */
  | { readonly kind: "string"; readonly value: string; readonly template?: readonly Part[] }
  | { readonly kind: "list" | "set" | "tuple"; readonly items: readonly Value[] }
  | { readonly kind: "map" | "object"; readonly entries: ReadonlyMap<string, Value> }
  | { readonly kind: "bytes"; readonly bytes: Uint8Array }
  /** Bytes that hold text or JSON, such as private data. */
  | { readonly kind: "packed"; readonly packing: Packing; readonly content: Value }
  /** A masked value that is not a string. */
  | { readonly kind: "secret"; readonly id: number }
  /** Data that does not fit its schema. `path` and `reason` say where and why decoding failed. */
  | { readonly kind: "undecodable"; readonly data: Value; readonly path: string; readonly reason: string };

/** How the content of a `packed` value is written as bytes. */
export type Packing = "text" | "json" | "base64_json";

/**
 * A Terraform value, or a protocol message with such values in it.
 * `type` is set only in a dynamic position, where the wire carries the type beside the value.
 */
export type Value = Content & { readonly type?: Type };
export type StringValue = Value & { readonly kind: "string" };

export const NULL: Value = { kind: "null" };
export const UNKNOWN: Value = { kind: "unknown", refinements: {} };

export const string = (value: string): Value => ({ kind: "string", value });
export const number = (value: string | number | bigint): Value => ({ kind: "number", value: String(value) });
export const bool = (value: boolean): Value => ({ kind: "bool", value });
export const list = (items: readonly Value[]): Value => ({ kind: "list", items });
export const bytes = (data: Uint8Array): Value => ({ kind: "bytes", bytes: data });

/** An object with the given members. Those that are undefined are left out. */
export function object(members: Readonly<Record<string, Value | undefined>>): Value {
  return withMembers(NULL, members);
}

/** A copy of an object with members replaced, added or, where undefined, removed. */
export function withMembers(value: Value, members: Readonly<Record<string, Value | undefined>>): Value {
  const entries = new Map(entriesOf(value));
  for (const [name, member] of Object.entries(members)) {
    if (member) entries.set(name, member);
    else entries.delete(name);
  }
  return { kind: "object", entries };
}

/** An object without the members that are null, which in a resource are most of them. Any other value stays as it is. */
export function withoutNullMembers(value: Value): Value {
  if (value.kind !== "object") return value;
  return { kind: "object", entries: new Map([...value.entries].filter(([, member]) => !isNull(member))) };
}

const NO_ENTRIES: ReadonlyMap<string, Value> = new Map();

/** The members of a map or an object. Any other value has none. */
export function entriesOf(value: Value | undefined): ReadonlyMap<string, Value> {
  return value && "entries" in value ? value.entries : NO_ENTRIES;
}

/** The elements of a list, a set or a tuple. Any other value has none. */
export function itemsOf(value: Value | undefined): readonly Value[] {
  return value && "items" in value ? value.items : [];
}

/** The member that `names` lead to. An absent one is null, as in protobuf and in HCL. */
export function get(value: Value | undefined, ...names: string[]): Value {
  let member = value;
  for (const name of names) member = entriesOf(member).get(name);
  return member ?? NULL;
}

/** The text of a string or number member, or the empty string. */
export function textOf(value: Value | undefined, ...names: string[]): string {
  const member = get(value, ...names);
  return member.kind === "string" || member.kind === "number" ? member.value : "";
}

/** Whether a member is the bool `true`. */
export function flagOf(value: Value | undefined, ...names: string[]): boolean {
  const member = get(value, ...names);
  return member.kind === "bool" && member.value;
}

/** Whether a value is null or absent. */
export function isNull(value: Value | undefined): boolean {
  return value === undefined || value.kind === "null";
}

export function isContainer(value: Value): boolean {
  return "items" in value || "entries" in value;
}

/** How many elements or members a value has. */
export function sizeOf(value: Value): number {
  return "items" in value ? value.items.length : entriesOf(value).size;
}

/** The path step to an element of a list, a set or a tuple. */
export function itemStep(containerKind: Type["kind"] | Value["kind"] | undefined, index: number): Step {
  return containerKind === "set" ? ELEMENT : index;
}

/** The path step to a member of a map or an object. */
export function entryStep(containerKind: Type["kind"] | Value["kind"] | undefined, name: string): Step {
  return containerKind === "map" ? { key: name } : name;
}

/** The values directly inside a value, each with the step that leads to it. */
export function childrenOf(value: Value): [Step, Value][] {
  if ("items" in value) return value.items.map((item, index) => [itemStep(value.kind, index), item]);
  return [...entriesOf(value)].map(([name, member]) => [entryStep(value.kind, name), member]);
}

/** A copy of a container with each child replaced. Any other value is returned as it is. */
export function mapChildren(value: Value, change: (child: Value, step: Step) => Value): Value {
  if ("items" in value) {
    return { ...value, items: value.items.map((item, index) => change(item, itemStep(value.kind, index))) };
  }
  if (!("entries" in value)) return value;
  const entries = new Map<string, Value>();
  for (const [name, member] of value.entries) entries.set(name, change(member, entryStep(value.kind, name)));
  return { ...value, entries };
}

/** Replaces every leaf, which is any value that is not a container. It looks inside packed bytes too. */
export function mapLeaves(value: Value, change: (leaf: Value, path: Path) => Value, path: Path = []): Value {
  if (value.kind === "packed") return { ...value, content: mapLeaves(value.content, change, path) };
  if (!isContainer(value)) return change(value, path);
  return mapChildren(value, (child, step) => mapLeaves(child, change, [...path, step]));
}

/** Visits every leaf. It looks inside packed bytes too. */
export function forEachLeaf(value: Value, visit: (leaf: Value, path: Path) => void, path: Path = []): void {
  if (value.kind === "packed") {
    forEachLeaf(value.content, visit, path);
  } else if (isContainer(value)) {
    for (const [step, child] of childrenOf(value)) forEachLeaf(child, visit, [...path, step]);
  } else {
    visit(value, path);
  }
}

/** The leaves that pass a test, each with its path. */
export function leavesWhere(value: Value, test: (leaf: Value) => boolean): { path: Path; leaf: Value }[] {
  const found: { path: Path; leaf: Value }[] = [];
  forEachLeaf(value, (leaf, path) => {
    if (test(leaf)) found.push({ path, leaf });
  });
  return found;
}

/** The text of each string, number and bool in a value. */
export function leafTexts(value: Value): string[] {
  return leavesWhere(value, () => true).flatMap(({ leaf }) => ("value" in leaf ? [String(leaf.value)] : []));
}

export function unknownPaths(value: Value): Path[] {
  return leavesWhere(value, (leaf) => leaf.kind === "unknown").map(({ path }) => path);
}

/** Whether a value has no unknown at any depth. */
export function isWhollyKnown(value: Value): boolean {
  if ("items" in value) return value.items.every(isWhollyKnown);
  return value.kind !== "unknown" && [...entriesOf(value).values()].every(isWhollyKnown);
}

function childAt(value: Value | undefined, step: Step): Value | undefined {
  if (typeof step === "number") return value?.kind === "set" ? undefined : itemsOf(value)[step];
  const name = stepName(step);
  return name === undefined ? undefined : entriesOf(value).get(name);
}

/** The value that a path leads to, or undefined if there is none. No path leads into a set. */
export function valueAt(value: Value | undefined, path: Path): Value | undefined {
  return path.reduce(childAt, value);
}

/**
 * The type that a value carries, or else the one that its content implies. Null, unknown and secret imply `dynamic`.
 */
export function typeOf(value: Value): Type {
  if (value.type) return value.type;
  switch (value.kind) {
    case "string":
      return STRING;
    case "number":
      return NUMBER;
    case "bool":
      return BOOL;
    case "tuple":
      return { kind: "tuple", elements: value.items.map(typeOf) };
    case "object":
      return objectType([...value.entries].map(([name, member]) => [name, typeOf(member)]));
    case "list":
    case "set":
    case "map": {
      const types = childrenOf(value).map(([, child]) => typeOf(child));
      return { kind: value.kind, element: types.find((type) => type.kind !== "dynamic") ?? DYNAMIC };
    }
    default:
      return DYNAMIC;
  }
}

/** The same bytes as a Buffer, without copying them. */
export function asBuffer(data: Uint8Array): Buffer {
  return Buffer.from(data.buffer, data.byteOffset, data.byteLength);
}

/** A copy of a value with its sets turned into lists, so that a path can name their elements by index. */
export function withSetsAsLists(value: Value): Value {
  const converted = mapChildren(value, withSetsAsLists);
  return converted.kind === "set" ? { ...converted, kind: "list" } : converted;
}
