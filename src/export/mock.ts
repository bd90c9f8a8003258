/** The `mock` format, which gives `mock_provider` the values that the real provider computed. See docs/mocks.md. */
import { dirname } from "node:path";
import { TfwireError } from "../errors.js";
import type { Extract } from "../fixture/extract.js";
import type { CoreName } from "../model/records.js";
import { isFile, readText } from "../system/files.js";
import { hclString } from "../terraform/hcl.js";
import type { Flavour } from "../terraform/provider-address.js";
import { type MockBlock, mockBlocks } from "./mock/blocks.js";
import { providersToMock } from "./mock/providers.js";
import { mockSources } from "./mock/sources.js";
import { testFile } from "./mock/test-file.js";

export interface MockOptions {
  /** The file that will be written, or `-`. */
  readonly output: string;
  /** The CLI that will run the tests, if the user has named one. */
  readonly core?: CoreName;
}

export interface MockFile {
  readonly text: string;
  /** For the user: how to use the file, and what it lacks. */
  readonly notes: readonly string[];
}

const HEADER = "# Values that real providers computed, recorded by tfwire.\n";
const PROGRAMS: Readonly<Record<CoreName, Flavour>> = { terraform: "terraform", opentofu: "tofu" };

/** The endings of the files that only one of the CLIs reads. */
const EXCLUSIVE_ENDINGS: readonly (readonly [string, CoreName])[] = [
  [".tfmock.hcl", "terraform"],
  [".tofutest.hcl", "opentofu"],
];

function isTestFile(path: string): boolean {
  return path.endsWith(".tftest.hcl") || path.endsWith(".tofutest.hcl");
}

/** Both CLIs read a `.tftest.hcl` file, so by default that is for the one that was recorded. */
function chooseCore({ sessions }: Extract, { output, core }: MockOptions): CoreName {
  const [ending, reader] = EXCLUSIVE_ENDINGS.find(([each]) => output.endsWith(each)) ?? [];
  if (core && reader && core !== reader) {
    throw new TfwireError(
      `\`${PROGRAMS[core]} test\` does not read a ${ending} file`,
      "Name a file that ends in .tftest.hcl with -o.",
    );
  }
  const recorded = isTestFile(output) ? sessions.at(-1)?.coreName : undefined;
  return core ?? reader ?? recorded ?? "terraform";
}

function asMockDataFile(blocks: readonly MockBlock[], output: string): MockFile {
  const isNamed = output.endsWith(".tfmock.hcl");
  const directory = isNamed ? dirname(output) : "DIRECTORY";
  const steps = isNamed ? "put" : "save it as DIRECTORY/recorded.tfmock.hcl, and put";
  const block = `mock_provider "NAME" { source = ${hclString(directory)} }`;
  return {
    text: [HEADER, ...blocks.map(({ text }) => text)].join("\n"),
    notes: [
      `for \`terraform test\`, ${steps} this in a test file for each provider: ${block}`,
      "for `tofu test`, export to a test file instead, as with -o tests/main.tofutest.hcl",
    ],
  };
}

function asTestFile(extract: Extract, blocks: readonly MockBlock[], output: string, core: CoreName): MockFile {
  const { providers, warnings } = providersToMock(extract, PROGRAMS[core]);
  const existing = isTestFile(output) && isFile(output) ? readText(output) : "";
  const usage = `add your run blocks below the mocks, and run \`${PROGRAMS[core]} test\``;
  return {
    text: testFile(providers, blocks, existing),
    notes: [usage, ...warnings.map((warning) => `warning: ${warning}`)],
  };
}

/** A `.tfmock.hcl` file for Terraform, or a test file with `mock_provider` blocks, which is all that OpenTofu reads. */
export function mockFile(extract: Extract, options: MockOptions): MockFile {
  const { output } = options;
  const core = chooseCore(extract, options);
  const sources = mockSources(extract);
  const blocks = mockBlocks(sources, core);
  const isInline = core === "opentofu" || isTestFile(output);
  const file = isInline ? asTestFile(extract, blocks, output, core) : asMockDataFile(blocks, output);

  const notes = [...file.notes];
  if (blocks.some(({ isIncomplete }) => isIncomplete)) {
    notes.push(
      `\`${PROGRAMS[core]} test\` cannot be given some of the recorded values; comments in the file name them`,
    );
  }
  if (sources.some(({ isMasked }) => isMasked)) notes.push("where a value is masked, the file has a made-up stand-in");
  return { text: file.text, notes };
}
