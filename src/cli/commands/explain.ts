import { isAbsolute, join, relative } from "node:path";
import { type Command, Option } from "commander";
import { type CitedFinding, citedFindingJson, citing } from "../../analysis/citations.js";
import { type Digest, digestOf, unfolded } from "../../analysis/digest.js";
import { bySeverity, type Finding } from "../../model/findings.js";
import type { Recording } from "../../model/recording.js";
import type { Session } from "../../model/records.js";
import { appliesUnrecordedPlan, findingsOfSavedPlans } from "../../model/saved-plans.js";
import { requireStories } from "../../model/selection.js";
import { isWithinTest } from "../../model/tests.js";
import { sessionVerdict } from "../../model/verdict.js";
import { digestLines, harmlessSummary } from "../../render/digest.js";
import { countBySeverity, countsSummary, findingsLines, findingsSummary } from "../../render/findings.js";
import { junitReport } from "../../render/reports/junit.js";
import { markdownReport } from "../../render/reports/markdown.js";
import type { Report } from "../../render/reports/report.js";
import { sarifReport } from "../../render/reports/sarif.js";
import { formatSessions } from "../../render/units.js";
import { packageVersion } from "../../system/package-file.js";
import { printJson } from "../../values/json.js";
import { type FailOn, failsOn, parseFailOn } from "../fail-on.js";
import { describe } from "../options.js";
import { EXIT, print, remark, widthOf } from "../output.js";
import { type ReadingOptions, withReadingOptions, withRecording, withTestOption } from "../reading.js";

const REPORTS = { markdown: markdownReport, sarif: sarifReport, junit: junitReport } as const;

interface Options extends ReadingOptions {
  readonly failOn: FailOn;
  readonly format: "text" | keyof typeof REPORTS;
  readonly all?: boolean;
}

/** The findings that the command line asks about, and the sessions that they are from. */
interface Selection {
  readonly recording: Recording;
  readonly sessions: readonly Session[];
  readonly resource: string | undefined;
  readonly findings: readonly CitedFinding[];
}

/** The findings about an address, a module or a type. With no `resource`, all of them. */
function findingsAbout(recording: Recording, findings: Finding[], resource: string | undefined): Finding[] {
  if (resource === undefined) return findings;
  const stories = new Set(requireStories(recording, resource).map(({ id }) => id));
  return findings.filter(({ story, typeName }) => (story !== null && stories.has(story)) || typeName === resource);
}

/** For when the chosen sessions have no findings: says whether the rest of the recording has any. */
function otherSessionsNote({ recording, resource }: Selection): string {
  const counts =
    resource === undefined
      ? recording.findingCounts()
      : countBySeverity(findingsAbout(recording, recording.findings(), resource));
  return counts.size > 0 ? `; other sessions have ${countsSummary(counts)} (--session all)` : "";
}

/** No finding is good news only if the commands have succeeded, and all that they did was recorded. */
function isWell({ recording, sessions }: Selection): boolean {
  const hasCalls = sessions.some(({ id }) => recording.sessionCallCount(id) > 0);
  return hasCalls && sessions.every((session) => sessionVerdict(session) === "success" && !session.gap);
}

/** For when there are no findings: says what the recording cannot show. */
function caveatOf({ recording, sessions, resource }: Selection): string {
  if (resource !== undefined) return "";
  if (sessions.some((session) => sessionVerdict(session) === "failure")) {
    return "; a command failed, but no call to a provider shows why";
  }
  const isUnexplained = sessions.some((session) => appliesUnrecordedPlan(recording, session));
  return isUnexplained ? "; to see why a saved plan changes something, record the command that makes it" : "";
}

/** Someone who asks about one resource wants to know all about its changes. */
function digestFor({ findings, resource }: Selection): Digest<CitedFinding> {
  const digest = digestOf(findings);
  return resource === undefined ? digest : { ...digest, topics: [...digest.topics, ...digest.ordinary], ordinary: [] };
}

