/** Lists the edits of a configuration. Each gives a configuration that core's own checks accept. */

import { type Block, isSingle, type Member } from "../protocol/block.js";
import { atApply, late } from "../repro/arguments.js";
import { exactKey } from "../values/equality.js";
import type { Path, Step } from "../values/path.js";
import { replaceAt } from "../values/replace-at.js";
import { memberType, type Type } from "../values/type.js";
import { childrenOf, get, isContainer, isNull, NULL, sizeOf, string, type Value } from "../values/value.js";
import { changesDeletion } from "./deletion-arguments.js";
import { type Edit, type EditKind, editedConfig } from "./edit.js";
import { exampleOf, exampleOfType, isArgument, isRequired, nestedValue, smallestConfig } from "./examples.js";
import { otherValue, replacementsOf } from "./scalar-edits.js";

/** Further elements of a collection would mostly repeat what these show. */
const VARIED_ELEMENTS = 2;

/** Both SDKs give these names a meaning of their own: the object's id, and how long its operations may take. */
const SDK_MEMBERS = ["id", "timeouts"];

/** Where a value is. */
interface Place {
  readonly path: Path;
  /** The attribute or block that it is, or is a part of. */
  readonly member: Member;
  /** Whether it is in something that the seed lacks. Nothing more is added there, since a schema can be very deep. */
  readonly isAdded: boolean;
}

function edit(kind: EditKind, { path }: Place, value: Value): Edit {
  return { kind, path, value };
}

function inside(place: Place, step: Step): Place {
  return { ...place, path: [...place.path, step] };
}

/** The first children of a container, with steps that `replaceAt` can follow into a set too. */
function variedChildren(value: Value): [Step, Value][] {
  const children = childrenOf(value).map(([step, child], index): [Step, Value] => [
    "items" in value ? index : step,
    child,
  ]);
  return value.kind === "object" ? children : children.slice(0, VARIED_ELEMENTS);
}

function emptied(value: Value): Value {
  return "items" in value ? { ...value, items: [] } : { ...value, kind: "map", entries: new Map() };
}

/** In a set, the new element also moves those that sort after it. */
function withFirst(value: Value, element: Value): Value {
  if ("items" in value) return { ...value, items: [element, ...value.items] };
  return "entries" in value ? { ...value, entries: new Map([["Tfwire_Key", element], ...value.entries]) } : value;
}

function reorderings(value: Value, place: Place): Edit[] {
  // Core sorts a set before it sends it, so only a list has an order to reverse.
  return value.kind === "list" ? [edit("order", place, { ...value, items: value.items.toReversed() })] : [];
}

/** A collection with more or fewer elements. */
function resizings(value: Value, elementType: Type, place: Place): Edit[] {
  const elements = childrenOf(value).map(([, element]) => element);
  const first = elements[0] ?? exampleOfType(elementType, place.member);
  const isText = first.kind === "string" && !first.template;
  const added = otherValue(first) ?? first;
  const longer = withFirst(value, added);
  return [
    edit("null-or-empty", place, emptied(value)),
    edit("null-or-empty", place, withFirst(value, NULL)),
    edit("value", place, longer),
    edit("unknown", place, late(longer)),
    edit("unknown", place, late(emptied(value))),
    ...(isText && value.kind === "set" ? [edit("order", place, withFirst(value, string(`a-${first.value}`)))] : []),
    ...(value.kind === "list" ? [edit("value", place, withFirst(value, first))] : []),
    ...reorderings(value, place),
  ];
}

/** `type` is undefined inside a dynamic value. No edit there may change the type that the whole value carries. */
function valueEdits(value: Value, type: Type | undefined, place: Place): Edit[] {
  const other = otherValue(value);
  const schemaType = type?.kind === "dynamic" ? undefined : type;
  const inChildren = variedChildren(value).flatMap(([step, child]) => {
    const childType = schemaType && memberType(schemaType, typeof step === "object" ? 0 : step);
    return valueEdits(child, childType, inside(place, step));
  });
  return [
    ...(isNull(value) ? [] : [edit("unknown", place, late(value))]),
    ...(other ? [edit("value", place, other), edit("unknown", place, late(other))] : []),
    ...replacementsOf(value).map((replacement) => ({ ...replacement, path: place.path })),
    ...(schemaType && "element" in schemaType && isContainer(value) ? resizings(value, schemaType.element, place) : []),
    ...inChildren,
  ];
}

