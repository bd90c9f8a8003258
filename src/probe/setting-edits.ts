/** Lists the provider settings that the probe makes unknown. */

import { late } from "../repro/arguments.js";
import type { Path } from "../values/path.js";
import { leavesWhere, textOf, valueAt, withSetsAsLists } from "../values/value.js";
import type { Edit } from "./edit.js";
import type { Settings } from "./seed.js";

const ADDRESS_NAME = /host|addr|endpoint|url|uri|server|proxy|port|path|file|context|profile|dsn|connection/i;

/**
 * A provider takes an unknown setting for one that is not set, and may fall back to a default. For these, that could be
 * another API than the one that the user has chosen.
 */
function looksLikeAddress(path: Path, text: string): boolean {
  return text.includes("://") || path.some((step) => typeof step === "string" && ADDRESS_NAME.test(step));
}

/** Only strings are varied. A bool is mostly a switch that keeps the provider from looking elsewhere. */
export function settingEditsOf({ live, masked }: Settings): Edit[] {
  const liveAsLists = withSetsAsLists(live);
  return leavesWhere(withSetsAsLists(masked), ({ kind }) => kind === "string")
    .filter(({ path }) => !looksLikeAddress(path, textOf(valueAt(liveAsLists, path))))
    .map(({ path, leaf }) => ({ kind: "unknown-setting", path, value: late(leaf) }));
}
