/** Has core write its trace log to a file of tfwire's. This runs before core starts, so it imports little. */
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { SessionAddress } from "../shim/overrides.js";
import type { Environment } from "../system/files.js";
import { assertRoom } from "../system/private-directory.js";

/** With less than this free, core's log could fill the disk that holds the user's state. */
export const MIN_FREE_BYTES_FOR_LOG = 64 * 1024 * 1024;

/**
 * Creates the file, and returns its path. Core appends its whole log to the file that `TF_TEMP_LOG_PATH` names, whatever
 * `TF_LOG` says. If the user has given it a file in that way, it is left to them. It throws if the disk has no room.
 */
export function createCoreLog({ directory, key }: SessionAddress, env: Environment): string | undefined {
  if (env.TF_TEMP_LOG_PATH && existsSync(env.TF_TEMP_LOG_PATH)) return undefined;
  assertRoom(directory, MIN_FREE_BYTES_FOR_LOG);
  const path = join(directory, `${key}.core.log`);
  writeFileSync(path, "", { mode: 0o600 });
  return path;
}

/** `TFWIRE_CORE_LOG` tells a shim that the file is tfwire's, so that the provider does not inherit its path. */
export function coreLogVariables(path: string | undefined): Environment {
  return path === undefined ? {} : { TF_TEMP_LOG_PATH: path, TFWIRE_CORE_LOG: path };
}
