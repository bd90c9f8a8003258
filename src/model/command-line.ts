/** Reads a `terraform` or `tofu` command line as core does. */
import { splitShellWords } from "./shell-words.js";

/** The parts of a `terraform` or `tofu` command line. */
export interface CoreCommand {
  /** The argument of `-chdir`, which counts only before the subcommand. */
  readonly chdir: string | undefined;
  /** Such as `apply`, or the empty string. For `state rm` it is `state`, and `rm` is the first operand. */
  readonly subcommand: string;
  /** By name, without hyphens. An option that has no value has the empty string, and a repeated one its last value. */
  readonly options: ReadonlyMap<string, string>;
  /** The arguments after the subcommand that are not options. */
  readonly operands: readonly string[];
}

type Option = readonly [name: string, value: string];

/** The options of either CLI that take a value, which may be in the next argument. */
const OPTIONS_WITH_VALUE = new Set([
  "backend-config",
  "backup",
  "backup-out",
  "cloud-run",
  "config",
  "deprecation",
  "destination-provider-lock-file",
  "exclude",
  "exclude-file",
  "filter",
  "format",
  "from-module",
  "fs-mirror",
  "generate-config-out",
  "id",
  "invoke",
  "json-into",
  "junit-xml",
  "lock-timeout",
  "lockfile",
  "module",
  "module-depth",
  "net-mirror",
  "oci-mirror",
  "out",
  "parallelism",
  "plan",
  "platform",
  "plugin-cache-dir",
  "plugin-dir",
  "policies",
  "provider",
  "replace",
  "run-parallelism",
  "scope",
  "source-provider-lock-file",
  "state",
  "state-out",
  "state-provider-lock-file",
  "target",
  "target-file",
  "test-directory",
  "type",
  "var",
  "var-file",
]);

/** The subcommands in which one of those names is that of a switch, and so takes no value. */
const SWITCHES_BY_SUBCOMMAND: ReadonlyMap<string, readonly string[]> = new Map([
  ["show", ["state", "config"]],
  ["console", ["plan"]],
]);

/** Core takes these out of the arguments, wherever they are, before it reads the other options. */
const DISPLAY_OPTIONS = new Set(["-no-color", "-compact-warnings"]);

/** Core looks for these among all arguments, even after an operand. Only `--` ends the search for help. */
const HELP_OPTIONS = new Set(["-h", "-help", "--help"]);
const VERSION_OPTIONS = new Set(["-v", "-version", "--version"]);

/** The subcommands that have no operands of their own, so that a word after them can only name a nested command. */
const COMMAND_GROUPS = new Set(["state", "workspace", "env", "metadata", "test"]);

/** Any other word after `providers` is a directory. */
const PROVIDERS_COMMANDS = new Set(["lock", "mirror", "schema"]);

const CHDIR_PREFIX = "-chdir=";
const END_OF_OPTIONS = "--";
const OPTION = /^--?([^-=][^=]*)(?:=(.*))?$/s;

/** A command line, cut at the words that name the command. */
interface Sections {
  /** The options between the program and the subcommand. */
  readonly before: readonly string[];
  /** Such as `apply`, or `state` and `rm`. It is empty if there is no subcommand. */
  readonly name: readonly string[];
  readonly after: readonly string[];
}

function isWord(argument: string): boolean {
  return argument !== "" && !argument.startsWith("-");
}

function sectionsOf(command: readonly string[]): Sections {
  const args = command.slice(1);
  const start = args.findIndex(isWord);
  if (start < 0) return { before: args, name: [], after: [] };

  const [first = "", second = ""] = args.slice(start);
  const isNested = first === "providers" ? PROVIDERS_COMMANDS.has(second) : COMMAND_GROUPS.has(first) && isWord(second);
  const end = start + (isNested ? 2 : 1);
  return { before: args.slice(0, start), name: args.slice(start, end), after: args.slice(end) };
}

function takesValue(name: string, subcommand: string): boolean {
  return OPTIONS_WITH_VALUE.has(name) && !SWITCHES_BY_SUBCOMMAND.get(subcommand)?.includes(name);
}

