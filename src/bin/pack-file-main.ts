/** Parses one large state or plan file for a recorder, which sends it the file and waits for the result. */
import { packCoreFile } from "../record/snapshots.js";
import { serveTask } from "../system/child-task.js";

serveTask(packCoreFile);
