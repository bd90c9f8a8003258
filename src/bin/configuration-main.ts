/** Parses a command's configuration for a recorder or a replay, which sends a request and waits for the result. */
import { serveTask } from "../system/child-task.js";
import { packageFile } from "../system/package-file.js";
import { ParsedModules } from "../terraform/blocks/modules.js";
import { NativeSyntax } from "../terraform/blocks/native-syntax.js";
import { readConfiguration } from "../terraform/blocks/read.js";
import type { ConfigurationRequest, ReadConfiguration } from "../terraform/configuration-reader.js";
import { readSensitivity } from "../terraform/sensitivity/read.js";

serveTask(async ({ workspace, variables }: ConfigurationRequest): Promise<ReadConfiguration> => {
  const native = await NativeSyntax.load(packageFile("dist/bin/grammar/tree-sitter-hcl.wasm"));
  const modules = new ParsedModules(workspace, native);
  const configuration = readConfiguration(workspace, modules);
  const { marks, ...secrets } = readSensitivity(workspace, variables, modules);
  return { configuration: { ...configuration, marks }, ...secrets };
});
