/** Small random changes to a provider's answer. Core accepts some and refuses others. */
import { type Block, isSingle, nestedObjects } from "../../../src/protocol/block.js";
import { formatPath, type Path, stepName } from "../../../src/values/path.js";
import { formatType, hasDynamic, memberType, type Type } from "../../../src/values/type.js";
import {
  bytes,
  childrenOf,
  get,
  isNull,
  mapChildren,
  NULL,
  sizeOf,
  string,
  typeOf,
  type Value,
  valueAt,
} from "../../../src/values/value.js";
import type { Random } from "./random.js";
import { KEYS, randomUnknown, randomValue } from "./values.js";

/** One value inside an answer. */
interface Position {
  readonly value: Value;
  readonly path: Path;
  readonly declared: Type;
  /** The declared type or, if that is dynamic, the value's own. */
  readonly type: Type;
  /** The whole answer, with another value in this position. */
  readonly replace: (value: Value) => Value;
}

function positionsIn(value: Value, declared: Type, path: Path, replace: Position["replace"]): Position[] {
  const type = declared.kind === "dynamic" ? typeOf(value) : declared;
  const inside = childrenOf(value).flatMap(([step, child], index) => {
    const replaceChild = (replacement: Value) => {
      let at = 0;
      return replace(mapChildren(value, (each) => (at++ === index ? replacement : each)));
    };
    return positionsIn(child, memberType(type, stepName(step) ?? index), [...path, step], replaceChild);
  });
  return [{ value, path, declared, type, replace }, ...inside];
}

function asFloat(text: string): Value {
  const data = Buffer.alloc(9, 0xcb);
  data.writeDoubleBE(Number(text), 1);
  return bytes(data);
}

const OTHER_KINDS = {
  tuple: ["list", "set"],
  list: ["tuple", "set"],
  set: ["list", "tuple"],
  map: ["object"],
  object: ["map"],
};

/** The same members in another kind of container, if they all have one type. */
function withOtherKind(random: Random, { value, type }: Position): Value | undefined {
  const kind = OTHER_KINDS[value.kind] && random.pick(OTHER_KINDS[value.kind]);
  const members = childrenOf(value).map(([step], index) => [stepName(step), memberType(type, stepName(step) ?? index)]);
  const types = members.map(([, each]) => each);
  if (!kind || types.length === 0 || hasDynamic(type)) return undefined;
  if (kind === "tuple") return { ...value, kind, type: { kind, elements: types } };
  if (kind === "object") return { ...value, kind, type: { kind, attributes: new Map(members) } };
  const isUniform = new Set(types.map(formatType)).size === 1;
  return isUniform ? { ...value, kind, type: { kind, element: types[0] } } : undefined;
}

const withEntries = (value: Value, change) => ({ ...value, entries: new Map(change([...value.entries])) });
const isCollection = ({ value, type }: Position) => "element" in type && value.kind === type.kind;

/** Each gives a new value for a position, or nothing if it does not apply there. */
const MUTATIONS: Record<string, (random: Random, at: Position, prior: Value) => Value | undefined | false> = {
  "another value": (random, { declared }) => randomValue(random, declared, { unknowns: random.chance(30) }),
  null: () => NULL,
  unknown: (random, { declared, path }) => path.length > 0 && randomUnknown(random, declared),
  "the prior value": (_random, { path, declared }, prior) =>
    !hasDynamic(declared) && path.length === 1 && valueAt(prior, path),
  "another kind": (random, at) => at.declared.kind === "dynamic" && withOtherKind(random, at),
  "another type of null or unknown": (random, { value, declared }) =>
    declared.kind === "dynamic" &&
    ["null", "unknown"].includes(value.kind) && {
      kind: value.kind,
      refinements: {},
      type: randomUnknown(random, declared).type,
    },
  "one element less": (_random, at) =>
    isCollection(at) &&
    sizeOf(at.value) > 0 &&
    ("items" in at.value
      ? { ...at.value, items: at.value.items.slice(1) }
      : withEntries(at.value, (all) => all.slice(1))),
  "an element twice": (_random, at) =>
    isCollection(at) && at.value.items?.length > 0 && { ...at.value, items: [...at.value.items, at.value.items[0]] },
  reversed: (_random, at) =>
    isCollection(at) && at.value.items?.length > 1 && { ...at.value, items: at.value.items.toReversed() },
  "another key": (random, { value }) =>
    value.kind === "map" &&
    sizeOf(value) > 0 &&
    withEntries(value, ([[, first], ...rest]) => [[random.pick([...KEYS, "\udcff"]), first], ...rest]),
  "keys not in NFC": (_random, { value }) =>
    value.kind === "map" &&
    value.entries.has("\u00e9") &&
    withEntries(value, (all) => all.map(([key, each]) => [key.normalize("NFD"), each])),
  "a string not in NFC": (_random, { value }) => value.value === "\u00e9" && { ...value, value: "e\u0301" },
  "a string that is not UTF-8": (_random, { value }) =>
    value.kind === "string" && { ...value, value: `${value.value}\udcff` },
  "a number as a float": (_random, { value, declared }) =>
    declared.kind === "number" && value.kind === "number" && asFloat(value.value),
  "a token of another type": (random) =>
    bytes(Buffer.from(random.pick(["c3", "01", "a161", "a131", "91c3", "81a16bc3"]), "hex")),
  "other attributes": (random, { value }) =>
    value.kind === "object" &&
    withEntries(value, (all) => [
      ...all.slice(random.below(all.length > 1 ? 2 : 1)),
      ...random.several(0, 1, () => ["extra", string("x")]),
    ]),
};

/**
 * Whether core would panic, which ends the run for all cases. It does on an unknown map of blocks. OpenTofu does on a
 * null element of a nested attribute, and on a prior state with an unknown collection of objects.
 */
function crashesCore(block: Block, object: Value, isPrior: boolean): boolean {
  return [...block.members.values()].some(({ name, isBlock, nested }) => {
    const value = object.kind === "unknown" ? object : get(object, name);
    if (!nested) return false;
    if (isBlock && nested.nesting === "map" && value.kind === "unknown") return true;
    if (isPrior && !isSingle(nested.nesting) && value.kind === "unknown") return true;
    const hasNullElement = !isSingle(nested.nesting) && childrenOf(value).some(([, element]) => isNull(element));
    if (hasNullElement && !isBlock) return true;
    return nestedObjects(nested.nesting, value).some(([, inner]) => crashesCore(nested.block, inner, isPrior));
  });
}

/** Returns a changed copy of an object that fits `block`, and says what was changed. `except` names a mutation to leave out. */
export function mutate(
  random: Random,
  block: Block,
  object: Value,
  { prior, except, becomesPrior }: { prior: Value; except?: string; becomesPrior: boolean },
): { value: Value; change: string } {
  const positions = positionsIn(object, block.type, [], (value) => value);
  for (;;) {
    const [name, mutation] = random.pick(Object.entries(MUTATIONS));
    const results = positions.map((at) => ({ at, value: mutation(random, at, prior) })).filter(({ value }) => value);
    if (results.length === 0 || name === except) continue;
    const { at, value } = random.pick(results);
    const changed = at.replace(value);
    if (crashesCore(block, changed, becomesPrior)) continue;
    return { value: changed, change: `${name} at ${formatPath(at.path) || "the root"}` };
  }
}
