/**
 * What is known about where a value comes from, without the value. Core puts a mark on a sensitive value, and keeps it
 * on all that is computed from that value. A flow does the same for an expression.
 */
import { unique } from "../../collections.js";
import type { MarkSource } from "../../model/marks.js";

/**
 * How a value relates to one of its sources. It is a `copy` of it, has it `contained` unchanged in a longer text, or is
 * `derived` from it in any other way. It is `possible` if it is one of several values, and one of those holds it.
 */
export type Relation = "copy" | "contained" | "derived" | "possible";

export interface Source extends Omit<MarkSource, "isPossible"> {
  readonly relation: Relation;
}

/** Members are worked out on demand, because two modules may each use an output of the other. */
export type LazyFlow = () => Flow;

export interface Flow {
  /** The sources of the value as a whole. Every member has them too. */
  readonly sources: readonly Source[];
  /** The members whose key or index is known. */
  readonly members?: ReadonlyMap<string, LazyFlow>;
  /** What any other member is like. */
  readonly others?: LazyFlow;
  readonly isList?: boolean;
  /** Whether the value has each of `members` for certain, and no others. */
  readonly isExact?: boolean;
  /** The text of a literal. */
  readonly text?: string;
  /** For one of several values: the literals among them, which are not marked. */
  readonly openTexts?: readonly string[];
  /** For a string template: its literal text, and the sources of each interpolation. */
  readonly pieces?: readonly (string | readonly Source[])[];
}

/** A value of any shape that comes from nothing sensitive. */
export const OPEN: Flow = { sources: [] };

const INDEX = /^\d+$/;

/** Runs `evaluate` once. If it needs its own result, as only a configuration that core refuses does, that is `OPEN`. */
export function lazy(evaluate: () => Flow): LazyFlow {
  let flow: Flow | undefined;
  return () => {
    if (!flow) {
      flow = OPEN;
      flow = evaluate();
    }
    return flow;
  };
}

export function distinctSources<Each extends MarkSource>(sources: readonly Each[]): readonly Each[] {
  return sources.length < 2 ? sources : [...new Map(sources.map((each) => [JSON.stringify(each), each])).values()];
}

function childrenOf({ members, others }: Flow): LazyFlow[] {
  return [...(members?.values() ?? []), ...(others ? [others] : [])];
}

function isOpaque({ members, others }: Flow): boolean {
  return !members && !others;
}

const deepSourcesByFlow = new WeakMap<Flow, readonly Source[]>();

/** The sources of a value and of its members, at any depth. */
export function deepSources(flow: Flow): readonly Source[] {
  let sources = deepSourcesByFlow.get(flow);
  if (!sources) {
    // This first entry ends a cycle.
    deepSourcesByFlow.set(flow, flow.sources);
    sources = distinctSources([...flow.sources, ...childrenOf(flow).flatMap((child) => deepSources(child()))]);
    deepSourcesByFlow.set(flow, sources);
  }
  return sources;
}

export function asDerived(sources: readonly Source[]): readonly Source[] {
  return distinctSources(sources.map((source): Source => ({ ...source, relation: "derived" })));
}

/** The result of an operation or function that looks at all of its operands. */
export function derivedFrom(operands: readonly Flow[]): Flow {
  return { sources: asDerived(operands.flatMap(deepSources)) };
}

/** The same value, marked as a whole by further sources. Its literal text is then no longer open. */
export function withSources(flow: Flow, sources: readonly Source[]): Flow {
  if (sources.length === 0) return flow;
  return { ...flow, sources: distinctSources([...flow.sources, ...sources]), pieces: undefined, openTexts: undefined };
}

export function listOf(element: LazyFlow): Flow {
  return { sources: [], others: element, isList: true };
}

function openTextsOf({ sources, text, openTexts = [] }: Flow): readonly string[] {
  return text !== undefined && sources.length === 0 ? [text] : openTexts;
}

