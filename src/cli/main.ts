#!/usr/bin/env node
import { CommanderError } from "commander";
import { EXIT, reportFailure } from "./output.js";
import { createProgram } from "./program.js";

// A reader that leaves early, such as `head`, is no error. `print` notices, and stops.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

const args = process.argv.slice(2);
// `--db FILE` may also come before the command's name.
const leading = args[0] === "--db" ? 2 : args[0]?.startsWith("--db=") ? 1 : 0;
const name = args[leading];
if (leading > 0 && name) args.unshift(...args.splice(leading, 1));

try {
  await (await createProgram(name)).parseAsync(args, { from: "user" });
} catch (error) {
  if (!(error instanceof CommanderError)) reportFailure(error);
  // These two pass on their command's status, so a failure of their own needs one that commands do not use.
  const ownFailure =
    (name === "run" || name === "replay") && !(error instanceof CommanderError) ? EXIT.ownFailure : EXIT.failure;
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? EXIT.ok : ownFailure;
}
