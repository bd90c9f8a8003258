/** Finds the backend in a configuration's files. Core records a backend only after `init` has contacted it. */
import { blocksCalled, readBlocks } from "../terraform/configuration.js";

/** The blocks inside `terraform` that say where state is stored. */
const STATE_STORAGE_BLOCKS = new Set(["backend", "state_store", "cloud"]);

/** The backend that the configuration declares, which `init` would contact. One in an override file takes precedence. */
export function declaredBackend(directory: string): string | undefined {
  const settings = blocksCalled({ blocks: readBlocks(directory) }, "terraform").flatMap(({ body }) => body);
  const storage = settings.findLast(({ name }) => STATE_STORAGE_BLOCKS.has(name));
  return storage && (storage.labels[0] ?? storage.name);
}
