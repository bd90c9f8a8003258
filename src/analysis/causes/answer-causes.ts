/** The causes of an answer that core refused, and of an error that the provider returned. */
import { only } from "../../collections.js";
import { detailOf, type Observation } from "../../model/findings.js";
import { membersAlong } from "../../protocol/block.js";
import { requestOf, responseOf } from "../../protocol/messages.js";
import { subjectBlock } from "../../protocol/slots.js";
import { formatPath, type Path, parsePath, stepName, truncateAtSet } from "../../values/path.js";
import {
  childrenOf,
  isNull,
  isWhollyKnown,
  leavesWhere,
  list,
  NULL,
  textOf,
  unknownPaths,
  type Value,
  valueAt,
} from "../../values/value.js";
import { areEqual, movedListFinder, pairAt, transitionOf, valueOrUnknownAt } from "../changes/transitions.js";
import type { CallEntry } from "../sources.js";
import { because, type Diagnosis } from "./diagnosis.js";
import { describeUpgrade } from "./history-causes.js";
import { inputsAt } from "./inputs.js";
import type { Instances } from "./instances.js";
import { inputsOfCall, type Neighbours, upstream } from "./upstream.js";
import { VALUE_ADVICE, valueCause } from "./value-causes.js";

/** One step of a path as terraform-plugin-go prints it in an error. */
const GO_PATH_STEP = /AttributeName\("(\w+)"\)|ElementKeyInt\((\d+)\)/g;
const REFUSED_TYPE = /can't unmarshal tftypes\.(Number|Bool|String) into/;

/** The plan kept a computed value, and the apply then changed it. */
export function staleComputed(apply: CallEntry, path: Path, { sources }: Instances): Diagnosis | undefined {
  const decoded = sources.decode(apply.id);
  const { prior_state: prior, planned_state: planned, config } = requestOf(decoded);
  const isComputed = membersAlong(subjectBlock(decoded.context), path).some(
    ({ member, depth }) => member.computed && isNull(valueAt(config, path.slice(0, depth))),
  );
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
  return { cause, advice: VALUE_ADVICE[found.kind].replace(/ Until then.*|, or put it in `ignore_changes`/, "") };
}

/** A value in the request was unknown. `path` is where the provider went wrong, if that is known. */
export function unknownInput(entry: CallEntry, path: Path | undefined, neighbours: Neighbours): Diagnosis | undefined {
  const config = neighbours.instances.configOf(entry);
  const unknowns = unknownPaths(config).map(truncateAtSet);
  const isAtPath = path !== undefined && path.length > 0 && !isWhollyKnown(valueOrUnknownAt(config, path) ?? NULL);
  const unknown = isAtPath ? path : unknowns[0];
  if (!unknown) return undefined;
  const message = `${formatPath(unknown)} was unknown in the request (call ${entry.id}), and the provider did not allow for that.`;
  const inputs = inputsOfCall(entry, unknown, neighbours.instances);
  const cause = {
    kind: "unknown-input",
    certain: isAtPath || unknowns.length === 1,
    message,
    path: unknown,
    call: entry.id,
  } as const;
  return {
    cause: because(cause, upstream({ entry, inputs, isUnknown: true }, neighbours)?.cause),
    advice:
      "In the provider, leave an unknown value unknown, and all that is computed from it. Until then, apply what it comes from first, with `-target`.",
  };
}

/**
 * A setting of the provider was unknown in the launch of a call. `later` is a call about the same object in a launch
 * that is to be compared with it. `explains` says whether that launch's value of a setting accounts for the finding.
 */
export function unknownSetting(
  entry: CallEntry,
  other: CallEntry | undefined,
  explains: (setting: Path, known: Value) => boolean,
  neighbours: Neighbours,
): Diagnosis | undefined {
  const { instances } = neighbours;
  const configuring = instances.configurationOf(entry);
  const unknowns = configuring ? unknownPaths(instances.configOf(configuring)).map(truncateAtSet) : [];
  const otherConfiguring = other && instances.configurationOf(other);
  const otherSettings = otherConfiguring && instances.configOf(otherConfiguring);
  const shown = unknowns.find((setting) => {
    const known = valueAt(otherSettings, setting);
    return known !== undefined && isWhollyKnown(known) && explains(setting, known);
  });
  const path = shown ?? unknowns[0];
  if (!configuring || !path) return undefined;

  const { provider } = instances.launchOf(entry);
  const inputs = inputsAt(instances.evidenceOf(entry.session).configuration, provider.split("/").at(-1) ?? "", path);
  const behind = upstream({ entry, inputs, isUnknown: true }, neighbours)?.cause;
  const contrast = shown && otherConfiguring ? `, and known in another (call ${otherConfiguring.id})` : "";
  const others = unknowns.length > 1 ? ` So were ${unknowns.length - 1} more.` : "";
  const message = `The provider setting ${formatPath(path)} was unknown in this launch (call ${configuring.id})${contrast}.${others}`;
  const cause = { kind: "unknown-setting", certain: shown !== undefined, message, path, call: configuring.id } as const;
  return {
    cause: because({ ...cause, address: behind?.address }, behind),
    blame: shown ? "input" : undefined,
    advice:
      "Give the provider only settings that are known when it plans. Apply what this one comes from first, with `-target` or in a configuration of its own.",
  };
}

