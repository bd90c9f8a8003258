import { join } from "node:path";
import type { Command } from "commander";
import { unique } from "../../collections.js";
import { findingSubject } from "../../render/findings.js";
import { count, firstFew } from "../../render/units.js";
import { chooseTarget } from "../../repro/choose.js";
import { reproduceRecorded } from "../../repro/from-recording.js";
import { requireEmptyDirectory, writeReproduction } from "../../repro/write.js";
import { isFile } from "../../system/files.js";
import { unusableFile, withFileArgument } from "../file-argument.js";
import { type GoTestFlags, goTestOptions, withGoTestOptions } from "../go-test-options.js";
import { warnOfUnmarked } from "../masking-report.js";
import { describe } from "../options.js";
import { remark } from "../output.js";
import { type ReadingOptions, withRecording, withSourceOptions } from "../reading.js";

interface Options extends ReadingOptions, GoTestFlags {
  readonly output: string;
}

const MAX_LISTED_OTHERS = 5;

function run(resource: string | undefined, options: Options): Promise<void> {
  const { output } = options;
  const goTest = goTestOptions(options);
  requireEmptyDirectory(output);
  if (options.db === undefined && resource !== undefined && isFile(resource)) throw unusableFile(resource);
  return withRecording(options, async (recording, selected) => {
    const readsAll = options.session === undefined && (resource !== undefined || recording.kind === "fixture");
    const sessions = readsAll ? recording.sessions().map(({ id }) => id) : selected;
    const target = chooseTarget(recording, sessions, resource);
    const reproduction = reproduceRecorded(recording, target, { allowsState: !goTest });
    writeReproduction(reproduction, output, { goTest, isRevealed: !recording.isMasked });

    const { findings, address, steps, caveats } = reproduction;
    const what = findings ? `${findings[0].rule} in ${findingSubject(findings[0])}` : `the calls of ${address}`;
    remark(`wrote ${output}, to make ${what} happen again in ${count(steps.length, "step")}`);
    for (const caveat of caveats) remark(caveat);
    if (recording.isMasked) warnOfUnmarked(recording, [reproduction]);
    else remark("warning: nothing is masked, so these files hold secrets in clear");
    remark(`${join(output, "README.md")} has the commands`);
    const others = unique(target.others.map(findingSubject)).filter(
      (name) => name !== (findings && findingSubject(findings[0])),
    );
    if (others.length > 0)
      remark(`for another finding, name its resource: ${firstFew(others, MAX_LISTED_OTHERS).join(", ")}`);
  });
}

export function register(program: Command): void {
  const command = describe(
    program.command("repro"),
    "write a configuration that shows a finding with the real CLI, and without tfwire",
    "tfwire repro bug.json -o repro",
    "tfwire repro bug.json random_shuffle.none -o repro --go-test",
  )
    .argument("[resource]", "the resource whose finding it is (default: that of the most urgent finding)")
    .requiredOption("-o, --output <directory>", "where to write. It must be new or empty");
  withFileArgument(withGoTestOptions(withSourceOptions(command))).action(run);
}
