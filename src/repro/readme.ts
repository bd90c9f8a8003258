/** The README of a reproduction. All text from the wire is inside code, where it stays text. */

import { isChange } from "../analysis/digest.js";
import { crash } from "../analysis/rules/definitions/crash.js";
import { unique } from "../collections.js";
import { describeCore } from "../model/core.js";
import { detailOf, type Finding } from "../model/findings.js";
import { crashSummary } from "../protocol/log-lines.js";
import { code, codeBlock } from "../render/reports/markdown-code.js";
import { visible } from "../render/reports/report.js";
import { plainText } from "../render/styled.js";
import { providerType } from "../terraform/provider-address.js";
import { textOf } from "../values/value.js";
import { adoptsObject, cleanUpCommand, commandLines, OVERRIDE } from "./commands.js";
import { findingLinesWithoutCalls } from "./finding-text.js";
import type { Reproduction } from "./reproduction.js";
import type { Variable } from "./variables.js";

const TEXT_WIDTH = 110;
const CRASH_TITLES = [crash.title, ...(crash.otherTitles ?? [])];
const TOLERATED_WARNING = "but we are tolerating it because it is using the legacy plugin SDK";

/** What the CLI prints, in a sentence and, if its words are known, in those. */
function expectation(finding: Finding, address: string): { sentence: string; lines?: string[] } {
  const { rule, severity, title, path = [] } = finding;
  if (isChange(finding)) {
    const isCreated = path.length === 0 && rule !== "replacement";
    const update = isCreated ? "will be created" : "will be updated in-place";
    const output = `# ${address} ${rule === "replacement" ? "must be replaced" : update}`;
    return { sentence: "The last command plans this change:", lines: [output] };
  }
  if (rule === "unfinished-call") return { sentence: "The last command hangs. Stop it with Ctrl-C." };
  if (severity === "tolerated")
    return {
      sentence: "Core goes on, but the log of the last command has a warning with:",
      lines: [TOLERATED_WARNING],
    };
  if (severity === "note")
    return { sentence: "The last command may well succeed. The finding below says when it does not." };
  const panic = textOf(detailOf(finding, "panic"));
  if (rule === "crash") {
    const lines = [...CRASH_TITLES.map((each) => `Error: ${each}`), ...(panic ? [crashSummary(panic)] : [])];
    return { sentence: "The provider crashes in the last command, which prints some of this:", lines };
  }
  const summary = title ?? textOf(detailOf(finding, "summary"));
  if (!summary && rule === "rpc-error") return { sentence: "The last command fails with:", lines: ["rpc error"] };
  if (!summary) return { sentence: "The last command fails." };
  return { sentence: "The last command fails with:", lines: [`Error: ${summary.split("\n")[0]}`] };
}

function versionsSentence({ provider, core, steps }: Reproduction): string {
  const versions = unique(steps.map(({ build }) => (build.version ? code(build.version) : "a build of your own")));
  return `This needs ${code(describeCore(core))} or a similar release, and ${code(provider)}: ${versions.join(", then ")}.`;
}

function buildSentence({ steps, provider, binary }: Reproduction): string | false {
  if (steps.every(({ build }) => build.version !== null)) return false;
  const file = code(`${OVERRIDE.directory}/terraform-provider-${providerType(provider)}`);
  const source = binary ? "It is a link to the build that showed this." : "Put your build there first.";
  return `${code(OVERRIDE.file)} makes the CLI run ${file}. ${source}`;
}

function secretsSentences(variables: readonly Variable[]): string[] {
  if (variables.length === 0) return [];
  const settings = variables.filter(({ isSetting }) => isSetting).map(({ name }) => code(`TF_VAR_${name}`));
  return [
    "The secrets are in `variables.tf`, with made-up values as their defaults.",
    ...(settings.length > 0 ? [`Give the provider its real ones in ${settings.join(", ")}.`] : []),
  ];
}

function outcomeSections({ findings, address }: Reproduction): (string | undefined)[] {
  if (!findings) return ["## Expected", "The commands make the recorded calls again. tfwire found no fault in those."];
  const { sentence, lines } = expectation(findings[0], address);
  return [
    "## Expected",
    sentence,
    lines && codeBlock(lines.map(visible).join("\n")),
    "## What tfwire found",
    codeBlock(findingLinesWithoutCalls(findings, TEXT_WIDTH).map(plainText).join("\n")),
  ];
}

/** `texts` has the whole `main.tf` of each step. */
export function readme(
  reproduction: Reproduction,
  texts: readonly string[],
  variables: readonly Variable[],
  goTestFile?: string,
): string {
  const { findings, address, caveats } = reproduction;
  const cleanUp = cleanUpCommand(reproduction);
  const notes = [
    "tfwire wrote these files from the provider's calls, and has not run them.",
    versionsSentence(reproduction),
    buildSentence(reproduction),
    ...secretsSentences(variables),
    texts.some((text) => /^provider /m.test(text)) &&
      "The `provider` block has the settings of the original run. Edit those that do not fit here, such as an endpoint.",
    ...caveats,
    adoptsObject(reproduction) &&
      "An apply imports an existing object, and may change or replace it. Give it the id of one that you can spare.",
    cleanUp &&
      `The commands create real objects, under the names in the files. Afterwards, remove them with ${code(cleanUp)}.`,
  ].filter(Boolean);
  const paragraphs = [
    findings ? `# ${findings[0].rule} in ${code(address)}` : `# ${code(address)}`,
    "## Before you start",
    notes.map((note) => `- ${note}`).join("\n"),
    "## Commands",
    codeBlock(commandLines(reproduction, texts).join("\n"), "sh"),
    ...outcomeSections(reproduction),
    goTestFile && "## Go test",
    goTestFile &&
      `${code(goTestFile)} has the same steps. Copy it beside the provider's acceptance tests, and run it with \`TF_ACC=1\`.`,
  ];
  return `${paragraphs.filter(Boolean).join("\n\n")}\n`;
}
