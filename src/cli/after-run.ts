import { openRecording } from "../fixture/open.js";
import { findingGroupLines, groupFindings } from "../render/findings.js";
import { BLANK, dim } from "../render/styled.js";
import { printAside, widthOf } from "./output.js";

const MAX_GROUPS = 3;
const MAX_PER_GROUP = 5;

/** Says what went wrong in a command that failed, after core has had its say. Returns whether `explain` has anything to say. */
export async function printTopFindings(path: string, sessions: readonly number[]): Promise<boolean> {
  const recording = await openRecording(path);
  const findings = recording.findings().filter(({ session }) => sessions.includes(session));
  recording.close();
  // Core has printed the provider's own diagnostics already.
  const errors = findings.filter(({ severity, rule }) => severity === "error" && rule !== "diagnostic");
  const relevant = errors.length > 0 ? errors : findings.filter(({ rule }) => rule === "perpetual-diff");
  const shown = groupFindings(relevant)
    .slice(0, MAX_GROUPS)
    .map((group) => group.slice(0, MAX_PER_GROUP));
  const hidden = relevant.length - shown.flat().length;
  if (shown.length === 0) return findings.length > 0;
  printAside([
    ...shown.flatMap((group) => [BLANK, ...findingGroupLines(group, widthOf(process.stderr))]),
    ...(hidden > 0 ? [[dim(`and ${hidden} more`)]] : []),
    BLANK,
  ]);
  return true;
}
