/** The `tfwire` command, once main.sh has started Node. */

// Core waits for `run` and `replay` to start, so each has a program of its own that loads nothing else.
// `run --ui` and `replay --update` need more, and so use the program with all commands.
const command = process.argv[2];
if (command === "run" && !process.argv.includes("--ui")) void import("./run-main.js");
else if (command === "replay" && !process.argv.includes("--update")) void import("./replay-main.js");
else void import("./commands-main.js");
