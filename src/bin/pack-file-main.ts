/** Parses one large state or plan file for a recorder, which sends it the file and waits for the result. */
import type { CoreFile } from "../record/core-files.js";
import { packCoreFile } from "../record/snapshots.js";

process.on("message", async (file: CoreFile) => {
  const packed = await packCoreFile(file);
  process.send?.({ packed });
});
