import { constants } from "node:os";
import { join } from "node:path";
import { type Command, InvalidArgumentError } from "commander";
import { compareText } from "../../collections.js";
import { explanationOf, TfwireError } from "../../errors.js";
import { maskRecording } from "../../fixture/open.js";
import { bySeverity } from "../../model/findings.js";
import type { Bug } from "../../probe/bugs.js";
import { DEFAULT_TIMEOUT_MS, type ProbeOptions, type ProbeResult, probe } from "../../probe/probe.js";
import {
  applyRemarks,
  bugJson,
  bugLines,
  cleanUpRemark,
  coverageRemarks,
  hasErrors,
  nothingChecked,
  verdictRemark,
} from "../../probe/report.js";
import type { Level } from "../../probe/seed.js";
import { joinSections } from "../../render/styled.js";
import type { GoTestOptions } from "../../repro/go-test.js";
import { checkedName } from "../../repro/reproduction.js";
import { makeEmptyDirectory, writeReproduction } from "../../repro/write.js";
import { parseTime } from "../../system/timers.js";
import { printJson } from "../../values/json.js";
import { withEmptyEnvironment } from "../../verify/isolation.js";
import { standingRemark } from "../../verify/report.js";
import { findNamedBuild, parseSettings, say } from "../build-options.js";
import { type GoTestFlags, goTestOptions, withGoTestOptions } from "../go-test-options.js";
import { warnOfUnmarked } from "../masking-report.js";
import { collect, dbOption, describe, wholeNumber } from "../options.js";
import { EXIT, print, progress, remark, widthOf } from "../output.js";
import { BINARY_HELP } from "../provider.js";
import { namedSecrets, withSecretOptions } from "../reading.js";
import { openSeedSource, type SeedSourceOptions } from "../seed-source.js";

interface Options extends SeedSourceOptions, GoTestFlags {
  readonly provider: string;
  readonly output?: string;
  readonly read?: boolean;
  readonly apply?: boolean;
  readonly isolate?: boolean;
  readonly set?: string[];
  readonly type?: string[];
  readonly seed: number;
  readonly time?: number;
  readonly timeout?: number;
  readonly json?: boolean;
}

const DEFAULT_BUDGET = "2m";
const STOP_SIGNALS = ["SIGINT", "SIGTERM"] as const;

function timeOption(text: string): number {
  try {
    const milliseconds = parseTime(text);
    if (milliseconds >= 1) return milliseconds;
  } catch (error) {
    throw new InvalidArgumentError(explanationOf(error));
  }
  throw new InvalidArgumentError("It must be longer than zero.");
}

function levelOf({ read, apply }: Options): Level {
  if (apply) return "apply";
  return read ? "read" : "plan";
}

/** The first signal lets the probe destroy what it has made, and report. The second ends it at once. */
function stopOnSignal(): AbortSignal {
  const controller = new AbortController();
  const onSignal = (signal: NodeJS.Signals): void => {
    if (controller.signal.aborted) process.exit(128 + constants.signals[signal]);
    remark("stopping after this variation. Interrupt again to stop at once");
    controller.abort(signal);
  };
  for (const signal of STOP_SIGNALS) process.on(signal, onSignal);
  return controller.signal;
}

/** Writes the reproduction of a bug, and returns its directory. */
function write(
  { findings: [first], reproduction }: Bug,
  number: number,
  output: string,
  goTest?: GoTestOptions,
): string {
  const directory = join(output, `${number}-${checkedName(first.typeName)}-${first.rule}`);
  writeReproduction(reproduction, directory, { goTest, number });
  return directory;
}

async function printBugs({ bugs }: ProbeResult, { output, json }: Options, goTest?: GoTestOptions): Promise<void> {
  const inOrder = bugs.toSorted(
    ({ findings: [a] }, { findings: [b] }) =>
      bySeverity(a, b) || compareText(a.typeName, b.typeName) || compareText(a.rule, b.rule),
  );
  const written = inOrder.map((bug, index) => ({
    bug,
    directory: output === undefined ? undefined : write(bug, index + 1, output, goTest),
  }));
  if (json)
    await print(written.flatMap(({ bug, directory }) => bugJson(bug, directory)).map((each) => printJson(each)));
  else await print(joinSections(written.map(({ bug, directory }) => bugLines(bug, directory, widthOf()))));
}