/** Reads arguments as Go's `flag` package does: the options end at the first operand, or at `--`. */
function readArguments(args: readonly string[], subcommand: string): { options: Option[]; operands: string[] } {
  const rest = args.filter((argument) => !DISPLAY_OPTIONS.has(argument));
  const options: Option[] = [];
  let index = 0;
  for (; index < rest.length; index++) {
    const [, name, value] = OPTION.exec(rest[index] ?? "") ?? [];
    if (name === undefined) break;
    if (value === undefined && takesValue(name, subcommand)) {
      index++;
      options.push([name, rest[index] ?? ""]);
    } else {
      options.push([name, value ?? ""]);
    }
  }
  if (rest[index] === END_OF_OPTIONS) index++;
  return { options, operands: rest.slice(index) };
}

/** The options that count in any position. */
function optionsFoundAnywhere(args: readonly string[]): Option[] {
  const end = args.includes(END_OF_OPTIONS) ? args.indexOf(END_OF_OPTIONS) : args.length;
  const found = args.filter(
    (argument, index) =>
      DISPLAY_OPTIONS.has(argument) || VERSION_OPTIONS.has(argument) || (HELP_OPTIONS.has(argument) && index < end),
  );
  return found.map((argument) => [argument.replace(/^--?/, ""), ""]);
}

/** Parses a command whose first word is the program. */
export function parseCoreCommand(command: readonly string[]): CoreCommand {
  const { before, name, after } = sectionsOf(command);
  const [subcommand = "", ...nested] = name;
  const globalOptions = readArguments(before, "").options;
  const { options, operands } = readArguments(after, subcommand);
  return {
    chdir: before.findLast((argument) => argument.startsWith(CHDIR_PREFIX))?.slice(CHDIR_PREFIX.length),
    subcommand,
    options: new Map([...globalOptions, ...options, ...optionsFoundAnywhere(command.slice(1))]),
    operands: [...nested, ...operands],
  };
}

/** The options after the subcommand, in their order and with every repeat. */
export function allOptions(command: readonly string[]): Option[] {
  const { name, after } = sectionsOf(command);
  return readArguments(after, name[0] ?? "").options;
}

/** Every value of an option that may be repeated, such as `replace`. */
export function optionValues(command: readonly string[], option: string): string[] {
  return allOptions(command).flatMap(([name, value]) => (name === option ? [value] : []));
}

/**
 * A command line with the arguments that core's `mergeEnvArgs` adds after the command's name. First come those of the
 * command's own variable, such as `TF_CLI_ARGS_state_replace_provider`, and then those of `TF_CLI_ARGS`. The last value
 * of an option wins, so `TF_CLI_ARGS` overrides the command's variable, and the command line overrides both.
 */
export function withEnvironmentArguments(
  command: readonly string[],
  env: Readonly<Record<string, string | undefined>>,
): string[] {
  const { before, name, after } = sectionsOf(command);
  const suffix = name.join("_").replaceAll("-", "_");
  const added = [env[`TF_CLI_ARGS_${suffix}`], env.TF_CLI_ARGS].flatMap((text) => splitShellWords(text ?? ""));
  return [...command.slice(0, 1), ...before, ...name, ...added, ...after];
}

/** A command line with switches such as `-get=false`, in place of any of the same name or of the names `removed`. */
export function withOptionsAdded(
  command: readonly string[],
  added: readonly string[],
  removed: readonly string[] = [],
): string[] {
  const nameOf = (argument: string): string => OPTION.exec(argument)?.[1] ?? "";
  const replaced = new Set([...added.map(nameOf), ...removed]);
  const { before, name, after } = sectionsOf(command);
  const kept = after.filter((argument) => !replaced.has(nameOf(argument)));
  return [...command.slice(0, 1), ...before, ...name, ...added, ...kept];
}

/** Turns `name=value` into `name=…`. */
function hideValue(assignment: string): string {
  return assignment.replace(/=.*/s, "=…");
}

/** Where a value starts inside one word: in `TF_VAR_name=` as for `env`, or in a script as for `sh -c`. */
const VALUE_IN_WORD = /(?:^|\s)(?:--?(?:var|backend-config)(?:=|\s+)|TF_VAR_)[^=\s]*=/;

/** A command line without the values of `-var`, `TF_VAR_*` and `-backend-config`, which are often secret. */
export function withoutVariables(command: readonly string[]): string[] {
  return command.map((argument, index) => {
    const followsOption = /^--?(?:var|backend-config)$/.test(command[index - 1] ?? "");
    if (followsOption) return hideValue(argument);
    // Where a value ends in a script is for the shell to say, so all the rest is left out.
    const start = VALUE_IN_WORD.exec(argument);
    return start ? `${argument.slice(0, start.index + start[0].length)}…` : argument;
  });
}