/** The edits of a nested block or attribute that holds at least one object. */
function nestedEdits(value: Value, place: Place): Edit[] {
  const { member } = place;
  const { nesting, block } = member.nested as NonNullable<Member["nested"]>;
  const smallest = smallestConfig(block);
  // Core never makes a single block unknown as a whole, but only the arguments in it.
  const whole = member.isBlock && isSingle(nesting) ? [] : [edit("unknown", place, late(value))];
  if (isSingle(nesting)) return [...whole, edit("null-or-empty", place, smallest), ...blockEdits(block, value, place)];

  const inElements = variedChildren(value).flatMap(([step, element]) => {
    const at = inside(place, step);
    // One block cannot be unknown by itself.
    const unknown = member.isBlock ? [] : [edit("unknown", at, late(element))];
    return [...unknown, edit("null-or-empty", at, smallest), ...blockEdits(block, element, at)];
  });
  // A collection of blocks with dynamic parts carries the type of each, which a change inside it could make untrue.
  if (member.type.kind === "dynamic") return whole;
  const hasRoom = !member.items?.max || sizeOf(value) < member.items.max;
  return [
    ...whole,
    ...(hasRoom ? [edit("value", place, withFirst(value, smallest))] : []),
    ...(member.isBlock ? [] : [edit("null-or-empty", place, emptied(value))]),
    ...reorderings(value, place),
    ...inElements,
  ];
}

/** The value of a member that a configuration leaves out. */
export function omitted(member: Member): Value {
  const { isBlock, nested } = member;
  if (!isBlock || !nested || nested.nesting === "single") return NULL;
  return nested.nesting === "group" ? smallestConfig(nested.block) : nestedValue(member, []);
}

function memberEdits(value: Value, place: Place): Edit[] {
  const { member, path } = place;
  const editsInside = (each: Value, at: Place): Edit[] =>
    member.nested ? nestedEdits(each, at) : valueEdits(each, member.type, at);
  const isSet = !isNull(value) && !(member.isBlock && isContainer(value) && sizeOf(value) === 0);
  if (isSet)
    return [
      ...(isRequired(member) ? [] : [edit("null-or-empty", place, omitted(member))]),
      ...editsInside(value, place),
    ];

  const example = exampleOf(member);
  const added = edit(member.nested ? "null-or-empty" : "value", place, example);
  if (place.isAdded && member.nested) return [added];
  const inExample = editsInside(example, { ...place, isAdded: true }).map(
    (each): Edit => (each.path.length > path.length ? { ...each, parent: withParent(added, each) } : each),
  );
  return [added, ...(member.isBlock ? [] : [edit("unknown", place, late(NULL))]), ...inExample];
}

/** What has to be added before `inner`, which may itself need something added inside that. */
function withParent(added: Edit, inner: Edit): NonNullable<Edit["parent"]> {
  if (!inner.parent) return added;
  return {
    path: added.path,
    value: replaceAt(added.value, inner.parent.path.slice(added.path.length), inner.parent.value),
  };
}

function blockEdits(block: Block, config: Value, { path, isAdded }: Pick<Place, "path" | "isAdded">): Edit[] {
  if (!isContainer(config)) return [];
  const members = [...block.members.values()].filter(
    (member) => isArgument(member) && (path.length > 0 || member.required || !SDK_MEMBERS.includes(member.name)),
  );
  return members.flatMap((member) =>
    memberEdits(get(config, member.name), { path: [...path, member.name], member, isAdded }),
  );
}

/** Edits that change nothing, or that give the same configuration as an earlier one, are left out. */
export function editsOf(block: Block, config: Value): Edit[] {
  const keyOf = (edited: Value): string => `${exactKey(edited)} ${exactKey(atApply(edited))}`;
  const seen = new Set([keyOf(config)]);
  const edits: Edit[] = [];
  for (const each of blockEdits(block, config, { path: [], isAdded: false })) {
    const edited = editedConfig(config, [each]);
    const key = keyOf(edited);
    if (!seen.has(key)) edits.push(changesDeletion(config, atApply(edited)) ? { ...each, isOnlyPlanned: true } : each);
    seen.add(key);
  }
  return edits;
}
