/** A configuration in a scratch directory, with the real parser. */
import { createRequire } from "node:module";
import { ParsedModules } from "../../../src/terraform/blocks/modules.js";
import { NativeSyntax } from "../../../src/terraform/blocks/native-syntax.js";
import { readConfiguration } from "../../../src/terraform/blocks/read.js";
import { readSensitivity } from "../../../src/terraform/sensitivity/read.js";
import { variableArguments } from "../../../src/terraform/variable-arguments.js";
import { workspaceOf } from "../../../src/terraform/workspace.js";
import { scratch } from "../../support/scratch.js";

export const native = await NativeSyntax.load(
  createRequire(import.meta.url).resolve("@tree-sitter-grammars/tree-sitter-hcl/tree-sitter-hcl.wasm"),
);

/** The file in which `init` lists modules, given as their keys and directories. */
export const manifest = (modules: Record<string, string>) => ({
  ".terraform/modules/modules.json": JSON.stringify({
    Modules: Object.entries(modules).map(([Key, Dir]) => ({ Key, Dir })),
  }),
});

export function parsed(files: Record<string, string | Uint8Array>, command = "terraform plan", env = {}) {
  const workspace = workspaceOf(command.split(" "), scratch(files).root, env);
  return { workspace, modules: new ParsedModules(workspace, native) };
}

/** All that a recorder learns from a configuration. */
export function readAll(files: Record<string, string | Uint8Array>, command = "terraform plan", env = {}) {
  const { workspace, modules } = parsed(files, command, env);
  const { marks, ...secrets } = readSensitivity(workspace, variableArguments(command.split(" "), env), modules);
  return { configuration: { ...readConfiguration(workspace, modules), marks }, ...secrets };
}
