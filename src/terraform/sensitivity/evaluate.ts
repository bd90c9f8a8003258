/** Works out the flow of an expression. */
import type { Expression, Loop } from "../blocks/syntax.js";
import {
  anyKeyOf,
  anyMemberOf,
  deepSources,
  derivedFrom,
  distinctSources,
  type Flow,
  indexInto,
  type LazyFlow,
  lazy,
  memberOf,
  OPEN,
  type Source,
  union,
  withSources,
} from "./flow.js";
import { functionResult } from "./functions.js";

/** What gives meaning to the names in an expression. */
export interface Scope {
  /** The flow of a reference such as `var.db.password`, split at its dots. */
  resolve(names: readonly string[]): Flow;
  /** Returns the flow of `sensitive(value)`. */
  markSensitive(value: Flow): Flow;
  /** Is told of each call of a provider's function. */
  noteFunctionCall(name: string, args: readonly Flow[]): void;
}

/** Locals that each repeat the one before could otherwise make a template of any size. */
const MAX_PIECES = 200;

const PROVIDER_FUNCTION = /^provider::.+::([^:]+)$/;

/** A scope in which further names have a meaning. */
export function withNames(scope: Scope, flows: ReadonlyMap<string | undefined, LazyFlow>): Scope {
  return {
    ...scope,
    resolve: (names) => {
      const flow = flows.get(names[0]);
      return flow ? names.slice(1).reduce(memberOf, flow()) : scope.resolve(names);
    },
  };
}

/** The object that `each` is in a block with `for_each`, and that the iterator is in a `dynamic` block. */
export function iteratorOver(collection: LazyFlow): Flow {
  const key = lazy(() => anyKeyOf(collection()));
  const value = lazy(() => anyMemberOf(collection()));
  return { sources: [], members: new Map(Object.entries({ key, value })) };
}

function templateFlow(parts: readonly Expression[], scope: Scope): Flow {
  const flows = parts.filter((part) => part.kind !== "text" || part.text !== "").map((part) => evaluate(part, scope));
  // A template that is one interpolation gives that value, of whatever type.
  if (flows.length === 1) return flows[0] ?? OPEN;

  const contain = (source: Source): Source =>
    source.relation === "copy" ? { ...source, relation: "contained" } : source;
  const pieces = flows.flatMap((flow): NonNullable<Flow["pieces"]> => {
    const isLiteral = flow.text !== undefined && flow.sources.length === 0;
    return flow.pieces ?? [isLiteral ? (flow.text ?? "") : deepSources(flow)];
  });
  const sources = distinctSources(flows.flatMap(deepSources).map(contain));
  return { sources, pieces: pieces.length <= MAX_PIECES ? pieces : undefined };
}

function lazyMembers(members: Iterable<readonly [string, Expression]>, scope: Scope): Map<string, LazyFlow> {
  return new Map(Array.from(members, ([key, member]) => [key, lazy(() => evaluate(member, scope))]));
}

/** A key cannot carry a mark, so core marks the whole object in its place. */
function objectFlow({ members, computed }: Expression & { kind: "object" }, scope: Scope): Flow {
  const known: Flow = { sources: [], members: lazyMembers(members, scope) };
  const others = computed.map(([keyExpression, value]): Flow => {
    const key = evaluate(keyExpression, scope);
    const member = lazy(() => evaluate(value, scope));
    const shape = key.text === undefined ? { others: member } : { members: new Map([[key.text, member]]) };
    return { ...derivedFrom([key]), ...shape };
  });
  return union([known, ...others]);
}

/** The body is worked out once, for an element that could be any of the collection's. */
function loopFlow(loop: Loop, outer: Scope): Flow {
  const iterator = iteratorOver(lazy(() => evaluate(loop.collection, outer)));
  const names = new Map([
    [loop.keyName, () => memberOf(iterator, "key")],
    [loop.valueName, () => memberOf(iterator, "value")],
    [loop.iteratorName, () => iterator],
  ]);
  const scope = withNames(outer, names);
  const deciding = [loop.key, loop.condition].flatMap((each) => (each ? [evaluate(each, scope)] : []));
  return { ...derivedFrom(deciding), others: lazy(() => evaluate(loop.value, scope)), isList: !loop.key };
}

function callFlow({ name, args: expressions, isExpanded }: Expression & { kind: "call" }, scope: Scope): Flow {
  const args = expressions.map((each) => evaluate(each, scope));
  if (isExpanded) {
    // Two copies stand for any number of arguments.
    const element = anyMemberOf(args.pop() ?? OPEN);
    args.push(element, element);
  }
  const builtInName = name.replace(/^core::/, "");
  if (builtInName === "sensitive") return scope.markSensitive(args[0] ?? OPEN);
  const providerFunction = PROVIDER_FUNCTION.exec(name)?.[1];
  if (providerFunction) scope.noteFunctionCall(providerFunction, args);
  return functionResult(builtInName, args);
}

export function evaluate(expression: Expression, scope: Scope): Flow {
  switch (expression.kind) {
    case "text":
      return { sources: [], text: expression.text };
    case "null":
      return OPEN;
    case "template":
      return templateFlow(expression.parts, scope);
    case "reference":
      return scope.resolve(expression.name.split("."));
    case "sum":
      return derivedFrom([scope.resolve(expression.name.split("."))]);
    case "member":
      return indexInto(evaluate(expression.of, scope), evaluate(expression.key, scope));
    case "tuple": {
      const items = expression.items.map((item, index) => [String(index), item] as const);
      return { sources: [], members: lazyMembers(items, scope), isList: true };
    }
    case "object":
      return objectFlow(expression, scope);
    case "call":
      return callFlow(expression, scope);
    case "conditional": {
      const result = union(expression.results.map((each) => evaluate(each, scope)));
      return withSources(result, derivedFrom([evaluate(expression.condition, scope)]).sources);
    }
    case "loop":
      return loopFlow(expression, scope);
    case "other":
      return derivedFrom(expression.operands.map((each) => evaluate(each, scope)));
  }
}
