import { type Command, Option } from "commander";
import { bySeverity, type Finding, findingJson, SEVERITIES } from "../../model/findings.js";
import type { Recording } from "../../model/recording.js";
import { requireStories } from "../../model/selection.js";
import { isWithinTest } from "../../model/tests.js";
import { countBySeverity, countsSummary, findingsLines, findingsSummary } from "../../render/findings.js";
import { formatSessions } from "../../render/units.js";
import { printJson } from "../../values/json.js";
import { describe } from "../options.js";
import { EXIT, print, remark, widthOf } from "../output.js";
import { type ReadingOptions, withReadingOptions, withRecording, withTestOption } from "../reading.js";

interface Options extends ReadingOptions {
  readonly failOn: "error" | "tolerated" | "never";
}

/** The findings about an address, a module or a type. With no `resource`, all of them. */
function findingsAbout(recording: Recording, findings: Finding[], resource: string | undefined): Finding[] {
  if (resource === undefined) return findings;
  const stories = new Set(requireStories(recording, resource).map(({ id }) => id));
  return findings.filter(({ story, typeName }) => (story !== null && stories.has(story)) || typeName === resource);
}

/** Whether any finding is as severe as `--fail-on` names, or worse. */
function shouldFail(findings: readonly Finding[], failOn: Options["failOn"]): boolean {
  if (failOn === "never") return false;
  return findings.some(({ severity }) => SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(failOn));
}

/** For when the chosen sessions have no findings: says whether the rest of the recording has any. */
function otherSessionsNote(recording: Recording, resource: string | undefined): string {
  const counts =
    resource === undefined
      ? recording.findingCounts()
      : countBySeverity(findingsAbout(recording, recording.findings(), resource));
  return counts.size > 0 ? `; other sessions have ${countsSummary(counts)} (--session all)` : "";
}

function run(resource: string | undefined, options: Options): Promise<void> {
  return withRecording(options, async (recording, sessions) => {
    const { test } = options;
    const inScope = recording
      .findings({ sessions })
      .filter((each) => test === undefined || isWithinTest(each.test, test));
    const findings = findingsAbout(recording, inScope, resource).sort(bySeverity);
    process.exitCode = shouldFail(findings, options.failOn) ? EXIT.findings : EXIT.ok;
    if (options.json) return print(findings.map((finding) => printJson(findingJson(finding))));

    await print(findingsLines(findings, widthOf()));
    const scope = sessions.length > 0 ? formatSessions(sessions) : "a recording with no sessions";
    const elsewhere = findings.length === 0 && test === undefined ? otherSessionsNote(recording, resource) : "";
    remark(`${findingsSummary(findings)} in ${scope}${elsewhere}`);
  });
}

export function register(program: Command): void {
  withTestOption(
    withReadingOptions(
      describe(
        program.command("explain"),
        "say what went wrong, where, and whose fault it is",
        "tfwire explain",
        "tfwire explain module.db --fail-on tolerated",
      )
        .argument("[resource]", "only this address, module or type")
        .addOption(
          new Option("--fail-on <severity>", "exit with 1 on a finding of this severity or worse")
            .choices(["error", "tolerated", "never"])
            .default("error"),
        ),
    ),
  ).action(run);
}
