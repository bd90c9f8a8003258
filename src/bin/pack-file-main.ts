/** Packs one large state or plan file for a recorder. */
import type { CoreFile } from "../record/core-files.js";
import { packHere } from "../record/pack-file.js";

process.on("message", async (file: CoreFile) => process.send?.((await packHere(file)) ?? false));
