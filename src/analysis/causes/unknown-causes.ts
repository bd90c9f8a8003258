import type { Observation } from "../../model/findings.js";
import { formatPath, type Path, stepName, truncateAtSet } from "../../values/path.js";
import { isWhollyKnown, leafTexts, NULL, unknownPaths, type Value, valueAt } from "../../values/value.js";
import { valueOrUnknownAt } from "../changes/transitions.js";
import { type CallEntry, succeeded } from "../sources.js";
import type { Link } from "../stories/histories.js";
import { because, type Diagnosis } from "./diagnosis.js";
import { inputsAt } from "./inputs.js";
import type { Neighbours } from "./neighbours.js";
import { inputsOfCall, upstream } from "./upstream.js";

export function isUnknownAt(config: Value, path: Path | undefined): boolean {
  return path !== undefined && path.length > 0 && !isWhollyKnown(valueOrUnknownAt(config, path) ?? NULL);
}

/** A value in the request was unknown. `path` is where the provider went wrong, if that is known. */
export function unknownInput(entry: CallEntry, path: Path | undefined, neighbours: Neighbours): Diagnosis | undefined {
  const config = neighbours.instances.configOf(entry);
  const unknowns = unknownPaths(config).map(truncateAtSet);
  const isAtPath = isUnknownAt(config, path);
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
 * A setting of the provider was unknown in the launch of a call. `other` is a call about the same object in a launch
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
  const textsOf = (value: Value): string[] => leafTexts(value).filter((text) => text !== "");
  const gained = textsOf(actual?.value ?? NULL);
  const lastName = (each: Path): string | undefined => each.map(stepName).at(-1);
  return (setting, known) =>
    textsOf(known).some((text) => gained.includes(text)) ||
    (lastName(path) !== undefined && lastName(path) === lastName(setting));
}

/**
 * An unknown setting, as the cause of a provider's error. It is certain if the provider has handled the same object in
 * a launch that knew the setting, and has read no object at all in this one.
 */
export function settingBehindError(entry: CallEntry, neighbours: Neighbours): Diagnosis | undefined {
  const { instances } = neighbours;
  if (entry.method.role === "validate") return undefined;
  const hasWorked = ({ step, entry: other }: Link): boolean =>
    step !== "validate" &&
    step !== "upgrade" &&
    other.id < entry.id &&
    other.launch !== entry.launch &&
    other.facts.to !== undefined &&
    succeeded(other) &&
    (entry.facts.config === undefined || entry.facts.config === other.facts.config);
  const earlier = instances.storyOf(entry).findLast(hasWorked)?.entry;
  return unknownSetting(entry, earlier, () => !instances.hasReadInLaunchOf(entry), neighbours);
}
