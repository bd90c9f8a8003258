/** What became of each recorded call in one run of `verify`: the live answer, or why the call was not sent. */
import { groupBy } from "../collections.js";
import type { Call, DecodedCall } from "../model/records.js";

/** Why a call was not sent. Each text completes "N calls not sent:". */
export const SKIP_REASONS = {
  needsRead: "that needs --read",
  needsApply: "that needs --apply",
  stateStore: "verify sends no calls to a state store",
  afterError: "an error came first",
  afterNotChecked: "an object or a masked value is not there",
  otherAction: "the build plans another action than the recorded one",
  superseded: "an earlier version answered them, and its objects are used as recorded",
  needless: "core would not send them to this build",
} as const;

export type SkipReason = keyof typeof SKIP_REASONS;

export interface Skip {
  readonly reason: SkipReason;
  /** The recorded call at which the story or the launch ended, if that is why. */
  readonly after?: number;
}

/** A number of calls that were not sent for one reason. */
export interface UnsentCalls {
  readonly reason: string;
  readonly count: number;
  /** False if the calls are not for this build, so that leaving them out leaves nothing unchecked. */
  readonly isUnchecked: boolean;
}

export interface SentCall {
  readonly live: DecodedCall;
  /** The masked secrets for which the request had stand-ins. */
  readonly standIns: readonly number[];
}

export class LiveCalls {
  /** By the id of the recorded call. */
  readonly sent = new Map<number, SentCall>();
  /** By the id of the recorded call. A call that was sent is here too, if its answer could not be judged. */
  readonly skipped = new Map<number, Skip>();

  /** The live answer to a recorded call, if there is one that could be judged. */
  answerTo({ id }: Call): DecodedCall | undefined {
    return this.skipped.has(id) ? undefined : this.sent.get(id)?.live;
  }

  /** Why one of `calls` has no answer, or undefined if all have one. The flag that allows the most is named first. */
  whyUnanswered(calls: readonly Call[]): string | undefined {
    const reasons = calls
      .filter((call) => !this.answerTo(call))
      .map(({ id }) => this.skipped.get(id)?.reason ?? "afterError");
    const reason = reasons.includes("needsApply") ? "needsApply" : reasons[0];
    return reason && SKIP_REASONS[reason];
  }

  /** `refusedCalls` are the validations whose error is a fix. Core sends nothing after those. */
  unsent(refusedCalls: ReadonlySet<number | undefined>): UnsentCalls[] {
    const reasons = [...this.skipped]
      .filter(([id]) => !this.sent.has(id))
      .map(([, { reason, after }]): SkipReason => (refusedCalls.has(after) ? "needless" : reason));
    return [...groupBy(reasons, (reason) => reason)].map(([reason, { length }]) => ({
      reason: SKIP_REASONS[reason],
      count: length,
      isUnchecked: reason !== "superseded" && reason !== "needless",
    }));
  }
}
