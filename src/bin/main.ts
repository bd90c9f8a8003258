/** The `tfwire` command, once main.sh has started Node. */

// Core waits for `run` to start, so it has a program of its own that loads nothing else. That leaves out the UI.
const isPlainRun = process.argv[2] === "run" && !process.argv.includes("--ui");
void (isPlainRun ? import("./run-main.js") : import("./commands-main.js"));