/** Whether a setting's value has a text that the re-plan has gained, or its last key is the one that changed. */
export function isSourceOf({ actual, path = [] }: Observation): (setting: Path, known: Value) => boolean {
  const textsOf = (value: Value): string[] =>
    leavesWhere(value, (leaf) => textOf(leaf) !== "").map(({ leaf }) => textOf(leaf));
  const gained = textsOf(actual?.value ?? NULL);
  const lastName = (each: Path): string | undefined => each.map(stepName).at(-1);
  return (setting, known) =>
    textsOf(known).some((text) => gained.includes(text)) ||
    (lastName(path) !== undefined && lastName(path) === lastName(setting));
}

/** The place that an error of terraform-plugin-go names. */
export function pathInError(text: string): Path | undefined {
  const steps = [...text.matchAll(GO_PATH_STEP)].map(([, name, index]) => name ?? Number(index));
  return steps.length > 0 ? steps : undefined;
}

export function failedUpgrade(upgrade: CallEntry, path: Path | undefined, instances: Instances): Diagnosis {
  const place = path ? `, at ${formatPath(path)}` : "";
  const message = `${describeUpgrade(upgrade, "cannot read", instances)}${place}.`;
  const advice =
    "The provider's state upgrader must accept all that the older version wrote. Go back to that version meanwhile, or try a later one.";
  return { cause: { kind: "upgrade", certain: true, message, path, call: upgrade.id }, blame: "provider", advice };
}

/** The provider refuses an identity whose attributes it has itself left null. */
export function nullIdentity(entry: CallEntry, errorText: string, instances: Instances): Diagnosis | undefined {
  const { sources } = instances;
  const request = requestOf(sources.decode(entry.id));
  const identities = [request.current_identity, request.prior_identity, request.planned_identity];
  const stored = identities.map(({ identity_data }) => identity_data).find((identity) => !isNull(identity));
  if (!stored || !/identity/i.test(errorText)) return undefined;
  const attributes = childrenOf(stored);
  const nullCount = attributes.filter(([, value]) => isNull(value)).length;
  const hasReturned = ({ id }: CallEntry): boolean =>
    id < entry.id && areEqual(responseOf(sources.decode(id)).new_identity.identity_data, stored);
  const writer = instances.storyOf(entry).find(({ step, entry: each }) => step !== "validate" && hasReturned(each));

  const nulls = nullCount === attributes.length ? `all ${nullCount}` : String(nullCount);
  const what =
    nullCount > 0 ? `an identity with ${nulls} attributes null` : "another identity than the provider now finds";
  const by =
    writer && `The ${writer.entry.facts.failed ? "failed " : ""}${writer.step} (call ${writer.entry.id}) returned`;
  const message = `${by ?? "The state has"} ${what}${by ? ", and core stored that" : ""}.`;
  return {
    cause: { kind: "identity", certain: true, message, call: writer?.entry.id },
    blame: nullCount > 0 ? "provider" : undefined,
    advice:
      "In the provider, set the identity as soon as the object exists, and never change it. Removing the resource from the state and importing it gives it a new one.",
  };
}

/** The provider could not convert a value of a type that the request does not have. */
export function valueFromApi(entry: CallEntry, errorText: string, { sources }: Instances): Diagnosis | undefined {
  const kind = REFUSED_TYPE.exec(errorText)?.[1]?.toLowerCase();
  const { config, prior_state, current_state, planned_state } = requestOf(sources.decode(entry.id));
  const sent = list([config, prior_state, current_state, planned_state]);
  if (!kind || leavesWhere(sent, (leaf) => leaf.kind === kind || leaf.kind === "unknown").length > 0) return undefined;
  const message = `The request has no ${kind} and no unknown, so the value that the provider could not convert came from its API.`;
  const advice =
    "In the provider, accept every type that the API can return. Until then, store the value in the API as the type that the error expects.";
  return { cause: { kind: "api-answer", certain: true, message, call: entry.id }, blame: "provider", advice };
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
