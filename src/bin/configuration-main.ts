/** Parses a session's configuration for a recorder, which sends it the workspace and waits for the result. */
import { serveTask } from "../system/child-task.js";
import { packageFile } from "../system/package-file.js";
import { NativeSyntax } from "../terraform/blocks/native-syntax.js";
import { readConfiguration } from "../terraform/blocks/read.js";
import type { Workspace } from "../terraform/workspace.js";

serveTask(async (workspace: Workspace) => {
  const native = await NativeSyntax.load(packageFile("dist/bin/grammar/tree-sitter-hcl.wasm"));
  return readConfiguration(workspace, native);
});
