/** What a standing shim runs. Its arguments are the recorder's directory, the recording and core's pid. */
import { recordStandingShims } from "../record/standing.js";

const [directory = "", recording = "", corePid = ""] = process.argv.slice(2);
// A failure ends the process with a status other than 0, which tells the shim to run the provider unrecorded.
void recordStandingShims(directory, recording, Number(corePid));
