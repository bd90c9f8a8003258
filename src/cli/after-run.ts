import { openRecording } from "../fixture/open.js";
import type { Finding } from "../model/findings.js";
import type { Recording } from "../model/recording.js";
import { findingGroupLines, groupFindings } from "../render/findings.js";
import { BLANK, dim } from "../render/styled.js";
import { unmarkedSubjects } from "../secrets/unmarked.js";
import { printAside, widthOf } from "./output.js";

/** Limits that keep the summary short. `tfwire explain` prints the rest. */
const MAX_GROUPS = 3;
const MAX_FINDINGS_PER_GROUP = 5;

/** This summary goes into CI logs unasked, so it leaves out the values of a resource whose marks are not known. */
function withoutUnmarkedValues(recording: Recording, sessions: readonly number[]): (finding: Finding) => Finding {
  const unmarkedName = unmarkedSubjects(recording, sessions);
  return (finding) => {
    const hasValues = finding.expected ?? finding.actual ?? finding.prior;
    const call = hasValues && finding.call !== null ? recording.call(finding.call) : undefined;
    if (!call || unmarkedName(call) === undefined) return finding;
    const message = `${finding.message} Its values are left out here, since they may be sensitive.`;
    return { ...finding, message, expected: undefined, actual: undefined, prior: undefined };
  };
}

/**
 * Prints the most important findings of a failed command to stderr, below core's own output.
 * Returns whether the sessions have any findings, printed or not.
 */
export async function printTopFindings(path: string, sessions: readonly number[]): Promise<boolean> {
  const recording = await openRecording(path);
  const findings = recording.findings({ sessions }).map(withoutUnmarkedValues(recording, sessions));
  recording.close();
  // Core has printed the provider's own diagnostics already.
  const errors = findings.filter(({ severity, rule }) => severity === "error" && rule !== "diagnostic");
  const relevant = errors.length > 0 ? errors : findings.filter(({ rule }) => rule === "perpetual-diff");
  const shown = groupFindings(relevant)
    .slice(0, MAX_GROUPS)
    .map((group) => group.slice(0, MAX_FINDINGS_PER_GROUP));
  if (shown.length === 0) return findings.length > 0;

  const lines = shown.flatMap((group) => [BLANK, ...findingGroupLines(group, widthOf(process.stderr))]);
  const hiddenCount = relevant.length - shown.flat().length;
  if (hiddenCount > 0) lines.push([dim(`and ${hiddenCount} more`)]);
  printAside([...lines, BLANK]);
  return true;
}
