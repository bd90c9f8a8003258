/** Has a child process read a command's configuration, since the parser would hold up traffic. */
import type { Configuration } from "../model/configuration.js";
import { runInChild } from "../system/child-task.js";
import type { Sensitivity } from "./sensitivity/read.js";
import type { VariableArguments } from "./variable-arguments.js";
import type { Workspace } from "./workspace.js";

export interface ConfigurationRequest {
  readonly workspace: Workspace;
  readonly variables: VariableArguments;
}

export interface ReadConfiguration extends Omit<Sensitivity, "marks"> {
  readonly configuration: Configuration;
}

/** The end of a session waits for the parser, which needs well under a second for most configurations. */
const TIMEOUT_MS = 10_000;
/** V8 would otherwise optimise the parser's WebAssembly on other threads, which costs more time than it saves. */
const NODE_OPTIONS = ["--liftoff-only"];

/** Undefined if the configuration cannot be read. */
export function readConfigurationInChild(request: ConfigurationRequest): Promise<ReadConfiguration | undefined> {
  return runInChild("configuration-main.js", request, { execArgv: NODE_OPTIONS, timeoutMs: TIMEOUT_MS });
}
