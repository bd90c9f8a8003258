/** Recognises live answers that differ from the recorded ones through no fault of the build. */
import { notChecked } from "../analysis/rules/definitions/verify.js";
import { observationOf } from "../analysis/rules/observe.js";
import type { Observation } from "../model/findings.js";
import type { DecodedCall } from "../model/records.js";
import { diagnosticsIn } from "../protocol/diagnostics.js";
import { messagesOf } from "../protocol/messages.js";
import { isNull } from "../values/value.js";
import type { SentCall } from "./live-calls.js";
import { secretVariable } from "./supplied-secrets.js";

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

/** Whether a live call failed with an error that the recorded one had too, which a stand-in then cannot have caused. */
function hasRecordedError(recorded: DecodedCall, live: DecodedCall): boolean {
  const summariesOf = ({ response }: DecodedCall): string[] =>
    response.flatMap(diagnosticsIn).flatMap(({ isError, summary }) => (isError ? [summary] : []));
  return summariesOf(live).some((summary) => summariesOf(recorded).includes(summary));
}

/**
 * A `not-checked` note if the live answer cannot fairly be compared with the recorded one.
 * `wasApplied` says whether this run created or changed the object, in which case a read must find it.
 */
export function notCheckedNote(recorded: DecodedCall, sent: SentCall, wasApplied: boolean): Observation | undefined {
  if (hasRecordedError(recorded, sent.live)) return undefined;
  let reason = standInReason(sent);
  if (!wasApplied) reason ??= missingObjectReason(recorded, sent.live);
  if (reason === undefined) return undefined;
  return observationOf(notChecked, { message: `The rest of this story is not checked: ${reason}.` });
}
