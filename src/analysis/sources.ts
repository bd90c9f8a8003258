import type { Recording } from "../model/recording.js";
import type { Call, DecodedCall, Launch, Session, Snapshot } from "../model/records.js";
import type { Facts } from "./facts.js";

/** A call as the analysis holds it: no values, only their facts. */
export interface Entry extends Pick<Call, "id" | "session" | "launch" | "method" | "typeName" | "status"> {
  readonly facts: Facts;
  /** The address that a fixture gives the call. */
  readonly knownAddress: string | null;
}

/** All that the analysis reads. */
export interface Sources extends Pick<Recording, "output"> {
  readonly sessions: readonly Session[];
  readonly launches: readonly Launch[];
  readonly entries: readonly Entry[];
  readonly snapshots: readonly Snapshot[];
  call(id: number): Call;
  decode(id: number): DecodedCall;
}

export function isMethod(entry: Entry, name: string): boolean {
  return entry.method.name === name;
}

/** Whether a call was answered without an error. */
export function succeeded({ status, facts }: Entry): boolean {
  return status === "OK" && !facts.failed;
}
