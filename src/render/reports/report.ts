/** What the reports of `tfwire explain --format` are made from. */
import type { CitedFinding } from "../../analysis/citations.js";
import type { Digest, Topic } from "../../analysis/digest.js";
import type { Finding } from "../../model/findings.js";
import type { Launch, Session } from "../../model/records.js";
import type { TestStep } from "../../model/tests.js";
import { topicLines } from "../digest.js";
import { findingSubject } from "../findings.js";
import { plainText, span } from "../styled.js";

export interface Report {
  readonly tfwireVersion: string;
  readonly sessions: readonly Session[];
  readonly launches: readonly Launch[];
  /** Every test step that ran, also those without findings. */
  readonly tests: readonly TestStep[];
  readonly digest: Digest<CitedFinding>;
  /** Whether `--fail-on` names a finding. */
  readonly fails: (finding: Finding) => boolean;
  /** The path of a finding's file from the working directory, with forward slashes. */
  readonly fileOf: (finding: Finding) => string | undefined;
}

/** The width of the text in a report. It fits the code block of an issue without scrolling. */
const TEXT_WIDTH = 110;

/** Text with every control character written as an escape, as in a terminal. */
export function visible(text: string): string {
  return span(text).text;
}

/** Such as `random_pet.a: replacement`. */
export function titleOf({ findings: [first] }: Topic): string {
  return visible(`${findingSubject(first)}: ${first.rule}`);
}

/** A topic as `explain` prints it. No line has a control character. */
export function textOfTopic(topic: Topic<CitedFinding>): string {
  return topicLines(topic, TEXT_WIDTH).map(plainText).join("\n");
}
