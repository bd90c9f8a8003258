import { closeSync, existsSync, mkdirSync, openSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { type Command, Option } from "commander";
import { reasonOf, TfwireError } from "../../errors.js";
import { FORMATS } from "../../export/formats.js";
import { type Extract, extract } from "../../fixture/extract.js";
import { type IgnoreRule, parseIgnoreRule } from "../../fixture/ignore-rules.js";
import { isSqliteFile } from "../../fixture/open.js";
import type { Recording } from "../../model/recording.js";
import { CORE_NAMES, type CoreName } from "../../model/records.js";
import { formatSessions, formatSize } from "../../render/units.js";
import type { ShownRecording } from "../../secrets/masked.js";
import { MaskedRecording } from "../../secrets/masked-recording.js";
import { unmarkedIn } from "../../secrets/unmarked.js";
import { maskingSummary, missingMarksError, unmarkedWarning } from "../masking-report.js";
import { collect, describe } from "../options.js";
import { print, progress, remark } from "../output.js";
import { type ReadingOptions, withRecording, withSourceOptions } from "../reading.js";

interface Options extends ReadingOptions {
  readonly output: string;
  readonly format: keyof typeof FORMATS;
  readonly core?: CoreName;
  readonly resource?: string;
  readonly ignore?: string[];
  readonly requireMarks?: boolean;
}

/** A file with secrets in clear is for its owner alone. The mode of a masked one is left to the umask. */
const REVEALED_FILE_MODE = 0o600;
const MASKED_FILE_MODE = 0o666;

function writePieces(path: string, pieces: Iterable<string>, mode: number): void {
  const file = openSync(path, "w", mode);
  try {
    for (const piece of pieces) writeFileSync(file, piece);
  } finally {
    closeSync(file);
  }
}

/** Writes a temporary file and renames it, so that a failure never leaves half a fixture in place of a good one. */
function writeAtomically(path: string, pieces: Iterable<string>, mode: number): void {
  const temporary = `${path}.${process.pid}.tmp`;
  mkdirSync(dirname(path), { recursive: true });
  try {
    writePieces(temporary, pieces, mode);
    renameSync(temporary, path);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  }
}

function writeOutput(path: string, pieces: Iterable<string>, mode: number): void {
  const existing = existsSync(path) ? statSync(path) : undefined;
  if (existing?.isFile() && isSqliteFile(path)) {
    throw new TfwireError(`${path} is a database, and will not be overwritten`, "Name another file with -o.");
  }
  try {
    // A device or a pipe, such as /dev/stdout, must be written to and not replaced.
    if (existing && !existing.isFile()) writePieces(path, pieces, mode);
    else writeAtomically(path, pieces, mode);
  } catch (cause) {
    if (cause instanceof TfwireError) throw cause;
    throw new TfwireError(`cannot write ${path}: ${reasonOf(cause)}`, undefined, { cause });
  }
}

/** The ignore rules that the source already has, if it is a fixture. */
async function existingIgnoreRules(recording: Recording): Promise<readonly IgnoreRule[]> {
  if (recording.kind !== "fixture") return [];
  const { readFixture } = await import("../../fixture/read.js");
  return readFixture(recording.path).ignore;
}

function reportMasking(recording: ShownRecording, { maskedPlaces }: Extract, unmarked: readonly string[]): void {
  if (!(recording instanceof MaskedRecording)) {
    remark("warning: nothing is masked, so this file holds every secret in clear");
    return;
  }
  remark(maskingSummary(recording.currentMasker().secrets, maskedPlaces, unmarked.length > 0));
  if (unmarked.length > 0) remark(unmarkedWarning(unmarked));
}

function run(resourceArgument: string | undefined, options: Options): Promise<void> {
  const { output, format, reveal, ignore = [], resource = resourceArgument } = options;
  return withRecording(options, async (recording, sessions) => {
    const onProgress = progress("exporting calls:");
    const exported = extract(recording, sessions, resource, onProgress);
    if (exported.launches.length === 0) {
      throw new TfwireError(
        "those sessions have nothing to export",
        "`tfwire sessions` lists them; choose with --session.",
      );
    }
    const unmarked = unmarkedIn(recording, exported.calls);
    if (options.requireMarks && unmarked.length > 0) throw missingMarksError(unmarked);
    const rules = [...(await existingIgnoreRules(recording)), ...ignore.map(parseIgnoreRule)];
    const notes: string[] = [];
    const pieces = FORMATS[format](recording, exported, { ignore: rules, output, core: options.core, notes });

    const isStdout = output === "-";
    if (isStdout) {
      // `print` adds the last newline itself.
      const text = [...pieces].join("").replace(/\n$/, "");
      await print([text]);
    } else {
      writeOutput(output, pieces, reveal ? REVEALED_FILE_MODE : MASKED_FILE_MODE);
    }
    // Not every format decodes every call, so the progress line has to be finished here.
    onProgress(1, 1);
    if (!isStdout) remark(`wrote ${formatSessions(sessions)} to ${output} (${formatSize(statSync(output).size)})`);
    for (const note of notes) remark(note);
    reportMasking(recording, exported, unmarked);
  });
}

export function register(program: Command): void {
  const command = describe(
    program.command("export"),
    "write sessions to a file that is safe to share",
    "tfwire export --session all -o bug.json",
    "tfwire export --format mock -o tests/mocks/aws.tfmock.hcl",
    "tfwire export --format mock -o tests/main.tofutest.hcl",
  )
    .argument("[resource]", "only this resource's story")
    .requiredOption("-o, --output <file>", "where to write, or - for stdout")
    .addOption(new Option("--format <format>", "what to write").choices(Object.keys(FORMATS)).default("fixture"))
    .addOption(new Option("--core <name>", "the CLI that a mock file is for").choices(CORE_NAMES))
    .option("--resource <address>", "the same as the argument")
    .option("--ignore <type.path>", "have replay ignore this value, such as local_file.filename", collect)
    .addOption(
      new Option("--require-marks", "refuse if core's sensitivity marks are not known for anything exported").conflicts(
        "reveal",
      ),
    );
  withSourceOptions(command).action(run);
}
