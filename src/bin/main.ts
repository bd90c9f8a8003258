/** The `tfwire` command, once main.sh has started Node. */

// Core waits for `run` and `replay` to start, and the user for `ui`, so each has a program that loads nothing else.
// With some options the first two need more, and so use the program with all commands.
const command = process.argv[2];
const hasOption = (...names: string[]): boolean =>
  process.argv.some((argument) => names.some((name) => argument === name || argument.startsWith(`${name}=`)));
const watchesCalls = hasOption("--ui", "--inject", "--break", "--addon");
if (command === "run" && !watchesCalls) void import("./run-main.js");
else if (command === "replay" && !watchesCalls && !hasOption("--update", "--db")) void import("./replay-main.js");
else if (command === "ui") void import("./ui-main.js");
else void import("./commands-main.js");
