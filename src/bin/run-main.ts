/** `tfwire run` without the other commands. */
import { register } from "../cli/commands/run.js";
import { execute } from "../cli/program.js";

// Once nothing is left to do, exiting at once saves the time that Node would take to free its memory.
process.once("beforeExit", () => process.exit());
void execute({ "Record:": { run: async () => ({ register }) } });
