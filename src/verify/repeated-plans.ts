import { actionOf } from "../analysis/rules/action.js";
import { type DecodedCall, hasSucceeded } from "../model/records.js";
import type { ProviderClient } from "../plugin/client.js";
import { requestOf, responseOf } from "../protocol/messages.js";
import { exact } from "../values/plain.js";

/** An order that is right in 7 reads of 8 is right this many times running in about 1 run of 200. */
const MAX_PLANS = 40;

/**
 * Sends a live read and the plan that followed it again and again, for as long as the plan is empty. Returns the last
 * plan, or the read if that failed.
 */
export async function planUntilChange(
  read: DecodedCall,
  firstPlan: DecodedCall,
  client: ProviderClient,
): Promise<DecodedCall> {
  let plan = firstPlan;
  for (let plans = 1; plans < MAX_PLANS && hasSucceeded(plan.call) && actionOf(plan) === "no-op"; plans++) {
    const nextRead = await client.call("ReadResource", exact(requestOf(read).asValue));
    if (!hasSucceeded(nextRead.call)) return nextRead;
    const changes = { prior_state: responseOf(nextRead).new_state, proposed_new_state: undefined };
    plan = await client.call("PlanResourceChange", exact(requestOf(firstPlan).withFields(changes)));
  }
  return plan;
}
