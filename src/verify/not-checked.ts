/** Recognises live answers that differ from the recorded ones through no fault of the build. */
import { notChecked } from "../analysis/rules/definitions/verify.js";
import { observationOf } from "../analysis/rules/observe.js";
import type { Observation } from "../model/findings.js";
import { type DecodedCall, hasSucceeded } from "../model/records.js";
import { diagnosticsIn } from "../protocol/diagnostics.js";
import { messagesOf } from "../protocol/messages.js";
import { isNull } from "../values/value.js";
import type { SentCall } from "./live-calls.js";
import { secretVariable } from "./supplied-secrets.js";

/** What has become of the recorded applies before a call. */
export interface EarlierApplies {
  /** Whether this run created or changed the call's object, in which case a read must find it. */
  readonly wasApplied: boolean;
  /** Whether an apply of any object was left out, because the user has not allowed it. */
  readonly isAnyWithheld: boolean;
}

/** A provider may well reject a stand-in, and cannot find an object to import by one. */
function standInReason({ live, standIns }: SentCall): string | undefined {
  const { method, failed } = live.call;
  if (standIns.length === 0 || (!failed && method.kind !== "ImportResourceState")) return undefined;
  const variables = standIns.map(secretVariable).join(", ");
  return `${method.name} ${failed ? "refuses" : "has"} a stand-in for a masked value, which ${variables} would supply`;
}

/** The object may have been deleted since it was recorded, or belong to another account. */
function missingObjectReason(recorded: DecodedCall, live: DecodedCall): string | undefined {
  if (live.call.method.kind !== "ReadResource" || live.call.failed) return undefined;
  const wasFound = (read: DecodedCall): boolean => !isNull(messagesOf(read, "ReadResource").response.new_state);
  return wasFound(recorded) && !wasFound(live) ? "the recorded object does not exist here" : undefined;
}

/** A data source may look for an object that a recorded apply made. Most give an error if that is not there. */
function failedLookupReason(recorded: DecodedCall, live: DecodedCall): string | undefined {
  const isFailedLookup = live.call.method.kind === "ReadDataSource" && live.call.failed && hasSucceeded(recorded.call);
  return isFailedLookup ? "the read fails, and may need an object from an earlier apply that was not sent" : undefined;
}

/** Whether a live call failed with an error that the recorded one had too, which a stand-in then cannot have caused. */
function hasRecordedError(recorded: DecodedCall, live: DecodedCall): boolean {
  const summariesOf = ({ response }: DecodedCall): string[] =>
    response.flatMap(diagnosticsIn).flatMap(({ isError, summary }) => (isError ? [summary] : []));
  return summariesOf(live).some((summary) => summariesOf(recorded).includes(summary));
}

/** A `not-checked` note if the live answer cannot fairly be compared with the recorded one. */
export function notCheckedNote(
  recorded: DecodedCall,
  sent: SentCall,
  earlier: EarlierApplies,
): Observation | undefined {
  if (hasRecordedError(recorded, sent.live)) return undefined;
  let reason = standInReason(sent);
  if (!earlier.wasApplied) reason ??= missingObjectReason(recorded, sent.live);
  if (earlier.isAnyWithheld) reason ??= failedLookupReason(recorded, sent.live);
  if (reason === undefined) return undefined;
  return observationOf(notChecked, { message: `The rest of this story is not checked: ${reason}.` });
}
