/** Turns a recorded response into the one that the provider would have given to the live request. */
import type { DecodedCall } from "../model/records.js";
import { holdsValue, mapFields } from "../protocol/slots.js";
import { MIN_SEARCH_LENGTH } from "../secrets/needles.js";
import { fillTemplates, unmaskMessage } from "../secrets/stand-ins.js";
import { exactKey } from "../values/equality.js";
import { formatPath, type Path } from "../values/path.js";
import { isContainer, mapChildren, string, type Value } from "../values/value.js";
import type { AllowedDifference } from "./comparison.js";
import type { LiveSecrets } from "./live-secrets.js";
import { type Replacement, substitution } from "./substitution.js";

/** An ignored string may also occur elsewhere in the response, as in an id. It is replaced there if it is long enough. */
function ignoredTextReplacements(differences: readonly AllowedDifference[]): Replacement[] {
  return differences.flatMap(({ recorded, live }) => {
    if (recorded.kind !== "string" || recorded.template || live.kind !== "string") return [];
    return recorded.value.length >= MIN_SEARCH_LENGTH ? [{ from: recorded.value, to: live.value }] : [];
  });
}

/** All elements of a set have the same path, so a place is told by its recorded value too. */
function placeKey(path: Path, recorded: Value): string {
  return `${formatPath(path)} ${exactKey(recorded)}`;
}

function ancestorsOf(path: Path): Path[] {
  return path.map((_step, length) => path.slice(0, length));
}

/**
 * Where the recorded response repeats a masked or ignored value of its request, the live response repeats the live
 * value, because core checks that a plan agrees with the configuration. `siblingValues` exchanges the values of the
 * sibling that was recorded for those of the one that is asked about. Secrets that are still not known get stand-ins.
 */
export function liveResponse(
  { context, response }: Pick<DecodedCall, "context" | "response">,
  differences: readonly AllowedDifference[],
  siblingValues: readonly Replacement[],
  secrets: LiveSecrets,
): Value[] {
  const differingPaths = new Set(differences.map(({ path }) => formatPath(path)));
  // Several fields of a request can differ at one path. The configuration comes last, and a plan must agree with it.
  const liveValues = new Map(differences.map(({ path, recorded, live }) => [placeKey(path, recorded), live]));
  const pathsAboveDifferences = new Set(differences.flatMap(({ path }) => ancestorsOf(path)).map(formatPath));
  const substitute = substitution([...siblingValues, ...ignoredTextReplacements(differences)]);
  const withLiveTexts = (value: Value): Value =>
    fillTemplates(substitute(value), (template) => string(secrets.fill(template)));

  const withLiveValues = (value: Value, path: Path): Value => {
    const pathText = formatPath(path);
    const repeated = differingPaths.has(pathText) ? liveValues.get(placeKey(path, value)) : undefined;
    if (repeated) return repeated;
    if (!isContainer(value) || !pathsAboveDifferences.has(pathText)) return withLiveTexts(value);
    return mapChildren(value, (child, step) => withLiveValues(child, [...path, step]));
  };

  return response.map((recorded) => {
    const message = mapFields(context, "response", recorded, (value, { field }) => {
      if (holdsValue(field)) return withLiveValues(value, []);
      // A type's name and the protocol's own numbers must stay as they are, even if they equal a replaced text.
      const isFixed = field.name === "type_name" || value.kind === "number";
      return isFixed ? value : withLiveTexts(value);
    });
    return unmaskMessage(context, "response", message, (id) => secrets.textOf(id));
  });
}
