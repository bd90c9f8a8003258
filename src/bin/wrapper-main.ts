/** What a `terraform` or `tofu` wrapper runs. Its arguments are the supervisor's socket and core's command line. */
import { runWrapper } from "../host/wrapper.js";

const [socketPath = "", ...command] = process.argv.slice(2);
void runWrapper(socketPath, command);
