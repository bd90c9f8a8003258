/** Writes a reproduction into a directory. */
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { reasonOf, TfwireError } from "../errors.js";
import { unmaskObject } from "../replay/start-state.js";
import { isFile, listDirectory } from "../system/files.js";
import { hclString } from "../terraform/hcl.js";
import { providerType } from "../terraform/provider-address.js";
import { stateFileText } from "../terraform/state-contents.js";
import { OVERRIDE, stepFile } from "./commands.js";
import { Configurations } from "./configurations.js";
import { type GoTestOptions, goTest } from "./go-test.js";
import { braces } from "./hcl-layout.js";
import { readme } from "./readme.js";
import { checkedName, type Reproduction } from "./reproduction.js";

export interface WriteOptions {
  readonly goTest?: GoTestOptions;
  /** Its number among the reproductions of one run, so that their Go tests can share a package. */
  readonly number?: number;
  /** Whether its secrets are in clear. The files are then for their owner alone. */
  readonly isRevealed?: boolean;
}

function needsOverride({ steps }: Reproduction): boolean {
  return steps.some(({ build }) => build.version === null);
}

function overrideConfiguration({ provider }: Reproduction): string {
  const overrides = `dev_overrides ${braces([[hclString(provider), hclString(OVERRIDE.directory)]])}`;
  return `provider_installation ${braces([], [overrides, "direct {}"])}\n`;
}

function stateText({ state, steps, standIns }: Reproduction): string {
  const schemas = steps.map(({ build }) => build.schemas);
  return stateFileText({ objects: state.map((stored) => unmaskObject(stored, schemas, standIns)), outputs: [] });
}

/** The text of each file, by its path in the directory. */
export function filesOf(reproduction: Reproduction, options: WriteOptions = {}): Map<string, string> {
  const { steps, state } = reproduction;
  const configurations = new Configurations(reproduction);
  const { blocks, variables } = configurations;
  const texts = steps.map((step, index) => `${configurations.requirements(step)}\n\n${blocks[index]}\n`);

  const suffix = options.number === undefined ? "" : `_${options.number}`;
  const goTestFile = `repro${suffix}_test.go`;
  const files = new Map([
    ["README.md", readme(reproduction, texts, variables.all, options.goTest && goTestFile)],
    ["main.tf", texts[0] ?? ""],
  ]);
  if (new Set(texts).size > 1) {
    for (const [index, text] of texts.entries()) files.set(stepFile(texts, index), text);
  }
  if (variables.all.length > 0) files.set("variables.tf", `${variables.declarations().join("\n\n")}\n`);
  if (state.length > 0) files.set("terraform.tfstate", stateText(reproduction));
  if (needsOverride(reproduction)) files.set(OVERRIDE.file, overrideConfiguration(reproduction));
  if (options.goTest) files.set(goTestFile, goTest(reproduction, options.goTest, suffix));
  return files;
}

/** Throws unless the directory is new or empty. One that has been run holds a state, which must not be lost or mixed up. */
export function requireEmptyDirectory(directory: string): void {
  if (isFile(directory)) throw new TfwireError(`${directory} is a file`, "Name a directory with -o.");
  if (listDirectory(directory).length === 0) return;
  throw new TfwireError(`${directory} is not empty`, "Remove it, or name another directory with -o.");
}

function writing(directory: string, write: () => void): void {
  try {
    write();
  } catch (cause) {
    throw new TfwireError(`cannot write to ${directory}: ${reasonOf(cause)}`, undefined, { cause });
  }
}

/** For a command that would otherwise learn only after minutes that it cannot write there. */
export function makeEmptyDirectory(directory: string): void {
  requireEmptyDirectory(directory);
  writing(directory, () => mkdirSync(directory, { recursive: true }));
}

export function writeReproduction(reproduction: Reproduction, directory: string, options?: WriteOptions): void {
  const { provider, binary } = reproduction;
  const files = filesOf(reproduction, options);
  const link = join(directory, OVERRIDE.directory, `terraform-provider-${checkedName(providerType(provider))}`);
  writing(directory, () => {
    for (const [name, text] of files) {
      mkdirSync(dirname(join(directory, name)), { recursive: true });
      writeFileSync(join(directory, name), text, { mode: options?.isRevealed ? 0o600 : 0o666 });
    }
    if (!needsOverride(reproduction)) return;
    mkdirSync(dirname(link));
    if (binary) symlinkSync(binary, link);
  });
}
