/** Finds the arguments that a configuration computes from identical instances. */
import type { IgnoreRule } from "../fixture/ignore-rules.js";
import { parseAddress } from "../model/address.js";
import type { MarkedBlock, MarkedPlace, MarkSource } from "../model/marks.js";
import { ELEMENT } from "../values/path.js";

/** Rules for the arguments that are made from an instance of one of `types`, directly or through other arguments. */
export function rulesForInputsFrom(types: ReadonlySet<string>, blocks: readonly MarkedBlock[]): IgnoreRule[] {
  const found = new Map<MarkedPlace, IgnoreRule>();
  /** Each is the address of a block and the name of one of its arguments. */
  const derivedArguments = new Set<string>();
  const isDerived = ({ origin, path }: MarkSource): boolean =>
    path !== undefined &&
    (types.has(parseAddress(origin)?.typeName ?? "") || derivedArguments.has(`${origin} ${path[0]}`));

  for (let previousSize = -1; found.size > previousSize; ) {
    previousSize = found.size;
    for (const { address, name, places } of blocks) {
      for (const place of address === undefined ? [] : places.filter(({ sources }) => sources.some(isDerived))) {
        // An index may be that of a set's element, which has none on the wire.
        found.set(place, { type: name, path: place.path.map((step) => (typeof step === "string" ? step : ELEMENT)) });
        derivedArguments.add(`${address} ${place.path[0]}`);
      }
    }
  }
  return [...found.values()];
}
