/** The parsed files of each module of a command's configuration, from the directory or from a saved plan. */
import { join, resolve } from "node:path";
import { ensure } from "../../collections.js";
import { attempt, TfwireError } from "../../errors.js";
import { isFile, readBytes, readText } from "../../system/files.js";
import { configurationFiles, moduleDirectories } from "../configuration.js";
import { type PlanInputs, planInputs } from "../plan-file.js";
import type { Workspace } from "../workspace.js";
import { parseJsonFile } from "./json-syntax.js";
import type { NativeSyntax } from "./native-syntax.js";
import type { Block, ParsedFile } from "./syntax.js";

export interface FileBlock extends Block {
  readonly file: string;
}

/** The names under which the manifest of `init` lists a module. There are none for the root module. */
export type ModuleKey = readonly string[];

interface ModuleSource {
  readonly directory: string;
  readonly files: () => (readonly [path: string, text: string])[];
}

function readSavedPlan({ command: { subcommand, operands }, directory }: Workspace): PlanInputs | undefined {
  const path = resolve(directory, operands[0] ?? "");
  return subcommand === "apply" && isFile(path) ? attempt([TfwireError], () => planInputs(readBytes(path))) : undefined;
}

function sourcesOnDisk(workspace: Workspace): [string, ModuleSource][] {
  const directories: [string, string][] = [...moduleDirectories(workspace), ["", workspace.directory]];
  return directories.map(([key, directory]) => [
    key,
    { directory, files: () => configurationFiles(directory, workspace.flavour).map((path) => [path, readText(path)]) },
  ]);
}

function sourcesInPlan(workspace: Workspace, { modules }: PlanInputs): [string, ModuleSource][] {
  return [...modules].map(([key, saved]) => {
    const directory = resolve(workspace.directory, saved.directory);
    return [key, { directory, files: () => [...saved.files].map(([name, text]) => [join(directory, name), text]) }];
  });
}

export class ParsedModules {
  /** Whether every module and file that has been asked for could be read. */
  isComplete = true;
  /** False if the command names a saved plan that cannot be read or, for an old core, another directory. */
  readonly areThoseOfCore: boolean;
  /** The saved plan that the command applies. */
  readonly plan: PlanInputs | undefined;
  /** The root module, and those that the run blocks of `terraform test` use in its place. */
  readonly rootKeys: readonly ModuleKey[];
  private readonly sources: ReadonlyMap<string, ModuleSource>;
  private readonly blocksByDirectory = new Map<string, FileBlock[]>();

  constructor(
    workspace: Workspace,
    readonly native: NativeSyntax,
  ) {
    const { subcommand, operands } = workspace.command;
    this.plan = readSavedPlan(workspace);
    this.areThoseOfCore = this.plan !== undefined || subcommand === "import" || operands.length === 0;
    this.sources = new Map(this.plan ? sourcesInPlan(workspace, this.plan) : sourcesOnDisk(workspace));
    this.rootKeys = subcommand === "test" ? [[], ...this.testModuleKeys()] : [[]];
  }

  /** Those of override files are among them. A module that is not installed has none. */
  blocksOf(key: ModuleKey): readonly FileBlock[] {
    const source = key.includes("") ? undefined : this.sources.get(key.join("."));
    if (!source) {
      this.isComplete = false;
      return [];
    }
    return ensure(this.blocksByDirectory, source.directory, () =>
      source.files().flatMap(([path, text]) => this.blocksIn(path, text)),
    );
  }

  directoryOf(key: ModuleKey): string {
    return this.sources.get(key.join("."))?.directory ?? "";
  }

  /** Reads a configuration file or a test file, in the syntax that its name implies. */
  parse(path: string, text: string): ParsedFile {
    const parsed = path.endsWith(".json") ? parseJsonFile(text, this.native) : this.native.parseFile(text);
    if (parsed.hasErrors) this.isComplete = false;
    return parsed;
  }

  private blocksIn(file: string, text: string): FileBlock[] {
    // A `check` block can hold a data source, which has an address like any other.
    const blocks = this.parse(file, text).blocks.flatMap((block) => (block.type === "check" ? block.blocks : [block]));
    return blocks.map((block) => ({ ...block, file }));
  }

  /** The manifest lists the root module of a run block under `test.FILE.RUN`. */
  private testModuleKeys(): ModuleKey[] {
    const keys = [...this.sources.keys()].map((key) => key.split("."));
    return keys.filter((key) => key[0] === "test" && !this.sources.has(key.slice(0, -1).join(".")));
  }
}
