/** `tfwire ui` without the other commands. The build bundles it with React and Ink, whose many files are slow to load. */
import { register } from "../cli/commands/ui.js";
import { execute } from "../cli/program.js";

await execute({ "Look:": { ui: async () => ({ register }) } });
