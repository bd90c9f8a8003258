/** The causes of an answer that core refused. */
import { only } from "../../collections.js";
import { detailOf, type Observation } from "../../model/findings.js";
import { requestOf } from "../../protocol/messages.js";
import { subjectBlock } from "../../protocol/slots.js";
import { formatPath, type Path, parsePath } from "../../values/path.js";
import { isNull, textOf, valueAt } from "../../values/value.js";
import { areEqual, isLeftToProvider, movedListFinder, pairAt, transitionOf } from "../changes/transitions.js";
import type { CallEntry } from "../sources.js";
import type { Diagnosis } from "./diagnosis.js";
import type { Instances } from "./instances.js";
import { inputsOfCall } from "./upstream.js";
import { adviceOnResult, valueCause } from "./value-causes.js";

/** The plan kept a computed value, and the apply then changed it. */
export function staleComputed(apply: CallEntry, path: Path, { sources }: Instances): Diagnosis | undefined {
  const decoded = sources.decode(apply.id);
  const { prior_state: prior, planned_state: planned, config } = requestOf(decoded);
  const isComputed = isLeftToProvider(subjectBlock(decoded.context), config, path);
  if (isNull(prior) || !isComputed || !areEqual(valueAt(prior, path), valueAt(planned, path))) return undefined;
  const message = "It is computed, and the plan kept its prior value although the update changes it.";
  const advice =
    "In the provider, plan it as unknown whenever an update can change it. A plan modifier such as UseStateForUnknown prevents that.";
  return { cause: { kind: "stale-computed", certain: true, message, call: apply.id }, advice };
}

export function vanishedInApply({ id }: CallEntry): Diagnosis {
  const message =
    "The provider returned no object, as it does when the read at the end of its create or update finds nothing.";
  const advice =
    "The object may exist all the same. In the provider, wait until the API shows it, or return an error that says why it is not there.";
  return { cause: { kind: "vanished", certain: true, message, call: id }, advice };
}

const listFinders = new WeakMap<CallEntry, (path: Path) => Path>();

/** What the result of an apply shows against its plan. */
export function differentResult(apply: CallEntry, path: Path, { sources }: Instances): Diagnosis | undefined {
  const transition = transitionOf(apply, sources);
  // One apply can have thousands of findings in one list.
  const movedListAbove = listFinders.get(apply) ?? movedListFinder(transition);
  listFinders.set(apply, movedListAbove);
  const place = movedListAbove(path);
  const found = valueCause(pairAt(transition, place));
  if (!found) return undefined;
  const cause = { ...found, certain: true, call: apply.id, path: place.length < path.length ? place : undefined };
  return { cause, advice: adviceOnResult(found.kind) };
}

/** The configuration of a re-plan contradicts that of the plan. */
export function changedInput(finding: Observation, plan: CallEntry, instances: Instances): Diagnosis {
  const advice = "Plan again, or make that input stable.";
  const source = detailOf(finding, "upstream");
  if (source) {
    const address = textOf(source, "resource");
    const path = parsePath(textOf(source, "path"));
    const message = `It comes from ${address}${formatPath(path)}, which was applied with another value than was planned.`;
    return {
      cause: { kind: "upstream", certain: true, message, address, path, call: Number(textOf(source, "call")) },
      advice: "Plan again. The fault is in the provider of that resource.",
    };
  }
  const input = only(inputsOfCall(plan, finding.path ?? [], instances));
  if (input && !input.isVolatile) {
    const message = `It comes from ${[input.origin, ...input.names].join(".")}, which had another value during apply.`;
    return { cause: { kind: "upstream", certain: false, message, address: input.origin, path: input.names }, advice };
  }
  const message = "Something that the configuration reads, such as a file, changed between the plan and the apply.";
  return { cause: { kind: "configuration", certain: true, message, call: plan.id }, advice };
}
