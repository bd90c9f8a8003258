/** What a core command line says. */
export interface CoreCommand {
  /** The argument of `-chdir`. */
  readonly chdir: string | undefined;
  /** Such as `apply`, or the empty string. */
  readonly subcommand: string;
  readonly options: ReadonlyMap<string, string>;
  readonly operands: readonly string[];
}

/** Options that may have their value in the next argument. */
const VALUED = new Set(
  "var var-file out state state-out backup target exclude replace parallelism lock-timeout backend-config generate-config-out filter test-directory invoke".split(
    " ",
  ),
);

/** `command` starts with the program. */
export function parseCoreCommand(command: readonly string[]): CoreCommand {
  const options = new Map<string, string>();
  const words: string[] = [];
  for (let index = 1; index < command.length; index++) {
    const argument = command[index] ?? "";
    const [, name, value] = /^--?([\w-]+)(?:=(.*))?$/s.exec(argument) ?? [];
    if (name) options.set(name, value ?? (VALUED.has(name) ? (command[++index] ?? "") : ""));
    else words.push(argument);
  }
  return { chdir: options.get("chdir"), subcommand: words[0] ?? "", options, operands: words.slice(1) };
}

/** A command line without the values of `-var` and `-backend-config`, which are often secret. */
export function withoutVariables(command: readonly string[]): string[] {
  const hide = (assignment: string): string => assignment.replace(/=.*/s, "=…");
  return command.map((argument, index) => {
    if (/^--?(var|backend-config)$/.test(command[index - 1] ?? "")) return hide(argument);
    return argument.replace(
      /^(--?(?:var|backend-config)=)(.*)$/s,
      (_, flag: string, assignment: string) => flag + hide(assignment),
    );
  });
}
