/** Which resource blocks depend on which others. */
import { append, unique } from "../collections.js";
import { parseAddress } from "./address.js";
import type { Configuration } from "./configuration.js";
import { type CoreLog, factsOfKind } from "./core-log.js";

/**
 * By the address of each block. Core's log names the resources that a block refers to directly or in `depends_on`. The
 * configuration adds those whose values reach it through locals, variables and outputs.
 */
export function dependenciesOf(
  configuration: Configuration | undefined,
  log: CoreLog | undefined,
): Map<string, string[]> {
  const found = new Map<string, string[]>((configuration?.blocks ?? []).map(({ address }) => [address, []]));
  for (const { address, references } of factsOfKind(log, "references")) {
    for (const reference of references) append(found, address, reference);
  }
  for (const { address, places } of configuration?.marks?.blocks ?? []) {
    const attributes = places.flatMap(({ sources }) => sources).filter(({ path }) => path !== undefined);
    for (const { origin } of attributes) if (address) append(found, address, origin);
  }
  const isOtherBlock = (name: string, address: string): boolean => name !== address && parseAddress(name) !== undefined;
  return new Map(
    [...found].map(([address, names]) => [address, unique(names.filter((name) => isOtherBlock(name, address))).sort()]),
  );
}
