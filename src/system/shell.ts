import { existsSync, readFileSync } from "node:fs";
import type { Environment } from "./files.js";
import { entryPoint, packageFile } from "./package-file.js";

/** The environment for tools such as `cat` and `mkfifo`. The system's own come before any on the user's PATH. */
export const SYSTEM_TOOLS_ENV: Environment = { PATH: `/usr/bin:/bin:${process.env.PATH}` };

/** Any text as one shell word. */
export function shellQuote(text: string): string {
  const isSafe = /^[\w@%+=:,./-]+$/.test(text);
  return isSafe ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

/** tfwire's scripts are POSIX sh, but bash is preferred because dash drops variables with names like `TF_VAR_my-var`. */
const HAS_BASH = existsSync("/bin/bash");

/** The first line of tfwire's scripts. The `-p` keeps bash from running the file that `BASH_ENV` names. */
export const SHEBANG: string = HAS_BASH ? "#!/bin/bash -p" : "#!/bin/sh";

/** The shell for a command that is given with `-c`. There bash would run `~/.bashrc` if its stdin is a socket. */
export const SHELL: readonly string[] = HAS_BASH ? ["/bin/bash", "--norc", "-p"] : ["/bin/sh"];

/** The text of one of the shell files in src, such as `shim/shim.sh`. */
export function shellSource(path: string): string {
  return readFileSync(packageFile(`dist/src/${path}`), "utf8");
}

/**
 * A shell command that replaces the shell with one of the programs of src/bin. It clears two variables that those do
 * not need: `NODE_EXTRA_CA_CERTS` doubles Node's start time, and `NODE_OPTIONS` is meant for the user's programs.
 */
export function helperCommand(name: string): string {
  return `NODE_EXTRA_CA_CERTS= NODE_OPTIONS= exec ${shellQuote(process.execPath)} ${shellQuote(entryPoint(name))}`;
}
