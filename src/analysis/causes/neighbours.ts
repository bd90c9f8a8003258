/** What a cause may ask about the other instances of a plan. changes/planned-changes.ts answers it. */
import type { Cause } from "../../model/cause.js";
import type { Value } from "../../values/value.js";
import type { CallEntry } from "../sources.js";
import type { Instances } from "./instances.js";

/** What an instance held before a command, and what the command's plan gives those that refer to it. */
export interface Outlook {
  /** Undefined for a data source whose earlier answer is not recorded. */
  readonly before: Value | undefined;
  readonly after: Value;
}

/** The other instances of a plan, which come before those that depend on them. */
export interface Neighbours {
  readonly instances: Instances;
  /** `entry` is the plan of a resource or the read of a data source. */
  outlookOf(entry: CallEntry): Outlook;
  causeOfPlan(plan: CallEntry): Cause | undefined;
}
