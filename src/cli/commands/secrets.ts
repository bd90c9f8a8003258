import type { Command } from "commander";
import { TfwireError } from "../../errors.js";
import { extract } from "../../fixture/extract.js";
import { fixtureText } from "../../fixture/write.js";
import { type Column, table } from "../../render/layout.js";
import { BLANK, type Line, line, span } from "../../render/styled.js";
import { count } from "../../render/units.js";
import type { MaskedPlace } from "../../secrets/masked-places.js";
import { MaskedRecording } from "../../secrets/masked-recording.js";
import type { SecretFacts } from "../../secrets/secret-set.js";
import type { Reach } from "../../secrets/select.js";
import { unmarkedIn } from "../../secrets/unmarked.js";
import { type Printable, printJson } from "../../values/json.js";
import { placeholder } from "../../values/template.js";
import { unmarkedWarning } from "../masking-report.js";
import { describe } from "../options.js";
import { print, progress, remark, widthOf } from "../output.js";
import { type ReadingOptions, withReadingOptions, withRecording } from "../reading.js";

interface ListedSecret extends SecretFacts {
  readonly id: number;
  readonly places: readonly MaskedPlace[];
}

const COLUMNS: readonly Column[] = [
  { title: "SECRET" },
  { title: "WHY", min: 20 },
  { title: "MASKED" },
  { title: "WHERE", min: 20, keepsEnd: true },
];

const REACH_TEXTS: Readonly<Record<Reach, string>> = {
  place: "only here",
  prose: "here and in logs",
  everywhere: "everywhere",
};

function placeText({ subject, path }: MaskedPlace): string {
  return /^[.[]/.test(path) ? subject + path : `${subject}: ${path}`;
}

/** One row for each place. Only the first says what the secret is. */
function rowsOf({ id, reason, origin, reach, places }: ListedSecret): Line[][] {
  const why = origin ? `${reason}: ${origin}` : reason;
  const about = [[span(placeholder(id), "secret")], line(why), line(REACH_TEXTS[reach])];
  return places.map((place, index) => [...(index === 0 ? about : [BLANK, BLANK, BLANK]), line(placeText(place))]);
}

function secretJson({ id, reason, origin, reach, places }: ListedSecret): Printable {
  return { id, reason, origin, reach, places: places.map(({ subject, path, count }) => ({ subject, path, count })) };
}

function run(resource: string | undefined, options: ReadingOptions): Promise<void> {
  return withRecording(options, async (recording, sessions) => {
    if (!(recording instanceof MaskedRecording)) {
      throw new TfwireError("`secrets` never shows a value", "`tfwire show` and `tfwire calls` take --reveal.");
    }
    // Making the fixture masks just what an export would, and in the same order, so the ids are those of an export.
    const onProgress = progress("reading calls:");
    const exported = extract(recording, sessions, resource, onProgress);
    for (const _piece of fixtureText(recording, exported, { ignore: [] }));
    onProgress(1, 1);

    const { secrets } = recording.currentMasker();
    const { maskedPlaces } = exported;
    const listed = maskedPlaces.ids.map((id) => ({ id, ...secrets.factsOf(id), places: maskedPlaces.placesOf(id) }));
    if (options.json) await print(listed.map((secret) => printJson(secretJson(secret))));
    else if (listed.length > 0) await print(table(COLUMNS, listed.flatMap(rowsOf), widthOf()));

    if (listed.length === 0) remark("nothing is masked in these sessions");
    if (secrets.publicCount > 0)
      remark(`this recording has ${count(secrets.publicCount, "value")} that --not-secret declared public`);
    const unmarked = unmarkedIn(recording, exported.calls);
    if (unmarked.length > 0) remark(unmarkedWarning(unmarked, unmarked.length));
  });
}

export function register(program: Command): void {
  withReadingOptions(
    describe(
      program.command("secrets"),
      "list what an export masks, where and why, without the values",
      "tfwire secrets --session all",
    ).argument("[resource]", "only this resource's story"),
  ).action(run);
}
