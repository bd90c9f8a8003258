import { digestOf } from "../analysis/digest.js";
import { openRecording } from "../fixture/open.js";
import type { Finding } from "../model/findings.js";
import type { Recording } from "../model/recording.js";
import { topicLines } from "../render/digest.js";
import { BLANK, dim } from "../render/styled.js";
import { unmarkedSubjects } from "../secrets/unmarked.js";
import { printAside, widthOf } from "./output.js";

/** This keeps the summary short. `tfwire explain` prints the rest. */
const MAX_TOPICS = 3;

/** This summary goes into CI logs unasked, so it leaves out the values of a resource whose marks are not known. */
function withoutUnmarkedValues(recording: Recording, sessions: readonly number[]): (finding: Finding) => Finding {
  const unmarkedName = unmarkedSubjects(recording, sessions);
  return (finding) => {
    const hasValues = finding.expected ?? finding.actual ?? finding.prior ?? finding.values;
    const call = hasValues && finding.call !== null ? recording.call(finding.call) : undefined;
    if (!call || unmarkedName(call) === undefined) return finding;
    const message = `${finding.message} Its values are left out here, since they may be sensitive.`;
    return { ...finding, message, expected: undefined, actual: undefined, prior: undefined, values: undefined };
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
  // Core has printed the provider's own diagnostics already, so one is repeated only if tfwire knows its cause.
  const errors = findings.filter(
    ({ severity, rule, cause }) => severity === "error" && (rule !== "diagnostic" || cause),
  );
  const { topics } = digestOf(errors.length > 0 ? errors : findings.filter(({ rule }) => rule === "perpetual-diff"));
  if (topics.length === 0) return findings.length > 0;

  const lines = topics.slice(0, MAX_TOPICS).flatMap((topic) => [BLANK, ...topicLines(topic, widthOf(process.stderr))]);
  if (topics.length > MAX_TOPICS) lines.push([dim(`and ${topics.length - MAX_TOPICS} more`)]);
  printAside([...lines, BLANK]);
  return true;
}
