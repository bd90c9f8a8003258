/** Findings for a reader who has no recording, and so no use for the numbers of calls. */
import type { Group } from "../analysis/digest.js";
import type { Cause } from "../model/cause.js";
import { type Finding, NOT_RECORDED } from "../model/findings.js";
import { findingGroupLines } from "../render/findings.js";
import type { Line } from "../render/styled.js";

/** How the analysis cites a call in a sentence. */
const CALL_CITATION = / \(call \d+\)/g;

/** The sentence with which it asks for a longer recording. */
const REQUEST_TO_RECORD = / ?To see whether this comes back, record .*/;

function causeWithoutCalls(cause: Cause): Cause {
  const behind = cause.cause && causeWithoutCalls(cause.cause);
  return { ...cause, message: cause.message.replace(CALL_CITATION, ""), call: undefined, cause: behind };
}

export function withoutCalls(finding: Finding): Finding {
  const { message, cause, advice } = finding;
  return {
    ...finding,
    message: message.replace(CALL_CITATION, ""),
    cause: cause && causeWithoutCalls(cause),
    calls: [],
    session: NOT_RECORDED,
    advice: advice.replace(REQUEST_TO_RECORD, ""),
  };
}

export function findingLinesWithoutCalls([first, ...others]: Group, width: number): Line[] {
  const group: Group = [withoutCalls(first), ...others.map(withoutCalls)];
  return findingGroupLines(group, width, { namesTest: false });
}
