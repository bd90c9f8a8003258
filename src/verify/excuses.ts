import type { Observation } from "../model/findings.js";
import type { DecodedCall } from "../model/records.js";
import { standInsIn } from "../secrets/stand-ins.js";
import { get, isNull, list } from "../values/value.js";

function unchecked(reason: string): Observation {
  return {
    rule: "not-checked",
    severity: "note",
    blame: "unknown",
    message: `The rest of this story is not checked: ${reason}.`,
  };
}

/**
 * Why a live call cannot be held to a healthy recorded one, through no fault of the build, if it cannot.
 * `wasCreated` says whether this very run made the object.
 */
export function excuseFor(recorded: DecodedCall, live: DecodedCall, wasCreated: boolean): Observation | undefined {
  const { method, failed } = live.call;
  const standIns = standInsIn(list(["config", "id", "arguments"].map((field) => get(live.request[0], field))));
  if (standIns.length > 0 && (failed || method.kind === "ImportResourceState")) {
    const variables = standIns.map((id) => `TFWIRE_SECRET_${id}`).join(", ");
    return unchecked(
      `${method.name} ${failed ? "refuses" : "has"} a stand-in for a masked value, which ${variables} would supply`,
    );
  }
  const [wasThere, isThere] = [recorded, live].map(({ response }) => !isNull(get(response[0], "new_state")));
  return method.kind === "ReadResource" && !failed && wasThere && !isThere && !wasCreated
    ? unchecked("the recorded object does not exist here")
    : undefined;
}
