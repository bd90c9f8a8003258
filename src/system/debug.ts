/** The debug log, for failures that cost the user nothing and so are not reported. `TFWIRE_DEBUG` turns it on. */
import { appendFileSync } from "node:fs";
import { createRequire } from "node:module";
import { isAbsolute } from "node:path";
import { format } from "node:util";
import type createDebug from "debug";
import { reasonOf } from "../errors.js";

/** The log must never end a recorded command, so an entry that cannot be written goes to stderr. */
function appendEntry(path: string, entry: string): void {
  try {
    appendFileSync(path, `${entry}\n`, { mode: 0o600 });
  } catch (error) {
    console.error(`${entry}\ntfwire: TFWIRE_DEBUG: ${reasonOf(error)}`);
  }
}

/** The library is loaded only when the log is on, so that it adds nothing to the start of a recorded command. */
function openLog(setting: string): createDebug.Debugger {
  const create: typeof createDebug = createRequire(import.meta.url)("debug");
  const log = create(`tfwire[${process.pid}]`);
  log.enabled = true;
  // The recorder of a standing shim has no stderr, and the UI draws over it, so a file can be named instead.
  if (isAbsolute(setting)) log.log = (...parts) => appendEntry(setting, format(...parts));
  return log;
}

const log = process.env.TFWIRE_DEBUG ? openLog(process.env.TFWIRE_DEBUG) : undefined;

/** Writes one entry. Of an error it writes the stack alone, since its other members can hold values from the wire. */
export function debug(message: string, error?: unknown): void {
  if (error === undefined) log?.("%s", message);
  else log?.("%s: %s", message, error instanceof Error ? error.stack : String(error));
}

/** The result of `action`, or undefined if it fails in any way. `task` completes "could not …" in the debug log. */
export function tryOrLog<T>(task: string, action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    debug(`could not ${task}`, error);
    return undefined;
  }
}

/** A listener for `error` events and rejections that only need to be logged. `task` is as for `tryOrLog`. */
export function logFailure(task: string): (error: unknown) => undefined {
  return (error) => void debug(`could not ${task}`, error);
}
