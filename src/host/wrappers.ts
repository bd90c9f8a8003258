/**
 * The `terraform` and `tofu` scripts that a supervised command finds first on its PATH. Each starts wrapper.ts, which
 * talks to wrapper-server.ts in lines of JSON: it sends a `CoreInvocation`, gets a `WrapperReply`, and sends reports.
 */
import { mkdirSync, writeFileSync } from "node:fs";
import { basename, delimiter, dirname, join } from "node:path";
import type { Exit } from "../model/records.js";
import { type Environment, findProgram } from "../system/files.js";
import { helperCommand, SHEBANG, shellQuote, shellSource } from "../system/shell.js";

/** A core command that is about to run. */
export interface CoreInvocation {
  readonly command: readonly string[];
  /** The path of the real binary. */
  readonly core: string;
  readonly cwd: string;
  readonly env: Environment;
  /** The process that ran the command. Absent if that is tfwire. */
  readonly callerPid?: number;
}

/** A supervisor's answer to a `CoreInvocation`. */
export interface OpenSession {
  /** The whole environment for core. */
  readonly env: Environment;
  /** Core's arguments, if they are not those that it was given. */
  readonly args?: readonly string[];
  /** Called once core has exited. */
  readonly end: (exit: Exit) => Promise<void>;
}

export interface WrapperReply extends Pick<OpenSession, "args"> {
  /** Null if core must not run. */
  readonly env: Environment | null;
}

export type WrapperReport = { readonly pid: number } | { readonly exit: Exit };

/** Variables that tell other tools where core is. Such a tool would not look on PATH, so they are redirected too. */
const CORE_PATH_VARIABLES = ["TF_ACC_TERRAFORM_PATH", "TG_TF_PATH", "TERRAGRUNT_TFPATH"];

/** `helperCommand` clears these variables, so a wrapper keeps the user's values under other names for core. */
export const SAVED_VARIABLES: Readonly<Record<string, string>> = {
  NODE_EXTRA_CA_CERTS: "TFWIRE_SAVED_CA_CERTS",
  NODE_OPTIONS: "TFWIRE_SAVED_NODE_OPTIONS",
};

export function wrapperSocket(directory: string): string {
  return join(directory, "wrappers.sock");
}

/** The lines of a wrapper that run core directly if Node could not start. inherit.sh has found that out. */
function directRun(wrapperDirectory: string, core: string): string[] {
  return [
    'if [ -n "$tfwire_too_few_files" ]; then',
    '  echo "tfwire: this command is not recorded: $tfwire_too_few_files" >&2',
    `  exec "$(PATH=\${PATH##*${shellQuote(wrapperDirectory)}:} command -v ${shellQuote(core)})" "$@"`,
    "fi",
  ];
}

/** Writes a wrapper for `core`, a name or a path, into a subdirectory of `directory`. Returns the wrapper's path. */
function writeWrapper(directory: string, subdirectory: string, core: string): string {
  const wrapperDirectory = join(directory, subdirectory);
  const saves = Object.entries(SAVED_VARIABLES).map(
    ([variable, saved]) => `[ -z "\${${variable}+set}" ] || export ${saved}="$${variable}"`,
  );
  const start = `${helperCommand("wrapper-main.js")} ${shellQuote(wrapperSocket(directory))} ${shellQuote(core)} "$@"`;
  const lines = [SHEBANG, shellSource("host/inherit.sh"), ...directRun(wrapperDirectory, core), ...saves, start, ""];
  const path = join(wrapperDirectory, basename(core));
  mkdirSync(wrapperDirectory, { recursive: true });
  writeFileSync(path, lines.join("\n"), { mode: 0o700 });
  return path;
}

/** Writes the wrappers, and returns the variables that make a command use them. */
export function installWrappers(directory: string, env: Environment): Environment {
  // A wrapper gets the name and not the path, because a script may put another version on PATH. Each has its own
  // directory, so that `withWrapperBehind` can move it.
  const [tofu, terraform] = ["tofu", "terraform"].map(
    (name) => findProgram(name, env) && writeWrapper(directory, name, name),
  );
  const wrapperDirectories = [tofu, terraform].map((wrapper) => wrapper && dirname(wrapper));
  const changes: Record<string, string> = { PATH: [...wrapperDirectories, env.PATH].filter(Boolean).join(delimiter) };
  // terraform-plugin-testing downloads Terraform if it is not on PATH or a version is asked for. A path would stop that.
  if (terraform && !env.TF_ACC_TERRAFORM_VERSION) changes.TF_ACC_TERRAFORM_PATH = terraform;
  for (const variable of CORE_PATH_VARIABLES) {
    const given = env[variable];
    const core = given ? findProgram(given, env) : undefined;
    if (core) changes[variable] = writeWrapper(directory, variable, core);
  }
  return changes;
}
