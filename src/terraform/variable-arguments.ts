/** The variables that a core command gets from its command line and its environment. */
import { optionValues, withEnvironmentArguments } from "../model/command-line.js";
import type { Environment } from "../system/files.js";

export interface VariableArguments {
  /** From `TF_VAR_NAME` and `-var`, as they were given. */
  readonly values: readonly (readonly [name: string, text: string])[];
  /** From `-var-file`. */
  readonly files: readonly string[];
}

const ENVIRONMENT_PREFIX = "TF_VAR_";

export function variableArguments(commandLine: readonly string[], env: Environment): VariableArguments {
  const command = withEnvironmentArguments(commandLine, env);
  const fromEnvironment = Object.entries(env)
    .filter(([name]) => name.startsWith(ENVIRONMENT_PREFIX))
    .map(([name, text = ""]) => [name.slice(ENVIRONMENT_PREFIX.length), text] as const);
  const fromOptions = optionValues(command, "var").map((assignment) => {
    const [name = "", ...rest] = assignment.split("=");
    return [name, rest.join("=")] as const;
  });
  return { values: [...fromEnvironment, ...fromOptions], files: optionValues(command, "var-file") };
}
