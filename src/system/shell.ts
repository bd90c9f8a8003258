import { existsSync } from "node:fs";
import { packageFile } from "./package-file.js";

/** Any text as one shell word. */
export function shellQuote(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

/**
 * The first line of our scripts, which are POSIX sh. Bash is preferred because dash drops variables with
 * names like `TF_VAR_my-var`, and `-p` keeps it from running `BASH_ENV`.
 */
export function shebang(): string {
  return existsSync("/bin/bash") ? "#!/bin/bash -p" : "#!/bin/sh";
}

/** A command that turns the shell into one of our helpers. They need neither variable, and the first doubles Node's start time. */
export function helperCommand(script: string): string {
  return `NODE_EXTRA_CA_CERTS= NODE_OPTIONS= exec ${shellQuote(process.execPath)} ${shellQuote(packageFile(`dist/src/bin/${script}`))}`;
}
