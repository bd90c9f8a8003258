/** What `tfwire run` is given, and what it returns. */
import type { AddonFactory } from "../addons/index.js";
import type { Supervised } from "../host/supervise.js";
import type { Exit } from "../model/records.js";
import type { ProviderSelection } from "../shim/selection.js";
import type { RecordingSummary } from "./recorder.js";

export interface RunOptions extends ProviderSelection, Supervised {
  /** The absolute path of the recording. */
  readonly recording: string;
  /** Whether to ask core for the state of a remote or encrypted backend. */
  readonly pullsState: boolean;
  /** Values that the recording is to remember as not secret. */
  readonly publicValues?: readonly string[];
  /** Is given a function to call with each answer to core's prompt for a variable. */
  readonly watchPrompts?: (onVariableTyped: (name: string, text: string) => void) => void;
  /** The addon that changes calls, if the user has asked for that. */
  readonly injector?: AddonFactory;
  /** Shows the user a message, such as what is not being recorded. */
  readonly warn: (message: string) => void;
}

export interface RunSummary extends RecordingSummary {
  /** The addresses of the providers that were set up for recording. */
  readonly providers: readonly string[];
  /** Whether any core command was seen, even one such as `init` that is never recorded. */
  readonly hasRunCore: boolean;
}

export interface RunResult extends RunSummary {
  readonly exit: Exit;
}

export const NOTHING_RECORDED: RunSummary = {
  sessions: [],
  calls: 0,
  failure: undefined,
  hasGap: false,
  succeededWithChanges: false,
  providers: [],
  hasRunCore: false,
};

/** The `run` that the sessions of this process share. */
export function newRunId(): string {
  return `${Date.now().toString(36)}-${process.pid}`;
}
