import { existsSync } from "node:fs";
import type { Environment } from "./files.js";
import { entryPoint } from "./package-file.js";

/** The environment for tools such as `cat` and `mkfifo`. The system's own come before any on the user's PATH. */
export const SYSTEM_TOOLS_ENV: Environment = { PATH: `/usr/bin:/bin:${process.env.PATH}` };

/** Any text as one shell word. */
export function shellQuote(text: string): string {
  const isSafe = /^[\w@%+=:,./-]+$/.test(text);
  return isSafe ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

/**
 * The first line of tfwire's scripts, which are POSIX sh. Bash is preferred because dash drops variables with names
 * like `TF_VAR_my-var`. The `-p` keeps bash from running the file that `BASH_ENV` names.
 */
export function shebang(): string {
  return existsSync("/bin/bash") ? "#!/bin/bash -p" : "#!/bin/sh";
}

/**
 * A shell command that replaces the shell with one of the programs of src/bin. It clears two variables that those do
 * not need: `NODE_EXTRA_CA_CERTS` doubles Node's start time, and `NODE_OPTIONS` is meant for the user's programs.
 */
export function helperCommand(name: string): string {
  return `NODE_EXTRA_CA_CERTS= NODE_OPTIONS= exec ${shellQuote(process.execPath)} ${shellQuote(entryPoint(name))}`;
}
