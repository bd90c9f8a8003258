/** The state that a command started from, with all that core needs to start from it again. */
import type { Path } from "../values/path.js";
import type { Value } from "../values/value.js";

/** One object of a resource instance. Its private data is left out, since replay never compares that. */
export interface StoredObject {
  readonly address: string;
  /** The provider configuration that manages it, such as `provider["HOST/NAMESPACE/TYPE"].alias`. */
  readonly provider: string;
  readonly isDeposed: boolean;
  readonly isTainted: boolean;
  readonly createsBeforeDestroy: boolean;
  readonly schemaVersion: number;
  /** As a state file has them: with no schema applied, and with the type beside each dynamic value. */
  readonly attributes: Value;
  readonly identity: Value | undefined;
  readonly identityVersion: number;
  /** The paths that core marks sensitive. */
  readonly sensitive: readonly Path[];
  /** The addresses of the blocks that it depends on. */
  readonly dependencies: readonly string[];
}

/** An output value of the root module. */
export interface StoredOutput {
  readonly name: string;
  /** An object with the members `value` and `type`. */
  readonly content: Value;
  readonly isSensitive: boolean;
}

export interface StateContents {
  readonly objects: readonly StoredObject[];
  readonly outputs: readonly StoredOutput[];
}

export interface StartState extends StateContents {
  /** The id of the session that left this state, if nothing changed it between the two. */
  readonly leftBy: number | null;
}

/** Core itself provides the resources of this provider, such as `terraform_data`. */
export function isBuiltIn(provider: string): boolean {
  return provider.includes("terraform.io/builtin/");
}
