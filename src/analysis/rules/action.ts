/** Which action Terraform takes after a plan. No message on the wire says so. */

import type { DecodedCall } from "../../model/records.js";
import { memberAt } from "../../protocol/block.js";
import { messagesOf, requestOf, responseOf } from "../../protocol/messages.js";
import { subjectBlock } from "../../protocol/slots.js";
import { sameWithTypes } from "../../values/equality.js";
import type { Path } from "../../values/path.js";
import { isNull, isWhollyKnown, NULL, valueAt } from "../../values/value.js";
import { callAsCoreReads } from "./as-core-reads.js";
import { tryParsePath } from "./problems.js";

export type Action = "create" | "update" | "replace" | "delete" | "no-op";

/** The well-formed paths in a plan's `requires_replace`, whether or not their values change. */
export function replacePaths(plan: DecodedCall): Path[] {
  const { response } = messagesOf(plan, "PlanResourceChange");
  return response.requires_replace.map(tryParsePath).filter((path) => path !== undefined);
}

/**
 * The paths in `requires_replace` that do force a replacement: those whose value changes, is not wholly known or is
 * write-only. Imitates `terraform.getRequiredReplaces`.
 */
export function forcingPaths(plan: DecodedCall): Path[] {
  const { request, response } = messagesOf(callAsCoreReads(plan), "PlanResourceChange");
  if (isNull(request.prior_state) || isNull(response.planned_state)) return [];
  return replacePaths(plan).filter((path) => {
    const before = valueAt(request.prior_state, path) ?? NULL;
    const after = valueAt(response.planned_state, path) ?? NULL;
    // Two nulls are equal, whatever their types.
    const isEqual = (isNull(before) && isNull(after)) || sameWithTypes(before, after);
    return !isEqual || !isWhollyKnown(after) || memberAt(subjectBlock(plan.context), path)?.writeOnly;
  });
}

/** The action that a plan call leads to (imitates `terraform.getAction`), or that an apply call carries out. */
export function actionOf(asSent: DecodedCall): Action {
  const decoded = callAsCoreReads(asSent);
  const request = requestOf(decoded);
  if (isNull(request.prior_state)) return "create";
  if (decoded.call.method.kind === "ApplyResourceChange") return isNull(request.planned_state) ? "delete" : "update";
  if (isNull(request.config)) return "delete";
  if (forcingPaths(decoded).length > 0) return "replace";
  return sameWithTypes(request.prior_state, responseOf(decoded).planned_state) ? "no-op" : "update";
}
