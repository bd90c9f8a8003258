import { fork } from "node:child_process";
import { type PackedSnapshot, packSnapshot } from "../store/snapshots.js";
import { packageFile } from "../system/package-file.js";
import { readSnapshot } from "../terraform/snapshot.js";
import type { CoreFile } from "./core-files.js";

/** Parsing takes twenty times a file's size in memory, and holds up the relay. A larger file gets a process of its own. */
const MAX_INLINE_BYTES = 512 * 1024;

/** Undefined for a file that cannot be read, such as an encrypted one. That costs only addresses and marks. */
export function packHere({ path, data }: CoreFile): Promise<PackedSnapshot | undefined> {
  return readSnapshot(path, data).then(packSnapshot, () => undefined);
}

export function packFile(file: CoreFile): Promise<PackedSnapshot | undefined> {
  if (file.data.length <= MAX_INLINE_BYTES) return packHere(file);
  // Detached, since Ctrl-C is for the user's command. It ends when this process does.
  const child = fork(packageFile("dist/src/bin/pack-file-main.js"), {
    detached: true,
    stdio: "ignore",
    serialization: "advanced",
    env: {},
    execArgv: [],
  });
  return new Promise((resolve) => {
    for (const failure of ["error", "disconnect"]) child.on(failure, () => resolve(undefined));
    child.on("message", (packed: PackedSnapshot | false) => {
      resolve(packed || undefined);
      child.disconnect();
    });
    child.send(file);
  });
}
