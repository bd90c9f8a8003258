/** Recognises live answers that differ from the recorded ones through no fault of the build. */
import { notChecked } from "../analysis/rules/definitions/verify.js";
import { observationOf } from "../analysis/rules/observe.js";
import type { Observation } from "../model/findings.js";
import type { DecodedCall } from "../model/records.js";
import { messagesOf, requestOf } from "../protocol/messages.js";
import { standInsIn } from "../secrets/stand-ins.js";
import { isNull, list } from "../values/value.js";

/** The environment variable in which the user can supply the real value of a masked secret. */
export function secretVariable(id: number): string {
  return `TFWIRE_SECRET_${id}`;
}

/** A provider may well reject a stand-in, and cannot find an object to import by one. */
function standInReason(live: DecodedCall): string | undefined {
  const { method, failed } = live.call;
  if (!failed && method.kind !== "ImportResourceState") return undefined;
  const request = requestOf(live);
  const standIns = standInsIn(
    list([
      request.config,
      request.current_state,
      request.raw_state.json,
      request.fieldValue("id"),
      ...request.arguments,
    ]),
  );
  if (standIns.length === 0) return undefined;
  const variables = standIns.map(secretVariable).join(", ");
  return `${method.name} ${failed ? "refuses" : "has"} a stand-in for a masked value, which ${variables} would supply`;
}

/** The object may have been deleted since it was recorded, or belong to another account. */
function missingObjectReason(recorded: DecodedCall, live: DecodedCall): string | undefined {
  if (live.call.method.kind !== "ReadResource" || live.call.failed) return undefined;
  const wasFound = (read: DecodedCall): boolean => !isNull(messagesOf(read, "ReadResource").response.new_state);
  return wasFound(recorded) && !wasFound(live) ? "the recorded object does not exist here" : undefined;
}

/**
 * A `not-checked` note if the live answer cannot fairly be compared with the healthy recorded one.
 * `wasApplied` says whether this run created or changed the object, in which case a read must find it.
 */
export function notCheckedNote(recorded: DecodedCall, live: DecodedCall, wasApplied: boolean): Observation | undefined {
  let reason = standInReason(live);
  if (!wasApplied) reason ??= missingObjectReason(recorded, live);
  if (reason === undefined) return undefined;
  return observationOf(notChecked, { message: `The rest of this story is not checked: ${reason}.` });
}