async function printText(selection: Selection, { all, test }: Options): Promise<void> {
  const { findings, sessions } = selection;
  const digest = digestFor(selection);
  const scope = sessions.length > 0 ? formatSessions(sessions.map(({ id }) => id)) : "a recording with no sessions";
  if (findings.length === 0) {
    const elsewhere = test === undefined ? otherSessionsNote(selection) : "";
    const verdict = isWell(selection) ? "all is well: " : "";
    return remark(`${verdict}no findings in ${scope}${caveatOf(selection)}${elsewhere}`);
  }
  if (!all && digest.harmless.length === findings.length) {
    const verdict = isWell(selection) ? `All is well in ${scope}` : `No finding in ${scope} needs attention`;
    return print([`${verdict}: there are only ${harmlessSummary(digest.harmless)}.`]);
  }
  await print(all ? findingsLines(findings, widthOf()) : digestLines(digest, widthOf()));
  remark(`${findingsSummary(findings)} in ${scope}`);
}

function reportOf(selection: Selection, { all, failOn, test }: Options): Report {
  const { recording, sessions, findings } = selection;
  const fails = failsOn(failOn);
  const digest = all ? unfolded(findings) : digestFor(selection);
  // A report must show each finding that fails the command, even a harmless one.
  const failing = unfolded(digest.harmless.filter(fails)).topics;
  const directories = new Map(sessions.map(({ id, directory }) => [id, directory]));
  const tests = sessions.flatMap((session) =>
    [session.test ?? [], recording.testRuns(session.id).map((run) => run.test)].flat(),
  );
  return {
    tfwireVersion: packageVersion(),
    sessions,
    launches: recording.launches([...directories.keys()]),
    tests: tests.filter((each) => test === undefined || isWithinTest(each, test)),
    digest: {
      ...digest,
      topics: [...digest.topics, ...failing],
      harmless: digest.harmless.filter((each) => !fails(each)),
    },
    fails,
    fileOf: ({ session, source }) => {
      const directory = directories.get(session) ?? "";
      const fromHere = isAbsolute(directory) ? relative(process.cwd(), directory) : "";
      // A recording from another machine has a directory that means nothing here.
      return source ? join(fromHere.startsWith("..") ? "" : fromHere, source.file) : undefined;
    },
  };
}

function run(resource: string | undefined, options: Options): Promise<void> {
  return withRecording(options, async (recording, sessionIds) => {
    const { test, format, failOn, json } = options;
    const ofPlans = options.session === undefined ? findingsOfSavedPlans(recording, sessionIds) : [];
    const inScope = [...ofPlans, ...recording.findings({ sessions: sessionIds })].filter(
      (each) => test === undefined || isWithinTest(each.test, test),
    );
    const findings = findingsAbout(recording, inScope, resource).sort(bySeverity).map(citing(recording));
    const covered = new Set([...sessionIds, ...ofPlans.map(({ session }) => session)]);
    const sessions = recording.sessions().filter(({ id }) => covered.has(id));
    const selection = { recording, sessions, resource, findings };
    process.exitCode = findings.some(failsOn(failOn)) ? EXIT.findings : EXIT.ok;
    if (json) return print(findings.map((finding) => printJson(citedFindingJson(finding))));
    return format === "text" ? printText(selection, options) : print([REPORTS[format](reportOf(selection, options))]);
  });
}

export function register(program: Command): void {
  withTestOption(
    withReadingOptions(
      describe(
        program.command("explain"),
        "say what went wrong or will change, and why",
        "tfwire explain",
        "tfwire explain bug.json",
        "tfwire explain module.db --format markdown",
        "tfwire explain --fail-on error,perpetual-diff",
      )
        .argument("[resource]", "only this address, module or type")
        .option("-a, --all", "list every finding by itself, also the harmless ones")
        .addOption(
          new Option("--format <format>", "print a report")
            .choices(["text", ...Object.keys(REPORTS)])
            .default("text")
            .conflicts("json"),
        )
        .addOption(
          new Option(
            "--fail-on <names>",
            "exit with 1 on these: error, tolerated, note (or worse), names of rules, or never",
          )
            .argParser(parseFailOn)
            .default(["error"], "error"),
        ),
    ),
  ).action(run);
}
