/** Lists the provider settings that the probe makes unknown. */
import { late } from "../repro/arguments.js";
import type { Path } from "../values/path.js";
import { leavesWhere, type Value, withSetsAsLists } from "../values/value.js";
import type { Edit } from "./edit.js";

const ADDRESS_NAME = /host|addr|endpoint|url|uri|server|proxy|port|path|file|context|profile/i;

/**
 * A provider takes an unknown setting for one that is not set, and may fall back to a default. For these, that could be
 * another API than the one that the user has chosen.
 */
function mayChooseApi(path: Path, text: string): boolean {
  return text.includes("://") || path.some((step) => typeof step === "string" && ADDRESS_NAME.test(step));
}

/** Only strings are varied. A bool is mostly a switch that keeps the provider from looking elsewhere. */
export function settingEditsOf(settings: Value): Edit[] {
  return leavesWhere(withSetsAsLists(settings), ({ kind }) => kind === "string")
    .filter(({ path, leaf }) => leaf.kind === "string" && !mayChooseApi(path, leaf.value))
    .map(({ path, leaf }) => ({ kind: "unknown-setting", path, value: late(leaf) }));
}
