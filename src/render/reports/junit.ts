/** A report in JUnit's XML. It has a suite for each test, and one for the commands that were not part of any. */
import type { CitedFinding } from "../../analysis/citations.js";
import { findingsOfTopic, type Topic } from "../../analysis/digest.js";
import { groupBy, unique } from "../../collections.js";
import { isoTime } from "../../model/json.js";
import { formatStep, type TestStep } from "../../model/tests.js";
import { type Report, textOfTopic, titleOf, visible } from "./report.js";

const OUTSIDE_TESTS = "tfwire explain";
const ENTITIES: Readonly<Record<string, string>> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

/** `text` has no control characters but line breaks. The last two code points of the plane are not allowed in XML. */
function escaped(text: string): string {
  return text.replace(/[&<>"\uFFFE\uFFFF]/g, (character) => ENTITIES[character] ?? "\uFFFD");
}

function element(name: string, attributes: Readonly<Record<string, string | number>>, content = ""): string {
  const written = Object.entries(attributes).map(([key, value]) => ` ${key}="${escaped(visible(String(value)))}"`);
  return content === "" ? `<${name}${written.join("")}/>` : `<${name}${written.join("")}>${content}</${name}>`;
}

function lines(children: readonly string[]): string {
  return `\n${children.join("\n")}\n`;
}

function suiteOf(
  name: string,
  id: number,
  topics: readonly Topic<CitedFinding>[],
  steps: readonly TestStep[],
  report: Report,
): string {
  const failing = topics.filter((topic) => findingsOfTopic(topic).some(report.fails));
  const stepOf = ({ findings }: Topic): string | undefined => formatStep(findings[0].test);
  const testCase = (caseName: string, content?: string): string =>
    element("testcase", { name: caseName, classname: name, time: 0 }, content);

  const failures = failing.map((topic) => {
    const [{ rule, message }] = topic.findings;
    const failure = element(
      "failure",
      { type: rule, message: message.split("\n", 1)[0] ?? "" },
      escaped(textOfTopic(topic)),
    );
    return testCase([stepOf(topic), titleOf(topic)].filter(Boolean).join(": "), failure);
  });
  const failedSteps = new Set(failing.map(stepOf));
  const passedSteps = unique(steps.flatMap((step) => formatStep(step) ?? [])).filter((step) => !failedSteps.has(step));
  const passes = failures.length + passedSteps.length > 0 ? passedSteps : ["no failing finding"];
  const others = topics.filter((topic) => !failing.includes(topic)).map(textOfTopic);

  const attributes = {
    name,
    package: "tfwire",
    id,
    // The schema takes a time without a fraction or a zone.
    timestamp: isoTime(report.sessions[0]?.startedAt ?? 0).slice(0, 19),
    hostname: "localhost",
    tests: failures.length + passes.length,
    failures: failures.length,
    errors: 0,
    time: 0,
  };
  const version = element("property", { name: "tfwire", value: report.tfwireVersion });
  const output = [element("system-out", {}, escaped(others.join("\n\n"))), element("system-err", {})];
  return element(
    "testsuite",
    attributes,
    lines([element("properties", {}, version), ...failures, ...passes.map((step) => testCase(step)), ...output]),
  );
}

export function junitReport(report: Report): string {
  const { topics, ordinary } = report.digest;
  const topicsByTest = groupBy([...topics, ...ordinary], ({ findings }) => findings[0].test?.name ?? OUTSIDE_TESTS);
  const stepsByTest = groupBy(report.tests, ({ name }) => name);
  const names = unique([...stepsByTest.keys(), ...topicsByTest.keys()]);
  const suites = (names.length > 0 ? names : [OUTSIDE_TESTS]).map((name, id) =>
    suiteOf(name, id, topicsByTest.get(name) ?? [], stepsByTest.get(name) ?? [], report),
  );
  return `<?xml version="1.0" encoding="UTF-8"?>\n${element("testsuites", {}, lines(suites))}`;
}
