import { register } from "./commands/run.js";
import { execute } from "./program.js";

await execute({ "Record:": { run: async () => ({ register }) } });
