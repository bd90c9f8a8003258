import { register } from "../cli/commands/run.js";
import { execute } from "../cli/program.js";

void execute({ "Record:": { run: async () => ({ register }) } });
