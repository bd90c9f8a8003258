import type { Configuration } from "../model/configuration.js";
import { type Core, coreOf } from "../model/core.js";
import type { CoreLog, Walk } from "../model/core-log.js";
import type { Recording } from "../model/recording.js";
import type { Call, DecodedCall, KnownCulprit, Launch, Session, Snapshot } from "../model/records.js";
import type { Subject } from "../model/subject.js";
import type { Method } from "../protocol/methods.js";
import type { Facts } from "./facts.js";

/** A summary of a call. It holds fingerprints in place of values, so that many thousands fit in memory. */
export interface CallEntry
  extends Pick<Call, "id" | "session" | "launch" | "method" | "typeName" | "status" | "startedAt" | "endedAt"> {
  readonly facts: Facts;
  /** What a fixture says the call is about. */
  readonly known?: Subject;
  /** The walk that a fixture says the call's launch served. */
  readonly knownWalk?: Walk;
}

/** The input of the analysis: one group of sessions (see stories/session-groups.ts). Lists are in id order. */
export interface Sources extends Pick<Recording, "output"> {
  readonly sessions: readonly Session[];
  readonly launches: readonly Launch[];
  readonly entries: readonly CallEntry[];
  readonly snapshots: readonly Snapshot[];
  /**
   * The id of the recording's newest session, which may be in another group. A file that was given with `--state`
   * counts as written at the end of that session. The default is the last of `sessions`.
   */
  readonly newestSession?: number;
  /** The time of the analysis. Without it, no call counts as hanging now. */
  readonly now?: number;
  call(id: number): Call;
  decode(id: number): DecodedCall;
  /** What a fixture says about a launch's crash, in place of the provider's log. */
  knownCulprit?(launch: number): KnownCulprit | undefined;
  coreLog?(session: number): CoreLog | undefined;
  configuration?(session: number): Configuration | undefined;
}

/** The core of each session, by the session's id. */
export function coresBySession({ sessions }: Pick<Sources, "sessions">): Map<number, Core> {
  return new Map(sessions.map((session) => [session.id, coreOf(session)]));
}

export function isMethod(entry: CallEntry, kind: Method["kind"]): boolean {
  return entry.method.kind === kind;
}

/** Whether a call was answered without an error. */
export function succeeded({ status, facts }: CallEntry): boolean {
  return status === "OK" && !facts.failed;
}
