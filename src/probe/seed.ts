/** What a probe starts from, and what one try of it consists of. */

import { unique } from "../collections.js";
import type { StepBuild } from "../repro/reproduction.js";
import { formatAttributeNames } from "../values/path.js";
import { isNull, leavesWhere, type Value } from "../values/value.js";
import type { Edit } from "./edit.js";

/** An object as core keeps it between commands. */
export interface StateEntry {
  /** As in a state file, with no schema applied. */
  readonly attributes: Value;
  readonly schemaVersion: bigint;
  readonly private: Value | undefined;
  /** A `ResourceIdentityData` message. */
  readonly identity: Value | undefined;
  readonly identityVersion: bigint;
}

/** A configuration of the provider. */
export interface Settings {
  /** What the provider gets. */
  readonly live: Value;
  readonly masked: Value;
}

/** An object in a recording, with how it came about. */
export interface RecordedObject {
  /** Its secrets are filled in. */
  readonly entry: StateEntry;
  /** Masked, and in the schema of `build`. */
  readonly config: Value;
  readonly build: StepBuild;
  /** Whether the recording ends with the object in this state, so that it may still exist. */
  readonly isCurrent: boolean;
}

/** A valid configuration of a resource, which the probe varies. */
export interface Seed {
  readonly typeName: string;
  /** Masked, and wholly known. Secrets are filled in only when it is sent, so no variation is made from their text. */
  readonly config: Value;
  readonly settings: Settings;
  readonly recorded?: RecordedObject;
}

/** A text that is the same for the seeds of a type that set the same arguments. */
export function shapeOf({ typeName, config }: Seed): string {
  const names = leavesWhere(config, (leaf) => !isNull(leaf)).map(({ path }) => formatAttributeNames(path));
  return JSON.stringify([typeName, unique(names)]);
}

/** An object that a recording does not destroy, in its last known state. */
export interface ExistingObject extends Pick<Seed, "typeName" | "settings"> {
  readonly entry: StateEntry;
  /** Whether made-up values are in the place of some of its secrets. */
  readonly hasStandIns: boolean;
  /** The configuration that it has now. Undefined if that is not known, or a change is pending. */
  readonly seed: Seed | undefined;
}

/** What happens to the resource. An `upgrade` plans the recorded state, and an `import` an imported one. */
export type Operation = "create" | "update" | "upgrade" | "import";

/** Which calls may be sent, as in `verify`. Each level includes those before it. */
export type Level = "plan" | "read" | "apply";

/** One variation of a seed. */
export interface Trial {
  readonly seed: Seed;
  readonly operation: Operation;
  readonly edits: readonly Edit[];
  readonly level: Level;
  /** Whether the seed has been given another name, which the provider may refuse. */
  readonly isRenamed?: boolean;
  /** How many times as long as usual a call may take. */
  readonly timeoutFactor?: number;
  /** Is asked before the clean-up, if the trial's create may have returned an object of the user's. */
  readonly mayDestroy?: (created: StateEntry) => Promise<boolean>;
}

/** Whether a trial begins with the recorded object, which it then neither changes nor destroys. */
export function usesRecordedObject({ operation, level }: Trial): boolean {
  return operation === "upgrade" || (operation !== "create" && level !== "apply");
}
