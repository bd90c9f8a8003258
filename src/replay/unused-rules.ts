/** Finds the ignore rules that apply to no value, as one with a spelling mistake does. */
import { type IgnoreRule, ignoredPaths } from "../fixture/ignore-rules.js";
import type { DecodedCall } from "../model/records.js";
import { isWithin, type Path } from "../values/path.js";
import { childrenOf, type Value } from "../values/value.js";
import { comparable, resourcePath } from "./comparable.js";

function hasPlace(value: Value, wanted: Path, path: Path = []): boolean {
  const inResource = resourcePath(path);
  if (!isWithin(inResource, wanted.slice(0, inResource.length))) return false;
  if (path.length > 0 && inResource.length >= wanted.length) return true;
  return childrenOf(value).some(([step, child]) => hasPlace(child, wanted, [...path, step]));
}

export class UnusedRules {
  /** The rules that apply to none of the calls so far. */
  remaining: readonly IgnoreRule[];

  constructor(rules: readonly IgnoreRule[]) {
    this.remaining = rules;
  }

  addCall(decoded: DecodedCall): void {
    const applies = (rule: IgnoreRule): boolean =>
      ignoredPaths([rule], decoded.context).some((path) => hasPlace(comparable(decoded), path));
    this.remaining = this.remaining.filter((rule) => !applies(rule));
  }
}
