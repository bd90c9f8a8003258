/**
 * Refusing a configuration with a clear message is a fix for crashing on it, or for breaking core's rules with it.
 * This file tells such a refusal from a build that refuses what it should accept.
 */
import { isChange } from "../analysis/digest.js";
import { isCompatible } from "../analysis/rules/compatibility.js";
import type { Finding } from "../model/findings.js";
import { type DecodedCall, hasSucceeded } from "../model/records.js";
import { requestOf } from "../protocol/messages.js";
import { callsOfError } from "./judge-error.js";
import type { Run } from "./judgement.js";
import { isWrite } from "./recorded-calls.js";

/** Whether `validation` has the configuration of `other`, apart from what was still unknown. */
function validates(validation: DecodedCall, other: DecodedCall): boolean {
  const isSameType = validation.call.typeName === other.call.typeName;
  return isSameType && isCompatible(requestOf(validation).config, requestOf(other).config);
}

/** Whether the recorded provider did its work with a configuration that the build refuses. */
function refusesHealthyCall(validation: DecodedCall, { recorded, faults }: Run): boolean {
  return recorded.calls.some((other) => {
    const didWork = isWrite(other.call) || other.call.method.kind === "ReadDataSource";
    return didWork && faults.isHealthy(other.call) && validates(validation, other);
  });
}

/** Whether an error is about this configuration: it names an attribute, or the build accepts another of the type. */
function isSpecific({ path = [], typeName }: Finding, { calls }: Run): boolean {
  if (path.length > 0) return true;
  return [...calls.sent.values()].some(
    ({ live: { call } }) => call.method.role === "validate" && call.typeName === typeName && hasSucceeded(call),
  );
}

function isRefusalOf(error: Finding, fault: Finding, run: Run): boolean {
  const validation = run.recorded.get(error.call);
  if (error.rule !== "diagnostic" || validation?.call.method.role !== "validate") return false;
  if (validation.call.method.subject === "provider") return false;
  const hasFaultyConfig = callsOfError(fault, run).some((faulty) => validates(validation, faulty));
  return hasFaultyConfig && isSpecific(error, run) && !refusesHealthyCall(validation, run);
}

/**
 * The live errors that fix a recorded fault, by fault. There are none if the build also fails to validate something
 * else, or cannot be configured.
 */
export function findRefusals(run: Run): Map<Finding, Finding[]> {
  const errors = run.findings.filter(({ severity }) => severity === "error");
  // An error diagnostic is a refusal already, and a needless change happens with a configuration that works.
  const candidates = run.faults.all.filter(
    (fault) => !isChange(fault) && fault.rule !== "diagnostic" && fault.rule !== "unfinished-call",
  );
  const refusals = new Map(
    candidates.map((fault) => [fault, errors.filter((error) => isRefusalOf(error, fault, run))]),
  );
  const accepted = new Set([...refusals.values()].flat());
  const refusesMore = errors.some((error) => {
    const role = run.recorded.get(error.call)?.call.method.role;
    return (role === "validate" || role === "configure") && !accepted.has(error);
  });
  return refusesMore ? new Map() : refusals;
}
