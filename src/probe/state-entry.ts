/** Stores an object that a provider has returned, as core does between two commands. */
import type { CallContext } from "../protocol/slots.js";
import { asRawState } from "../values/json-value.js";
import { withSetsInOrder } from "../values/set-order.js";
import { mapLeaves, NULL, type Value } from "../values/value.js";
import type { StateEntry } from "./seed.js";

/** An object, as the fields of one request or response describe it. */
export interface LiveObject {
  readonly state: Value;
  readonly private: Value | undefined;
  readonly identity: Value | undefined;
}

/** Undefined if there is no object to store. Core stores an unknown as null. */
export function stateEntry(
  { schemas, typeName }: Pick<CallContext, "schemas" | "typeName">,
  live: LiveObject,
): StateEntry | undefined {
  if (live.state.kind !== "object") return undefined;
  const storable = mapLeaves(live.state, (leaf) => (leaf.kind === "unknown" ? NULL : leaf));
  return {
    attributes: asRawState(withSetsInOrder(storable)),
    schemaVersion: schemas.schema("resource", typeName)?.version ?? 0n,
    private: live.private,
    identity: live.identity,
    identityVersion: schemas.schema("identity", typeName)?.version ?? 0n,
  };
}
