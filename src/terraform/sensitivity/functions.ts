/**
 * How marks pass through Terraform's functions. By default the result is marked as a whole if any part of an argument
 * is. These are the functions that go-cty and core let keep marks on single members, or remove them.
 */
import {
  anyKeyOf,
  anyMemberOf,
  derivedFrom,
  type Flow,
  indexInto,
  lazy,
  listOf,
  OPEN,
  oneOf,
  type Source,
  union,
  withSources,
} from "./flow.js";

type FunctionFlow = (args: readonly Flow[]) => Flow;

const same: FunctionFlow = ([value = OPEN]) => value;
const unmarked: FunctionFlow = () => OPEN;
const shapeOnly: FunctionFlow = ([collection = OPEN]) => anyKeyOf(collection);
const oneElement: FunctionFlow = ([collection = OPEN, ...rest]) =>
  withSources(anyMemberOf(collection), derivedFrom(rest).sources);
const sameElements: FunctionFlow = (args) => listOf(lazy(() => oneElement(args)));

/** The result differs in every run. The empty path keeps the function from counting as a sensitive source. */
function volatile(name: string): [string, FunctionFlow] {
  const source: Source = { origin: `${name}()`, path: [], relation: "derived", isVolatile: true };
  return [name, (args) => withSources(derivedFrom(args), [source])];
}

function flattened(flow: Flow): Flow {
  return flow.isList ? flattened(anyMemberOf(flow)) : flow;
}

const FUNCTIONS: ReadonlyMap<string, FunctionFlow> = new Map(
  Object.entries<FunctionFlow>({
    ...Object.fromEntries(["bcrypt", "plantimestamp", "timestamp", "uuid"].map(volatile)),
    tobool: same,
    tolist: same,
    tomap: same,
    tonumber: same,
    tostring: same,
    try: union,
    merge: union,
    coalesce: union,
    coalescelist: union,
    can: unmarked,
    issensitive: unmarked,
    nonsensitive: ([value = OPEN]) => ({ ...value, sources: [], pieces: undefined }),
    ephemeralasnull: same,
    keys: shapeOnly,
    length: shapeOnly,
    element: oneElement,
    one: oneElement,
    reverse: sameElements,
    slice: sameElements,
    values: sameElements,
    concat: (lists) => listOf(lazy(() => oneOf(lists.map(anyMemberOf)))),
    flatten: ([list = OPEN]) => listOf(lazy(() => flattened(anyMemberOf(list)))),
    lookup: ([map = OPEN, key = OPEN, ...fallback]) => union([indexInto(map, key), ...fallback]),
    zipmap: ([keys = OPEN, values = OPEN]) => ({ ...derivedFrom([keys]), others: lazy(() => anyMemberOf(values)) }),
  }),
);

/** `sensitive` and providers' functions are left to the caller. */
export function functionResult(name: string, args: readonly Flow[]): Flow {
  return (FUNCTIONS.get(name) ?? derivedFrom)(args);
}
