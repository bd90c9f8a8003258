import { closeSync, existsSync, mkdirSync, openSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { type Command, Option } from "commander";
import { groupBy, sum } from "../../collections.js";
import { reasonOf, TfwireError } from "../../errors.js";
import { FORMATS } from "../../export/formats.js";
import { type Extract, extract } from "../../fixture/extract.js";
import { parseIgnoreRule } from "../../fixture/ignore-rules.js";
import { isSqliteFile } from "../../fixture/open.js";
import { count, formatSessions, formatSize } from "../../render/units.js";
import { MaskedRecording } from "../../secrets/masked-recording.js";
import { collect, describe } from "../options.js";
import { print, progress, remark } from "../output.js";
import { type ReadingOptions, reading, withSourceOptions } from "../reading.js";

interface Options extends ReadingOptions {
  readonly output: string;
  readonly format: keyof typeof FORMATS;
  readonly resource?: string;
  readonly ignore?: string[];
}

/** Whole or not at all, so that a failure never leaves half a fixture in place of a good one. */
function writeFile(path: string, pieces: Iterable<string>, mode: number): void {
  const isSpecial = existsSync(path) && !statSync(path).isFile();
  if (existsSync(path) && !isSpecial && isSqliteFile(path))
    throw new TfwireError(`${path} is a database, and will not be overwritten`, "Name another file with -o.");
  const draft = isSpecial ? path : `${path}.${process.pid}.tmp`;
  try {
    mkdirSync(dirname(path), { recursive: true });
    const file = openSync(draft, "w", mode);
    for (const piece of pieces) writeFileSync(file, piece);
    closeSync(file);
    if (!isSpecial) renameSync(draft, path);
  } catch (cause) {
    if (!isSpecial) rmSync(draft, { force: true });
    throw cause instanceof TfwireError
      ? cause
      : new TfwireError(`cannot write ${path}: ${reasonOf(cause)}`, undefined, { cause });
  }
}

function reportMasking(recording: MaskedRecording, { maskedPlaces, sessions, calls }: Extract): void {
  const byReason = groupBy(maskedPlaces, ([id]) => recording.masker.secrets.reasonFor(id));
  const reasons = [...byReason].map(
    ([reason, secrets]) =>
      `\n  ${reason}: ${count(secrets.length, "secret")} in ${count(sum(secrets.map(([, places]) => places)), "place")}`,
  );
  remark(reasons.length > 0 ? `masked:${reasons.join("")}` : "no secrets were found in what was exported");
  const withValues = new Set(calls.filter(({ story }) => story !== null).map(({ session }) => session));
  // An object with no address was in no state or plan.
  const unseen = new Set(
    recording
      .stories()
      .filter(({ mode, address, candidates }) => mode === "managed" && !address && candidates.length === 0)
      .map(({ id }) => id),
  );
  const withUnseen = new Set(calls.filter(({ story }) => unseen.has(story ?? 0)).map(({ session }) => session));
  const unmarked = sessions
    .map(({ id }) => id)
    .filter((id) => (withValues.has(id) && !recording.hasMarks(id)) || withUnseen.has(id));
  if (unmarked.length > 0) {
    remark(
      `warning: no state or plan was there to supply core's sensitivity marks for some or all of ${formatSessions(unmarked)}, so sensitive variables may be in clear. Give one with --state or --plan, or name them with --secret`,
    );
  }
}

function run(resourceArgument: string | undefined, options: Options): Promise<void> {
  const { output, format, reveal, resource = resourceArgument } = options;
  return reading(options, async (recording, sessions) => {
    const onProgress = progress("exporting calls:");
    const part = extract(recording, sessions, resource, onProgress);
    if (part.launches.length === 0)
      throw new TfwireError(
        "those sessions have nothing to export",
        "`tfwire sessions` lists them; choose with --session.",
      );
    const kept =
      recording.kind === "fixture" ? (await import("../../fixture/read.js")).readFixture(recording.path).ignore : [];
    const pieces = FORMATS[format](recording, part, {
      masked: !reveal,
      ignore: [...kept, ...(options.ignore ?? []).map(parseIgnoreRule)],
    });
    if (output === "-") await print([[...pieces].join("").replace(/\n$/, "")]);
    else writeFile(output, pieces, reveal ? 0o600 : 0o666);
    onProgress(1, 1);
    if (output !== "-") remark(`wrote ${formatSessions(sessions)} to ${output} (${formatSize(statSync(output).size)})`);
    if (recording instanceof MaskedRecording) reportMasking(recording, part);
    else remark("warning: nothing is masked, so this file holds every secret in clear");
  });
}

export function register(program: Command): void {
  withSourceOptions(
    describe(
      program.command("export"),
      "write sessions to a file that is safe to share",
      "tfwire export --session all -o bug.json",
      "tfwire export --format mock -o tests/mocks/aws.tfmock.hcl",
    )
      .argument("[resource]", "only this resource's story")
      .requiredOption("-o, --output <file>", "where to write, or - for stdout")
      .addOption(new Option("--format <format>", "what to write").choices(Object.keys(FORMATS)).default("fixture"))
      .option("--resource <address>", "the same as the argument")
      .option("--ignore <type.path>", "have replay ignore this value, such as local_file.filename", collect),
  ).action(run);
}
