import type { Command } from "commander";
import { type TimeGroup, type Timing, timingOf } from "../../analysis/timing.js";
import { injectionJson, roundMs } from "../../model/json.js";
import { durationOf } from "../../model/records.js";
import { subjectJson } from "../../model/subject.js";
import { timingLines } from "../../render/timing.js";
import { type Printable, printJson } from "../../values/json.js";
import { describe, wholeNumber } from "../options.js";
import { print, widthOf } from "../output.js";
import { type ReadingOptions, withReadingOptions, withRecording } from "../reading.js";

interface Options extends ReadingOptions {
  readonly top: number;
}

function groupJson({ name, calls, totalMs, medianMs, maxMs }: TimeGroup): Printable {
  return { name, count: calls, total_ms: roundMs(totalMs), median_ms: roundMs(medianMs), max_ms: roundMs(maxMs) };
}

function timingJson(timing: Timing, top: number): Printable {
  return {
    wall_ms: roundMs(timing.wallMs),
    idle_ms: roundMs(timing.idleMs),
    core_ms: roundMs(timing.coreMs),
    variable_prompt_ms: roundMs(timing.prompts.variablesMs),
    approval_prompt_ms: roundMs(timing.prompts.approvalMs),
    calls: timing.calls,
    peak_concurrency: timing.peakConcurrency,
    by_method: timing.byMethod.map(groupJson),
    by_type: timing.byType.map(groupJson),
    by_resource: timing.byResource.map(groupJson),
    launches: timing.launches.map(groupJson),
    slowest: timing.slowest.slice(0, top).map((call) => ({
      id: call.id,
      method: call.method.name,
      type: call.typeName || null,
      ...subjectJson(call),
      duration_ms: roundMs(durationOf(call)),
      injections: call.injections?.map(injectionJson),
    })),
  };
}

function run(options: Options): Promise<void> {
  return withRecording(options, (recording, sessions) => {
    const timing = timingOf(recording, sessions);
    if (options.json) return print([printJson(timingJson(timing, options.top))]);
    return print(timingLines(timing, options.top, widthOf()));
  });
}

export function register(program: Command): void {
  withReadingOptions(
    describe(program.command("stats"), "show where the time went", "tfwire stats --top 5").option(
      "--top <count>",
      "rows in each table",
      wholeNumber,
      10,
    ),
  ).action(run);
}
