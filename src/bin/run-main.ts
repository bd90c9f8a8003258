import { register } from "../cli/commands/run.js";
import { execute } from "../cli/program.js";

await execute({ "Record:": { run: async () => ({ register }) } });
