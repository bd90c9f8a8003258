import { statSync } from "node:fs";
import { type Command, Option } from "commander";
import { unique } from "../../collections.js";
import { TfwireError } from "../../errors.js";
import { FORMATS } from "../../export/formats.js";
import { type Extract, extract } from "../../fixture/extract.js";
import { type IgnoreRule, parseIgnoreRule, withoutRepeats } from "../../fixture/ignore-rules.js";
import { ignoreRulesIn } from "../../fixture/kept-rules.js";
import type { Recording } from "../../model/recording.js";
import { CORE_NAMES, type CoreName } from "../../model/records.js";
import { requireStories } from "../../model/selection.js";
import { formatSessions, formatSize } from "../../render/units.js";
import { UnusedRules } from "../../replay/unused-rules.js";
import { unmarkedIn } from "../../secrets/unmarked.js";
import {
  injectionWarning,
  leftOutNote,
  replayInstructions,
  replayWarnings,
  sessionList,
  warnOfUnusedRules,
} from "../export-report.js";
import { withFileArgument } from "../file-argument.js";
import { missingMarksError, reportMasking } from "../masking-report.js";
import { collect, describe } from "../options.js";
import { printPieces, progress, remark } from "../output.js";
import { writeOutput } from "../output-file.js";
import { namesSecrets, type ReadingOptions, withRecording, withSourceOptions } from "../reading.js";

interface Options extends ReadingOptions {
  readonly output: string;
  readonly format: keyof typeof FORMATS;
  readonly core?: CoreName;
  readonly resource?: string;
  readonly ignore?: string[];
  readonly requireMarks?: boolean;
  readonly stable?: boolean;
}

const STDOUT = "-";

/** Unless the user has chosen sessions, a resource gets its whole story, and a fixture the plans that its sessions applied. */
function sessionsToExport(recording: Recording, selected: readonly number[], options: Options): readonly number[] {
  const { session, resource, format } = options;
  if (session !== undefined) return selected;
  const ids =
    resource === undefined ? selected : requireStories(recording, resource).flatMap((story) => story.sessions);
  const plans = format === "fixture" ? ids.flatMap((id) => recording.plannedIn(id) ?? []) : [];
  return unique([...ids, ...plans]).sort((a, b) => a - b);
}

/** Those of the fixture that is being read and of the one that is being replaced, and then the new ones. */
function ignoreRulesFor(recording: Recording, { output, format, ignore = [] }: Options): IgnoreRule[] {
  const given = ignore.map(parseIgnoreRule);
  if (format !== "fixture") return given;
  const fixtures = [...(recording.kind === "fixture" ? [recording.path] : []), ...(output === STDOUT ? [] : [output])];
  return withoutRepeats([...fixtures.flatMap(ignoreRulesIn), ...given]);
}

function reportFixture(recording: Recording, exported: Extract, output: string): void {
  const notes = [
    ...replayWarnings(recording, exported),
    output === STDOUT ? undefined : replayInstructions(exported, output),
  ];
  for (const note of notes) if (note) remark(note);
}

function run(resourceArgument: string | undefined, given: Options): Promise<void> {
  const options = { ...given, resource: given.resource ?? resourceArgument };
  const { output, format, resource, stable } = options;
  if (stable && format !== "fixture") throw new TfwireError("--stable is only for a fixture", "Leave out --format.");
  return withRecording(options, async (recording, selected) => {
    const sessions = sessionsToExport(recording, selected, options);
    const ignore = ignoreRulesFor(recording, options);
    const unusedRules = new UnusedRules(format === "fixture" ? ignore : []);
    const onProgress = progress("exporting calls:");
    const exported = extract(recording, sessions, resource, (done, total, decoded) => {
      unusedRules.addCall(decoded);
      onProgress(done, total);
    });
    if (exported.launches.length === 0) {
      throw new TfwireError(
        "those sessions have nothing to export",
        "`tfwire sessions` lists them; choose with --session.",
      );
    }
    const unmarked = unmarkedIn(recording, exported.calls);
    if (options.requireMarks && unmarked.length > 0) throw missingMarksError(unmarked);
    const notes: string[] = [];
    const pieces = FORMATS[format](recording, exported, {
      output,
      notes,
      core: options.core,
      ignore,
      isStable: stable,
      hasNamedSecrets: namesSecrets(options),
    });

    if (output === STDOUT) await printPieces(pieces);
    else writeOutput(output, pieces, recording);
    // Not every format decodes every call, so the progress line has to be finished here.
    onProgress(1, 1);
    if (output !== STDOUT) {
      const list = format === "fixture" ? `:${sessionList(exported.sessions, exported)}` : "";
      remark(`wrote ${formatSessions(sessions)} to ${output} (${formatSize(statSync(output).size)})${list}`);
    }
    for (const note of notes) remark(note);
    for (const note of [injectionWarning(exported), leftOutNote(recording, exported)]) if (note) remark(note);
    warnOfUnusedRules(unusedRules.remaining);
    if (format === "fixture") reportFixture(recording, exported, output);
    reportMasking(recording, exported.maskedPlaces, unmarked);
  });
}

export function register(program: Command): void {
  const command = describe(
    program.command("export"),
    "write sessions to a file that is safe to share",
    "tfwire export -o bug.json",
    "tfwire export --stable -o tests/recorded.json",
    "tfwire export --format mock -o tests/mocks/aws.tfmock.hcl",
    "tfwire export --format mock -o tests/main.tofutest.hcl",
  )
    .argument("[resource]", "only this resource's story, from every session that has some of it")
    .requiredOption("-o, --output <file>", "where to write, or - for stdout")
    .addOption(new Option("--format <format>", "what to write").choices(Object.keys(FORMATS)).default("fixture"))
    .addOption(new Option("--core <name>", "the CLI that a mock file is for").choices(CORE_NAMES))
    .option("--resource <address>", "the same as the argument")
    .option("--stable", "for a fixture to commit: the same bytes for the same calls, with no times or ids")
    .option("--ignore <type.path>", "have replay ignore this value, such as local_file.filename", collect)
    .addOption(
      new Option("--require-marks", "refuse if core's sensitivity marks are not known for anything exported").conflicts(
        "reveal",
      ),
    );
  withFileArgument(withSourceOptions(command)).action(run);
}
