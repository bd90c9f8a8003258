/** A report to paste into an issue or a pull request. All text from the wire is inside code, where it stays text. */

import type { CitedFinding } from "../../analysis/citations.js";
import type { Topic } from "../../analysis/digest.js";
import { unique } from "../../collections.js";
import { withoutVariables } from "../../model/command-line.js";
import { coreOf, describeCore } from "../../model/core.js";
import { digestLines, harmlessSummary, httpSwitches } from "../digest.js";
import { findingSubject } from "../findings.js";
import { exchangeLines } from "../http.js";
import { plainText } from "../styled.js";
import { formatExit } from "../units.js";
import { code, codeBlock } from "./markdown-code.js";
import { type Report, textOfTopic } from "./report.js";

function versionList({ tfwireVersion, sessions, launches, digest }: Report): string {
  const involved = new Set(digest.topics.map(({ findings }) => findings[0].provider));
  const providers = launches
    .filter(({ provider }) => involved.size === 0 || involved.has(provider))
    .map(({ provider, version }) => `Provider: ${code(`${provider} ${version ?? "(version not known)"}`)}`);
  const commands = sessions.map((session) => {
    const [program = "", ...words] = withoutVariables(session.command);
    const command = [program.slice(program.lastIndexOf("/") + 1), ...words].join(" ");
    return `Session ${session.id}: ${code(command)} (${session.live ? "still running" : formatExit(session)})`;
  });
  const cores = sessions.map((session) => `Core: ${code(describeCore(coreOf(session)))}`);
  const items = unique([...cores, ...providers, ...commands, `Recorded with tfwire ${tfwireVersion}`]);
  return items.map((item) => `- ${item}`).join("\n");
}

function topicSection(topic: Topic<CitedFinding>): string[] {
  const [first] = topic.findings;
  const exchanges = unique(
    topic.findings.flatMap(({ http }) => (http ? [exchangeLines(http.exchange).map(plainText).join("\n")] : [])),
  );
  return [
    `### ${first.severity}: ${first.rule} in ${code(findingSubject(first))}`,
    codeBlock(textOfTopic(topic)),
    ...exchanges.flatMap((exchange) => [`The HTTP exchange, from call ${first.call}:`, codeBlock(exchange)]),
  ];
}

export function markdownReport(report: Report): string {
  const { topics, ordinary, harmless } = report.digest;
  const changes = digestLines({ topics: [], ordinary, harmless: [] }, Number.POSITIVE_INFINITY).map(plainText);
  const paragraphs = [
    "## tfwire explain",
    versionList(report),
    topics.length === 0 && "Nothing needs attention.",
    ...topics.flatMap(topicSection),
    changes.length > 0 && codeBlock(changes.join("\n")),
    ...httpSwitches(topics).map(code),
    harmless.length > 0 && `Left out: ${harmlessSummary(harmless)}.`,
  ];
  return paragraphs.filter(Boolean).join("\n\n");
}
