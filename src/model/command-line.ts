/** The parts of a `terraform` or `tofu` command line. */
export interface CoreCommand {
  /** The argument of `-chdir`. */
  readonly chdir: string | undefined;
  /** Such as `apply`, or the empty string. */
  readonly subcommand: string;
  /** By name, without hyphens. An option that has no value has the empty string. */
  readonly options: ReadonlyMap<string, string>;
  /** The arguments after the subcommand that are not options. */
  readonly operands: readonly string[];
}

/** Options that may have their value in the next argument. */
const OPTIONS_WITH_VALUE = new Set([
  "var",
  "var-file",
  "out",
  "state",
  "state-out",
  "backup",
  "target",
  "exclude",
  "replace",
  "parallelism",
  "lock-timeout",
  "backend-config",
  "generate-config-out",
  "filter",
  "test-directory",
  "invoke",
]);

const OPTION = /^--?([\w-]+)(?:=(.*))?$/s;

/** Parses a command whose first word is the program. */
export function parseCoreCommand(command: readonly string[]): CoreCommand {
  const options = new Map<string, string>();
  const words: string[] = [];
  for (let index = 1; index < command.length; index++) {
    const argument = command[index] ?? "";
    const [, name, value] = OPTION.exec(argument) ?? [];
    if (name === undefined) {
      words.push(argument);
    } else if (value === undefined && OPTIONS_WITH_VALUE.has(name)) {
      index++;
      options.set(name, command[index] ?? "");
    } else {
      options.set(name, value ?? "");
    }
  }
  return { chdir: options.get("chdir"), subcommand: words[0] ?? "", options, operands: words.slice(1) };
}

/** Turns `name=value` into `name=…`. */
function hideValue(assignment: string): string {
  return assignment.replace(/=.*/s, "=…");
}

/** A command line without the values of `-var` and `-backend-config`, which are often secret. */
export function withoutVariables(command: readonly string[]): string[] {
  return command.map((argument, index) => {
    const followsOption = /^--?(?:var|backend-config)$/.test(command[index - 1] ?? "");
    if (followsOption) return hideValue(argument);
    const option = /^--?(?:var|backend-config)=/.exec(argument)?.[0];
    return option === undefined ? argument : option + hideValue(argument.slice(option.length));
  });
}
