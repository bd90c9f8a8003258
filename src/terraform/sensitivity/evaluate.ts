/** Works out the flow of an expression. */
import { groupBy } from "../../collections.js";
import type { Expression, Loop } from "../blocks/syntax.js";
import {
  anyMemberOf,
  deepSources,
  derivedFrom,
  distinctSources,
  entriesOf,
  type Flow,
  indexInto,
  type LazyFlow,
  lazy,
  listOf,
  memberOf,
  OPEN,
  oneOf,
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
  /** Whether the template file at this path calls `sensitive`. */
  callsSensitive(path: Expression | undefined): boolean;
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
export function iteratorOf(key: LazyFlow, value: LazyFlow): Flow {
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

/** A key cannot carry a mark, so core marks the whole object in its place. */
function objectOf(entries: readonly { key: Flow; value: LazyFlow }[]): Flow {
  const valuesByKey = groupBy(entries, ({ key }) => key.text);
  const oneOfValues = (ofKey: typeof entries): LazyFlow => lazy(() => oneOf(ofKey.map(({ value }) => value())));
  const members = new Map<string, LazyFlow>();
  // A key that is not known can turn out to be any of the others.
  const unknown = valuesByKey.get(undefined) ?? [];
  for (const [key, ofKey] of valuesByKey) if (key !== undefined) members.set(key, oneOfValues([...ofKey, ...unknown]));
  const { sources } = derivedFrom(entries.map(({ key }) => key));
  return { sources, members, others: unknown.length > 0 ? oneOfValues(unknown) : undefined };
}

function objectFlow({ members, computed }: Expression & { kind: "object" }, scope: Scope): Flow {
  const known = Array.from(members, ([text, value]): [Expression, Expression] => [{ kind: "text", text }, value]);
  const entries = [...known, ...computed].map(([key, value]) => ({
    key: evaluate(key, scope),
    value: lazy(() => evaluate(value, scope)),
  }));
  return { ...objectOf(entries), isExact: computed.length === 0 };
}

function exactList(items: readonly LazyFlow[]): Flow {
  return {
    sources: [],
    members: new Map(items.map((item, index) => [String(index), item])),
    isList: true,
    isExact: true,
  };
}

/** The body is worked out for each known member of the collection, and once for all the others. */
function loopFlow(loop: Loop, outer: Scope): Flow {
  const collection = evaluate(loop.collection, outer);
  const rounds = entriesOf(collection).map(({ key, value }) => {
    const names = new Map([
      [loop.keyName, () => key],
      [loop.valueName, () => value],
      [
        loop.iteratorName,
        () =>
          iteratorOf(
            () => key,
            () => value,
          ),
      ],
    ]);
    const scope = withNames(outer, names);
    return {
      key: loop.key ? evaluate(loop.key, scope) : OPEN,
      condition: loop.condition ? evaluate(loop.condition, scope) : OPEN,
      value: lazy(() => evaluate(loop.value, scope)),
    };
  });
  const values = rounds.map(({ value }) => value);
  let result = listOf(lazy(() => oneOf(values.map((value) => value()))));
  if (loop.key) result = objectOf(rounds);
  else if (collection.isExact && !loop.condition) result = exactList(values);

  // A resource's attribute is left out here, since its members name the parts of it that they are.
  const ofCollection = collection.sources.filter(({ path }) => !path);
  return withSources(result, [...ofCollection, ...derivedFrom(rounds.map(({ condition }) => condition)).sources]);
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
  if (builtInName === "templatefile" && scope.callsSensitive(expressions[0]))
    return scope.markSensitive(derivedFrom(args));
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
    case "tuple":
      return exactList(expression.items.map((item) => lazy(() => evaluate(item, scope))));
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
