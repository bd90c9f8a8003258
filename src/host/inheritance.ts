/**
 * What this process inherited from its parent, and Node changed as it started. inherit.sh notes it beforehand, so that
 * the user's command can inherit it in turn. Node passes on the umask and the other limits by itself.
 */
import type { IOType } from "node:child_process";
import type { Environment } from "../system/files.js";
import { SHELL } from "../system/shell.js";

export interface Inheritance {
  /** Names without `SIG`, as a shell takes them. */
  readonly ignoredSignals: readonly string[];
  /** The open descriptors other than stdin, stdout and stderr. */
  readonly descriptors: readonly number[];
  /** The soft limit on open files, if it was below the hard one. */
  readonly softFileLimit: string | undefined;
}

const STANDARD_STREAMS = 3;

/** Removes a variable of inherit.sh from `env`, and returns its words. It is absent if Node was started directly. */
function takeWords(env: NodeJS.ProcessEnv, name: string): string[] {
  const words = env[name]?.match(/[\w+/=]+/g) ?? [];
  delete env[name];
  return words;
}

/** Reads the notes of inherit.sh, and puts `env` back as it was before the shell started. */
export function takeInheritance(env: NodeJS.ProcessEnv): Inheritance {
  const changed = Buffer.from(takeWords(env, "TFWIRE_CHANGED_VARIABLES").join(""), "base64").toString();
  for (const assignment of changed.split("\0")) {
    const equals = assignment.indexOf("=");
    if (equals > 0) env[assignment.slice(0, equals)] = assignment.slice(equals + 1);
  }
  const [softLimit, hardLimit] = takeWords(env, "TFWIRE_FILE_LIMITS");
  const descriptors = takeWords(env, "TFWIRE_DESCRIPTORS").map(Number);
  return {
    ignoredSignals: takeWords(env, "TFWIRE_IGNORED_SIGNALS"),
    descriptors: descriptors.filter((descriptor) => descriptor >= STANDARD_STREAMS),
    softFileLimit: softLimit === hardLimit ? undefined : softLimit,
  };
}

let ownInheritance: Inheritance | undefined;

/** That of this process. An entry point calls this first, since it also restores the environment. */
export function inheritance(): Inheritance {
  ownInheritance ??= takeInheritance(process.env);
  return ownInheritance;
}

/** The `stdio` option that gives a child the inherited descriptors under their own numbers. */
export function stdioWith({ descriptors }: Inheritance, standard: IOType): (IOType | number)[] {
  const length = Math.max(STANDARD_STREAMS - 1, ...descriptors) + 1;
  return Array.from({ length }, (_, descriptor) => {
    if (descriptor < STANDARD_STREAMS) return standard;
    return descriptors.includes(descriptor) ? descriptor : "ignore";
  });
}

/** bash would replace these variables with its own options. */
const SHELL_OPTION_VARIABLES = ["SHELLOPTS", "BASHOPTS"];

/**
 * Node cannot give a child ignored signals or a limit. If there are any, a shell sets them and becomes the command.
 * `env` is the command's environment.
 */
export function commandWith(inherited: Inheritance, command: readonly string[], env: Environment): string[] {
  const { ignoredSignals, softFileLimit } = inherited;
  const steps: string[] = [];
  if (ignoredSignals.length > 0) steps.push(`trap '' ${ignoredSignals.join(" ")}`);
  if (softFileLimit !== undefined) steps.push(`ulimit -Sn ${softFileLimit}`);
  if (steps.length === 0) return [...command];

  const options = SHELL_OPTION_VARIABLES.filter((name) => env[name] !== undefined).map(
    (name) => `${name}=${env[name]}`,
  );
  const restoreOptions = options.length > 0 ? ["/usr/bin/env", ...options] : [];
  return [...SHELL, "-c", `${steps.join("; ")}; exec "$@"`, "tfwire", ...restoreOptions, ...command];
}
