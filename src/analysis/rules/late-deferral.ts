import { messagesOf } from "../../protocol/messages.js";
import type { PlanAndReplan } from "./rule.js";

/** Terraform allows deferral in every re-plan, and then fails if the provider defers a change that it had planned. */
export function isDeferredOnlyInApply({ plan, replan }: PlanAndReplan): boolean {
  const { request, response } = messagesOf(replan, "PlanResourceChange");
  const wasDeferred = messagesOf(plan, "PlanResourceChange").response.deferred.isPresent;
  return request.client_capabilities.deferral_allowed && response.deferred.isPresent && !wasDeferred;
}
