import { type Command, Option } from "commander";
import { bySeverity, type Finding, findingJson, SEVERITIES } from "../../model/findings.js";
import type { Recording } from "../../model/recording.js";
import { requireStories } from "../../model/selection.js";
import { findingsLines, findingsSummary } from "../../render/findings.js";
import { formatSessions } from "../../render/units.js";
import { printJson } from "../../values/json.js";
import { describe } from "../options.js";
import { EXIT, print, remark, widthOf } from "../output.js";
import { type ReadingOptions, reading, withReadingOptions } from "../reading.js";

interface Options extends ReadingOptions {
  readonly failOn: "error" | "tolerated" | "never";
}

function about(recording: Recording, findings: Finding[], resource: string | undefined): Finding[] {
  if (resource === undefined) return findings;
  const stories = new Set(requireStories(recording, resource).map(({ id }) => id));
  return findings.filter(({ story, typeName }) => (story !== null && stories.has(story)) || typeName === resource);
}

function run(resource: string | undefined, options: Options): Promise<void> {
  return reading(options, async (recording, sessions) => {
    const all = about(recording, recording.findings(), resource);
    const findings = all.filter(({ session }) => sessions.includes(session)).sort(bySeverity);
    const failing: readonly string[] =
      options.failOn === "never" ? [] : SEVERITIES.slice(0, SEVERITIES.indexOf(options.failOn) + 1);
    process.exitCode = findings.some(({ severity }) => failing.includes(severity)) ? EXIT.findings : EXIT.ok;
    if (options.json) return print(findings.map((finding) => printJson(findingJson(finding))));

    await print(findingsLines(findings, widthOf()));
    const elsewhere =
      findings.length === 0 && all.length > 0 ? `; other sessions have ${findingsSummary(all)} (--session all)` : "";
    remark(
      `${findingsSummary(findings)} in ${sessions.length > 0 ? formatSessions(sessions) : "a recording with no sessions"}${elsewhere}`,
    );
  });
}

export function register(program: Command): void {
  withReadingOptions(
    describe(
      program.command("explain"),
      "say what went wrong, where, and whose fault it is",
      "tfwire explain",
      "tfwire explain module.db --fail-on tolerated",
    )
      .argument("[resource]", "only this address, module or type")
      .addOption(
        new Option("--fail-on <severity>", "exit with 1 on a finding this bad or worse")
          .choices(["error", "tolerated", "never"])
          .default("error"),
      ),
  ).action(run);
}