/** A value that has the marks of all of these, as the result of a conditional and of `merge` has. */
export function union(flows: readonly Flow[]): Flow {
  const relevant = unique(flows).filter((flow) => flow.sources.length > 0 || !isOpaque(flow));
  const sources = distinctSources(relevant.flatMap((flow) => flow.sources));
  const structured = relevant.filter((flow) => !isOpaque(flow));
  if (flows.length === 1) return flows[0] ?? OPEN;
  if (structured.length === 0) {
    const openTexts = unique(flows.flatMap(openTextsOf));
    return { sources, openTexts, pieces: relevant.length === 1 ? relevant[0]?.pieces : undefined };
  }

  const unionOf = (pick: (flow: Flow) => LazyFlow | undefined): LazyFlow =>
    lazy(() => union(structured.flatMap((flow) => pick(flow)?.() ?? [])));
  const keys = unique(structured.flatMap(({ members }) => [...(members?.keys() ?? [])]));
  const hasOthers = flows.some((flow) => flow.others || isOpaque(flow));
  return {
    sources,
    members: new Map(keys.map((key) => [key, unionOf((flow) => flow.members?.get(key) ?? flow.others)])),
    others: hasOthers ? unionOf((flow) => flow.others) : undefined,
    isList: structured.some(({ isList }) => isList),
  };
}

function asPossible(flow: Flow): Flow {
  const weaken = (source: Source): Source =>
    source.relation === "derived" ? source : { ...source, relation: "possible" };
  const weakenChild = (child: LazyFlow): LazyFlow => lazy(() => asPossible(child()));
  return {
    ...flow,
    sources: distinctSources(flow.sources.map(weaken)),
    members: flow.members && new Map([...flow.members].map(([key, member]) => [key, weakenChild(member)])),
    others: flow.others && weakenChild(flow.others),
  };
}

/** A value that is just one of these, as `each.value` is one of the values in `for_each`. */
export function oneOf(flows: readonly Flow[]): Flow {
  return union(flows.length > 1 ? flows.map(asPossible) : flows);
}

/** What a member gets from its container. The member of a copy of a resource's attribute is a copy of a part of it. */
function inherited({ sources }: Flow, key: string | undefined): Source[] {
  return sources.map((source) => {
    const isPart = source.path && source.relation !== "derived" && key !== undefined && !INDEX.test(key);
    return isPart ? { ...source, path: [...(source.path ?? []), key] } : source;
  });
}

export function memberOf(flow: Flow, key: string): Flow {
  const member = flow.members?.get(key) ?? flow.others;
  return withSources(member?.() ?? OPEN, inherited(flow, key));
}

/** Each known member with its key, and then any other. The members of an object are in the order of their keys. */
export function entriesOf(flow: Flow): { key: Flow; value: Flow }[] {
  const keys = [...(flow.members?.keys() ?? [])];
  const known = (flow.isList ? keys : keys.sort(compareBytes)).map((text) => ({
    // The members of a list that is not exact may stand at other indexes.
    key: { ...anyKeyOf(flow), text: flow.isList && !flow.isExact ? undefined : text },
    value: memberOf(flow, text),
  }));
  if (flow.members && !flow.others) return known;
  return [...known, { key: anyKeyOf(flow), value: anyMemberOf({ ...flow, members: undefined }) }];
}

function compareBytes(a: string, b: string): number {
  return Buffer.compare(Buffer.from(a), Buffer.from(b));
}

/** A member whose key is not known. */
export function anyMemberOf(flow: Flow): Flow {
  return withSources(oneOf(childrenOf(flow).map((child) => child())), inherited(flow, undefined));
}

/** The key or index of any member. It is sensitive if the container as a whole is. */
export function anyKeyOf(flow: Flow): Flow {
  return { sources: asDerived(flow.sources) };
}

export function indexInto(flow: Flow, key: Flow): Flow {
  const member = key.text === undefined ? anyMemberOf(flow) : memberOf(flow, key.text);
  return withSources(member, derivedFrom([key]).sources);
}
