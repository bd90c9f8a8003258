/** `tfwire replay` without the other commands. */
import { register } from "../cli/commands/replay.js";
import { execute } from "../cli/program.js";

void execute({ "Share and test:": { replay: async () => ({ register }) } });
