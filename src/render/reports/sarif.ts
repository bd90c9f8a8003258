/** A report in SARIF 2.1.0, which code scanning shows beside the block of each resource. */
import { hash } from "node:crypto";
import type { CitedFinding } from "../../analysis/citations.js";
import type { Topic } from "../../analysis/digest.js";
import { RULES } from "../../analysis/rules/index.js";
import { unique } from "../../collections.js";
import type { Finding, Severity } from "../../model/findings.js";
import { formatPath } from "../../values/path.js";
import { findingSubject } from "../findings.js";
import { type Report, textOfTopic, visible } from "./report.js";

const SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json";
const LEVELS: Readonly<Record<Severity, string>> = { error: "error", tolerated: "warning", note: "note" };

/** In a message, `[text](target)` is a link and `{0}` is a placeholder (sections 3.11.5 and 3.11.6). */
function message(text: string): { text: string } {
  const withoutLinks = text.includes("](") ? text.replace(/[\\[\]]/g, "\\$&") : text;
  return { text: withoutLinks.replace(/\{\d+\}/g, "{$&}") };
}

function locationOf(finding: Finding, { fileOf }: Report): object {
  const file = fileOf(finding)?.replace(/\p{Cs}/gu, "\uFFFD");
  const uri = file?.split("/").map(encodeURIComponent).join("/");
  return {
    physicalLocation:
      uri && finding.source ? { artifactLocation: { uri }, region: { startLine: finding.source.line } } : undefined,
    logicalLocations: [{ fullyQualifiedName: visible(findingSubject(finding)), kind: "resource" }],
  };
}

function resultOf(topic: Topic<CitedFinding>, report: Report): object {
  const { findings, repeats, consequences } = topic;
  const [first] = findings;
  const { rule, severity, blame, cause, session, provider } = first;
  const identity = [rule, findingSubject(first), ...findings.map(({ path = [] }) => formatPath(path))];
  const related = [...repeats, ...consequences].map(([finding], id) => ({ id, ...locationOf(finding, report) }));
  return {
    ruleId: rule,
    level: LEVELS[severity],
    message: message(textOfTopic(topic)),
    locations: [locationOf(first, report)],
    relatedLocations: related.length > 0 ? related : undefined,
    // Call ids differ from run to run, so a viewer needs this to know a finding again.
    partialFingerprints: { "tfwire/v1": hash("sha256", JSON.stringify(identity)) },
    properties: { blame, cause: cause?.kind, certain: cause?.certain, provider, session },
  };
}

export function sarifReport(report: Report): string {
  const { topics, ordinary } = report.digest;
  // A change that was asked for is no alert, unless --fail-on makes it one.
  const shown = [...topics, ...ordinary.filter(({ findings }) => findings.some(report.fails))];
  const names: readonly string[] = unique(shown.map(({ findings }) => findings[0].rule));
  const rules = RULES.filter(({ name }) => names.includes(name)).map(({ name, severity, documentation }) => ({
    id: name,
    shortDescription: { text: documentation.slice(0, documentation.search(/\.(?: |$)/) + 1) },
    defaultConfiguration: { level: LEVELS[severity] },
  }));
  const run = {
    tool: { driver: { name: "tfwire", version: report.tfwireVersion, rules } },
    results: shown.map((topic) => resultOf(topic, report)),
  };
  return JSON.stringify({ $schema: SCHEMA, version: "2.1.0", runs: [run] }, null, 2);
}
