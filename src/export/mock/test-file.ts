/** Puts mock blocks into `mock_provider` blocks, and those into a test file, beside what the user has written there. */
import { hclString } from "../../terraform/hcl.js";
import type { LocalProvider } from "../../terraform/requirements.js";
import type { MockBlock } from "./blocks.js";

const BEGIN = "# BEGIN tfwire mocks";
const END = "# END tfwire mocks";
const BEGIN_LINE = `${BEGIN}: values that real providers computed. The next export replaces this part.\n`;

/** It only plans, because an apply would run provisioners, and any provider that a child module configures itself. */
const FIRST_RUN = 'run "recorded" {\n  command = plan\n}\n';

function indented(text: string): string {
  const lines = text.split("\n");
  return lines.map((line) => (line === "" ? line : `  ${line}`)).join("\n");
}

/** The recording does not say which configuration of a provider served a resource, so each gets all of the blocks. */
function mockProviders({ name, addresses, aliases }: LocalProvider, blocks: readonly MockBlock[]): string[] {
  const texts = blocks.filter(({ provider }) => addresses.includes(provider)).map(({ text }) => text);
  const bodies = [texts, ...aliases.map((alias) => [`alias = ${hclString(alias)}\n`, ...texts])];
  return bodies.map((body) => `mock_provider ${hclString(name)} {\n${indented(body.join("\n"))}}\n`);
}

/** The text of a test file. `existing` is what the file holds now, of which only an earlier export is replaced. */
export function testFile(providers: readonly LocalProvider[], blocks: readonly MockBlock[], existing: string): string {
  const mocks = providers.flatMap((provider) => mockProviders(provider, blocks));
  const exported = `${BEGIN_LINE}${mocks.join("\n")}${END}\n`;
  const lines = existing.split(/(?<=\n)/);
  const end = lines.findIndex((line) => line.startsWith(END));
  const begin = lines.slice(0, Math.max(end, 0)).findLastIndex((line) => line.startsWith(BEGIN));
  if (begin < 0) return `${exported}\n${existing.trim() === "" ? FIRST_RUN : existing}`;
  return [...lines.slice(0, begin), exported, ...lines.slice(end + 1)].join("");
}
