/** The variables and providers in the files of `terraform test`. */
import { join } from "node:path";
import { unique } from "../../collections.js";
import { isFile, listDirectory, readText } from "../../system/files.js";
import type { ParsedModules } from "../blocks/modules.js";
import { type Block, blocksOfType, type Expression } from "../blocks/syntax.js";
import type { Workspace } from "../workspace.js";
import { testDirectoryOf } from "./variables.js";

const TEST_FILE = /\.(tftest|tofutest)\.(hcl|json)$/;

/** All files count together, since a call does not say which of them it was made for. */
export class TestFiles {
  readonly providers: readonly Block[];
  /** Whether core makes up the values of some resources, which then never cross the wire. */
  readonly hasMocks: boolean;
  private readonly variableBlocks: readonly Block[];
  private readonly assignments: readonly Block[];

  /** There are none unless the command is `test`. */
  constructor(workspace: Workspace, modules: ParsedModules) {
    const isTest = workspace.command.subcommand === "test";
    const directories = isTest ? unique([workspace.directory, testDirectoryOf(workspace)]) : [];
    const blocks = directories
      .flatMap((directory) => listDirectory(directory).map((name) => join(directory, name)))
      .filter((path) => TEST_FILE.test(path) && isFile(path))
      .flatMap((path) => modules.parse(path, readText(path)).blocks);
    const blocksOfRuns = blocksOfType(blocks, "run").flatMap((run) => run.blocks);
    this.providers = blocksOfType(blocks, "provider");
    this.hasMocks = [...blocks, ...blocksOfRuns].some(({ type }) => /^(?:mock|override)_/.test(type));
    this.variableBlocks = blocksOfType(blocks, "variable");
    this.assignments = blocksOfType([...blocks, ...blocksOfRuns], "variables");
  }

  /** A test file can declare a variable of its own. */
  declarationsOf(name: string): Block[] {
    return this.variableBlocks.filter(({ labels }) => labels[0] === name);
  }

  valuesOf(name: string): Expression[] {
    return this.assignments.flatMap((block) => block.arguments.get(name)?.value ?? []);
  }
}
