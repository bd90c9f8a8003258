import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { addExitHook } from "../plugin/exit-hook.js";
import type { Environment } from "../system/files.js";
import { makePrivateDirectory, removeDirectory } from "../system/private-directory.js";

/** Calls `use` with an environment that has only `HOME`, which is an empty directory for as long as `use` runs. */
export async function withEmptyEnvironment<T>(use: (env: Environment) => Promise<T>): Promise<T> {
  const directory = makePrivateDirectory();
  const removeExitHook = addExitHook(() => removeDirectory(directory));
  try {
    // `makePrivateDirectory` leaves a file in its directory, so the home is one level down.
    const home = join(directory, "home");
    mkdirSync(home);
    return await use({ HOME: home });
  } finally {
    removeExitHook();
    removeDirectory(directory);
  }
}
