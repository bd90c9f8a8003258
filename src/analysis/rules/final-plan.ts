import type { Observation } from "../../model/findings.js";
import type { DecodedCall } from "../../model/records.js";
import { subjectBlock } from "../../protocol/slots.js";
import { formatPath, isWithin } from "../../values/path.js";
import { get, list, string } from "../../values/value.js";
import { actionOf } from "./action.js";
import type { Breach } from "./breach.js";
import { checkCompatible } from "./compatibility.js";
import { INCONSISTENT_PLAN, observeBreach, violation } from "./observe.js";

/** How the configuration of a re-plan contradicts the first plan's. An unknown that became known does not. */
export function configChanges(first: DecodedCall, second: DecodedCall): Breach[] {
  return checkCompatible(
    get(first.request[0], "config"),
    get(second.request[0], "config"),
    subjectBlock(second.context),
  );
}

/** Holds the plan made during apply against the one that the user approved. */
export function checkFinalPlan(first: DecodedCall, second: DecodedCall): Observation[] {
  const [before, after] = [get(first.response[0], "planned_state"), get(second.response[0], "planned_state")];
  if (before.kind === "undecodable" || after.kind === "undecodable") return [];
  const found = checkCompatible(before, after, subjectBlock(second.context)).map((each) =>
    observeBreach(INCONSISTENT_PLAN, each, ["planned", "re-planned"], " between the plan and the re-plan during apply"),
  );
  const [planned, replanned] = [actionOf(first), actionOf(second)];
  if (planned !== replanned && !(planned === "update" && replanned === "no-op")) {
    const details = { planned_action: string(planned), replanned_action: string(replanned) };
    found.unshift(
      violation(INCONSISTENT_PLAN, `The action was planned as ${planned}, and re-planned as ${replanned}.`, {
        path: [],
        details,
      }),
    );
  }

  const changed = found.length > 0 ? configChanges(first, second).map(({ path }) => path) : [];
  if (changed.length === 0) return found;
  const names = changed.map(formatPath);
  return found.map((each) => ({
    ...each,
    blame: "input",
    message: `${each.message} ${
      changed.some((path) => isWithin(each.path ?? [], path))
        ? "So did its configuration"
        : `The configuration of ${names.join(", ")} changed too`
    }, so the provider is not at fault.`,
    details: { ...each.details, changed_config: list(names.map(string)) },
  }));
}
