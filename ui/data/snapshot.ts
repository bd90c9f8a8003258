import type { Severity } from "../../src/model/findings.js";
import type { Call, Session } from "../../src/model/records.js";
import type { Reader } from "./reader.js";

/** What the UI knows of the recording at one moment. Components draw from this, and query `reader` for the rest. */
export interface Snapshot {
  /** Undefined until there is a recording. It is replaced when secrets are revealed or masked. */
  readonly reader: Reader | undefined;
  readonly isRevealed: boolean;
  /** Goes up whenever anything that a screen shows may have changed. */
  readonly version: number;
  /** Goes up when stories and findings have been computed again. */
  readonly analysisVersion: number;
  /** Whether every call has been searched for secrets. Until then, no value may be shown. */
  readonly isIndexed: boolean;
  /** What is going on in the background, or what went wrong there. */
  readonly status: string;
  readonly sessions: readonly Session[];
  /** The ids of the sessions that the screens show. The array is replaced only when they change. */
  readonly selected: readonly number[];
  /** Whether one of those is still being recorded. */
  readonly isLive: boolean;
  /** Those of the selected sessions, worst first. */
  readonly findings: readonly { readonly id: number; readonly severity: Severity }[];
  /** The calls of the selected live sessions that have no answer yet, oldest first. */
  readonly pending: readonly Call[];
  /** The time, for running timers. It moves only while a session is live, so an idle UI draws nothing. */
  readonly now: number;
}

export const EMPTY_SNAPSHOT: Snapshot = {
  reader: undefined,
  isRevealed: false,
  version: 0,
  analysisVersion: 0,
  isIndexed: false,
  status: "",
  sessions: [],
  selected: [],
  isLive: false,
  findings: [],
  pending: [],
  now: 0,
};

/** What an empty list says. `text` is a result of the analysis, and so is not stated before that is done. */
export function onceAnalysed({ isIndexed, status }: Snapshot, text: string): string {
  return isIndexed && status === "" ? text : "Analysing…";
}
