/** Keeps track of the real objects that a run of `verify` has created and not yet deleted. */
import type { Call, DecodedCall } from "../model/records.js";
import { requestOf, responseOf } from "../protocol/messages.js";
import { isNull, textOf } from "../values/value.js";

export interface CreatedObject {
  /** The recorded call that made it. */
  readonly call: Call;
  /** The live call that last described it. It is absent if the create has had no answer. */
  readonly live?: DecodedCall;
}

function idOf({ live }: CreatedObject): string {
  return live ? textOf(responseOf(live).new_state, "id") : "";
}

/** Whether a call makes an object, or opens an ephemeral resource. */
export function isCreation(decoded: DecodedCall): boolean {
  const { kind } = decoded.call.method;
  return kind === "OpenEphemeralResource" || (kind === "ApplyResourceChange" && isNull(requestOf(decoded).prior_state));
}

export class CreatedObjects {
  /** Oldest first. */
  readonly standing: CreatedObject[] = [];

  /** Call this before a request is sent: if the provider or tfwire ends during a create, the object may exist. */
  addRequest(recorded: DecodedCall): void {
    if (isCreation(recorded)) this.standing.push({ call: recorded.call });
  }

  /** Takes note of a live answer, or with none that the request could not be sent after all. */
  addAnswer(recorded: DecodedCall, live: DecodedCall | undefined): void {
    if (live && live.call.status !== "OK") return;
    if (isCreation(recorded)) this.standing.pop();
    if (!live) return;
    const { call } = recorded;
    switch (call.method.kind) {
      case "OpenEphemeralResource":
        if (!live.call.failed) this.standing.push({ call, live });
        return;
      case "CloseEphemeralResource":
        if (!live.call.failed) this.replace(call, "", undefined);
        return;
      case "ApplyResourceChange":
        this.addApply(recorded, live);
        return;
      default:
    }
  }

  private addApply(recorded: DecodedCall, live: DecodedCall): void {
    const { call } = recorded;
    const { prior_state, planned_state } = requestOf(live);
    const hasState = !isNull(responseOf(live).new_state);
    if (isCreation(recorded)) {
      // A create that reports success with no object may have made one all the same.
      if (hasState || !live.call.failed) this.standing.push({ call, live });
    } else if (hasState) {
      this.replace(call, textOf(prior_state, "id"), live);
    } else if (isNull(planned_state) && !live.call.failed) {
      this.replace(call, textOf(prior_state, "id"), undefined);
    }
  }

  /** Gives the oldest object of the call's story that has this id a newer description, or with none removes it. */
  private replace({ story }: Call, id: string, live: DecodedCall | undefined): void {
    const index = this.standing.findIndex((each) => each.call.story === story && each.live && idOf(each) === id);
    const found = this.standing[index];
    if (!found) return;
    if (live) this.standing[index] = { call: found.call, live };
    else this.standing.splice(index, 1);
  }
}
