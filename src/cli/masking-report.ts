/** What `export`, `secrets`, `repro` and `probe` say about the masking of the calls that they cover. */

import { groupBy, sum } from "../collections.js";
import { TfwireError } from "../errors.js";
import type { Recording } from "../model/recording.js";
import type { Call } from "../model/records.js";
import { count } from "../render/units.js";
import type { Reproduction } from "../repro/reproduction.js";
import type { ShownRecording } from "../secrets/masked.js";
import type { MaskedPlaces } from "../secrets/masked-places.js";
import { MaskedRecording } from "../secrets/masked-recording.js";
import type { SecretSet } from "../secrets/secret-set.js";
import { unmarkedIn } from "../secrets/unmarked.js";
import { remark } from "./output.js";

/** The warning stays short. `tfwire secrets` lists them all. */
const MAX_UNMARKED_LISTED = 20;

const HOW_TO_SUPPLY_MARKS = "Give a state or plan with --state or --plan, or name the values with --secret.";

/** How many secrets were masked for each reason. */
function maskingSummary(secrets: SecretSet, places: MaskedPlaces, hasUnmarked: boolean): string {
  if (places.ids.length === 0) {
    return hasUnmarked ? "nothing was masked" : "no secrets were found in what was exported";
  }
  const lines = [...groupBy(places.ids, (id) => secrets.factsOf(id).reason)].map(([reason, ids]) => {
    const placeCount = sum(ids.flatMap((id) => places.placesOf(id)).map((place) => place.count));
    return `  ${reason}: ${count(ids.length, "secret")} in ${count(placeCount, "place")}`;
  });
  return ["masked:", ...lines].join("\n");
}

function unmarkedList(names: readonly string[], maxListed: number): string {
  const lines = names.slice(0, maxListed);
  if (names.length > lines.length)
    lines.push(`and ${names.length - lines.length} more, which \`tfwire secrets\` lists`);
  return lines.map((line) => `\n  ${line}`).join("");
}

/** `names` are the resources whose marks are not known. */
export function unmarkedWarning(names: readonly string[], maxListed = MAX_UNMARKED_LISTED): string {
  return (
    "warning: no state or plan was there to supply core's sensitivity marks for these, and no configuration could, " +
    `so their sensitive values may be in clear:${unmarkedList(names, maxListed)}\n${HOW_TO_SUPPLY_MARKS}`
  );
}

export function missingMarksError(names: readonly string[]): TfwireError {
  return new TfwireError(
    `--require-marks: nothing was written, since core's sensitivity marks are not known for:${unmarkedList(names, MAX_UNMARKED_LISTED)}`,
    "Give a state or plan that holds them with --state or --plan, or record again with `tfwire run`.",
  );
}

/** Says what an export has masked at `places`. `unmarked` are the resources whose marks are not known. */
export function reportMasking(recording: ShownRecording, places: MaskedPlaces, unmarked: readonly string[]): void {
  if (!(recording instanceof MaskedRecording)) {
    remark("warning: nothing is masked, so this file holds every secret in clear");
    return;
  }
  remark(maskingSummary(recording.currentMasker().secrets, places, unmarked.length > 0));
  if (unmarked.length > 0) remark(unmarkedWarning(unmarked));
}

/** Warns if a recording lacks core's marks for the types or the settings that reproductions have. A fixture's export has done so. */
export function warnOfUnmarked(recording: Recording, reproductions: readonly Reproduction[]): void {
  if (recording.kind !== "recording") return;
  const blocks = reproductions.flatMap(({ steps }) => steps).flatMap(({ resources }) => resources);
  const types = new Set(blocks.map(({ typeName }) => typeName));
  const isUsed = ({ typeName, method, provider }: Call): boolean =>
    method.subject === "provider" ? reproductions.some((each) => each.provider === provider) : types.has(typeName);
  const unmarked = unmarkedIn(recording, [...recording.calls()].filter(isUsed));
  if (unmarked.length > 0) remark(unmarkedWarning(unmarked));
}
