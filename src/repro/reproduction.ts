/** What it takes to make a finding happen again with the real CLI. `repro` and `probe` both build these. */
import type { Group } from "../analysis/digest.js";
import { TfwireError } from "../errors.js";
import type { ResourceMode } from "../model/address.js";
import type { Core } from "../model/core.js";
import type { StoredObject } from "../model/start-state.js";
import type { ProviderSchema } from "../protocol/schema.js";
import type { StandIns } from "../secrets/stand-in-text.js";
import { quote } from "../values/json.js";
import { isIdentifier } from "../values/path.js";
import type { Value } from "../values/value.js";

export interface ResourceBlock {
  readonly mode: ResourceMode;
  readonly typeName: string;
  readonly name: string;
  /** Masked. It may hold the late values and references of arguments.ts. */
  readonly config: Value;
  /** Addresses of blocks in the same step. */
  readonly dependsOn?: readonly string[];
  readonly ignoresAllChanges?: boolean;
  /** The id for an `import` block. */
  readonly importId?: Value;
}

/** The build of the provider that a step runs. */
export interface StepBuild {
  /** Null if it is not a release, and so has to come through `dev_overrides`. */
  readonly version: string | null;
  readonly schemas: ProviderSchema;
}

/** One command of the CLI, with the configuration that it runs on. */
export interface CommandStep {
  readonly command: "plan" | "apply" | "destroy";
  readonly build: StepBuild;
  /** The provider's configuration, in the same form as a resource's. */
  readonly settings: Value;
  readonly resources: readonly ResourceBlock[];
  readonly skipsRefresh?: boolean;
  /** Whether its values could do harm if they were applied. A Go test then only plans it. */
  readonly isUnsafeToApply?: boolean;
  /** Whether it ends with an error, though it is not the last step. */
  readonly fails?: boolean;
}

export interface Reproduction {
  /** Masked. The last step shows them. Without any, the steps only make the same calls again. */
  readonly findings: Group | undefined;
  /** The block that they are about. */
  readonly address: string;
  readonly provider: string;
  readonly protocol: 5 | 6;
  readonly core: Core;
  /** The executable of the steps that have no version, if it is on this machine. */
  readonly binary?: string;
  /** The masked objects that the first step starts from. */
  readonly state: readonly StoredObject[];
  readonly steps: readonly CommandStep[];
  readonly standIns: StandIns;
  /** Where the provider ran. Values that hold this path get the reproduction's own directory. */
  readonly directory: string;
  /** What a maintainer must know besides, as sentences in Markdown. */
  readonly caveats: readonly string[];
}

/** Names from a schema or a fixture are written as code, so each must be a name and nothing more. */
export function checkedName(name: string): string {
  if (!isIdentifier(name)) throw new TfwireError(`${quote(name)} cannot be written as a name in HCL`);
  return name;
}

export function addressOf({ mode, typeName, name }: Pick<ResourceBlock, "mode" | "typeName" | "name">): string {
  const prefix = mode === "managed" ? "" : `${mode}.`;
  return `${prefix}${checkedName(typeName)}.${checkedName(name)}`;
}

/** `wanted`, or that with the first number that makes it new. The name is added to `taken`. */
export function takeName(wanted: string, taken: Set<string>): string {
  let name = wanted;
  for (let number = 2; taken.has(name); number++) name = `${wanted}_${number}`;
  taken.add(name);
  return name;
}
