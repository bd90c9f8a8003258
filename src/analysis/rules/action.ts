import { attemptAnything } from "../../errors.js";
import type { DecodedCall } from "../../model/records.js";
import { memberAt } from "../../protocol/block.js";
import { subjectBlock } from "../../protocol/slots.js";
import { same } from "../../values/equality.js";
import { type Path, parsePath } from "../../values/path.js";
import { get, isNull, isWhollyKnown, itemsOf, NULL, textOf, valueAt } from "../../values/value.js";

export type Action = "create" | "update" | "replace" | "delete" | "no-op";

/** The paths that a plan's answer says require replacement, whether or not they changed. */
export function replacePaths({ response }: DecodedCall): Path[] {
  return itemsOf(get(response[0], "requires_replace")).flatMap(
    (path) => attemptAnything(() => [parsePath(textOf(path))]) ?? [],
  );
}

/** Those of them that take effect. */
export function forcingPaths(plan: DecodedCall): Path[] {
  const [prior, planned] = [get(plan.request[0], "prior_state"), get(plan.response[0], "planned_state")];
  if (isNull(prior) || isNull(planned)) return [];
  return replacePaths(plan).filter((path) => {
    const [before, after] = [valueAt(prior, path) ?? NULL, valueAt(planned, path) ?? NULL];
    return !same(before, after) || !isWhollyKnown(after) || memberAt(subjectBlock(plan.context), path)?.writeOnly;
  });
}

/** What core makes of a plan call, or what an apply call was asked to do. */
export function actionOf(decoded: DecodedCall): Action {
  const [request] = decoded.request;
  const prior = get(request, "prior_state");
  if (isNull(prior)) return "create";
  if (decoded.call.method.kind === "ApplyResourceChange")
    return isNull(get(request, "planned_state")) ? "delete" : "update";
  if (isNull(get(request, "config"))) return "delete";
  if (forcingPaths(decoded).length > 0) return "replace";
  return same(prior, get(decoded.response[0], "planned_state")) ? "no-op" : "update";
}