async function run(file: string | undefined, options: Options): Promise<void> {
  const { output, isolate = false } = options;
  const goTest = goTestOptions(options);
  if (goTest && output === undefined)
    throw new TfwireError("--go-test needs a directory to write to", "Name one with -o.");
  if (output !== undefined) makeEmptyDirectory(output);
  const level = levelOf(options);
  const build = findNamedBuild(options.provider);
  const { source, provider, sessions } = await openSeedSource(file, build, options);
  const signal = stopOnSignal();
  const probeOptions: ProbeOptions = {
    binary: build.binary,
    provider,
    source,
    sessions,
    level,
    signal,
    types: options.type,
    settings: parseSettings(options.set),
    secrets: namedSecrets(options),
    reveal: options.reveal,
    randomSeed: options.seed,
    budgetMs: options.time ?? parseTime(DEFAULT_BUDGET),
    timeoutMs: options.timeout,
    onApply: (types, settings) => say(applyRemarks(types, settings, isolate)),
    onAbort: (standing) => say([standingRemark(standing)]),
    onProgress: progress("trying variations:"),
  };
  const running = isolate ? withEmptyEnvironment((env) => probe({ ...probeOptions, env })) : probe(probeOptions);
  const warnOfSecrets = (probed: ProbeResult): ProbeResult => {
    const reproductions = probed.bugs.map(({ reproduction }) => reproduction);
    if (source && reproductions.length > 0) warnOfUnmarked(maskRecording(source, probeOptions.secrets), reproductions);
    return probed;
  };
  const result = await running.then(warnOfSecrets).finally(() => source?.close());

  // This comes first, so that a failure to write a reproduction cannot hide an object that was left.
  if (level === "apply") say([cleanUpRemark(result)]);
  await printBugs(result, options, goTest);
  say(coverageRemarks(result, level, signal.aborted));
  const failure = nothingChecked(result);
  if (failure) throw failure;
  say([verdictRemark(result, options.seed, signal.aborted)]);
  if (signal.aborted) process.exitCode = 128 + constants.signals[signal.reason as NodeJS.Signals];
  else process.exitCode = hasErrors(result) ? EXIT.findings : EXIT.ok;
}

export function register(program: Command): void {
  const command = describe(
    program.command("probe"),
    "look for bugs in a build of a provider, with variations of healthy configurations",
    "tfwire probe --provider hashicorp/time@0.14.0 --apply -o bugs",
    "tfwire probe healthy.json --provider ./terraform-provider-notes --set token=…",
  )
    .argument(
      "[fixture]",
      "a fixture or a recording to take the seeds from (default: the recording, or else the schema)",
    )
    .requiredOption("--provider <[address=]binary>", BINARY_HELP)
    .option("-o, --output <directory>", "write a reproduction of each finding here. It must be new or empty")
    .option("--read", "also send reads and imports")
    .option("--apply", "also create, change and destroy real objects")
    .option("--isolate", "give the provider an empty environment and home")
    .option("--set <path=value>", "a provider setting, such as a masked one (or TFWIRE_SET_<PATH>)", collect)
    .option("--type <name>", "only this resource type. If it is not recorded, it is seeded from its schema", collect)
    .option("--from-schema", "take all seeds from the schema, even if there is a recording")
    .addOption(dbOption())
    .option("-s, --session <ids>", "take the seeds from these sessions (default: all)")
    .option("--seed <number>", "chooses the order and the combinations", wholeNumber, 1)
    .option("--time <time>", `start no variation after this time (default: ${DEFAULT_BUDGET})`, timeOption)
    .option(
      "--timeout <time>",
      `when a call counts as hanging (default: ${DEFAULT_TIMEOUT_MS / 1000}s, or more if a recorded one was slow)`,
      timeOption,
    )
    .option("--json", "print findings as JSON");
  withGoTestOptions(withSecretOptions(command)).action(run);
}
