/** What recorded requests look like apart from their secrets, and what that means for telling them apart. */
import { groupBy } from "../collections.js";
import { fillTemplates } from "../secrets/stand-ins.js";
import { exactKey } from "../values/equality.js";
import { formatNotation } from "../values/notation.js";
import { secretsOfValue } from "../values/template.js";
import { childrenOf, mapLeaves, string, type Value } from "../values/value.js";

/** A value with only the text that is around its secrets. */
function shapeOf(value: Value): Value {
  const withoutStrings = fillTemplates(value, (template) =>
    string(template.filter((part) => typeof part === "string").join("")),
  );
  return mapLeaves(withoutStrings, (leaf) => (leaf.kind === "secret" ? string("") : leaf));
}

/** The secrets that are all that tells some of these values apart. */
function distinguishingSecrets(values: readonly Value[]): number[] {
  const masked = values.filter((value) => secretsOfValue(value).length > 0);
  const alike = masked.length > 1 ? [...groupBy(masked, (value) => exactKey(shapeOf(value))).values()] : [];
  return alike.flatMap((group) => {
    const [first = [], ...others] = group.map(secretsOfValue);
    const differs = first.map((id, index) => others.some((ids) => ids[index] !== id));
    return [first, ...others].flatMap((ids) => ids.filter((_id, index) => differs[index] ?? true));
  });
}

/** Those that tell apart the elements of a set, or the entries of a map with masked keys. Neither has an order. */
function secretsInUnordered(value: Value): number[] {
  const inner = childrenOf(value).flatMap(([, child]) => secretsInUnordered(child));
  if (value.kind === "set") return [...distinguishingSecrets(value.items), ...inner];
  if (!("entries" in value)) return inner;
  const entries = [...value.entries].map((entry): Value => ({ kind: "map", entries: new Map([entry]) }));
  return [...distinguishingSecrets(entries), ...inner];
}

/**
 * The secrets whose live values replay may mix up. If two requests differ only in a secret, nothing shows which of them
 * a live request is. Each of `groups` has the requests that a live one could be taken for.
 */
export function interchangeableSecrets(groups: Iterable<readonly Value[]>): Set<number> {
  const masked = [...groups].map((requests) => requests.filter((request) => secretsOfValue(request).length > 0));
  return new Set([...masked.flatMap(distinguishingSecrets), ...masked.flat().flatMap(secretsInUnordered)]);
}

/**
 * Groups recorded calls by how much of their request is in clear, with the most first. A masked place fits many live
 * values, so it must not take a request that another call has exactly.
 */
export function byOpenText<Each extends { readonly request: Value }>(calls: readonly Each[]): (readonly Each[])[] {
  if (calls.length === 1) return [calls];
  const ranked = calls.map((call) => {
    const isMasked = secretsOfValue(call.request).length > 0;
    return { call, openLength: isMasked ? formatNotation(shapeOf(call.request)).length : Number.MAX_SAFE_INTEGER };
  });
  const groups = [...groupBy(ranked, ({ openLength }) => openLength)].sort(([a], [b]) => b - a);
  return groups.map(([, group]) => group.map(({ call }) => call));
}
