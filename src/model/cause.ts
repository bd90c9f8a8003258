/** Why a finding happened. analysis/causes/ works that out. */
import type { Printable } from "../values/json.js";
import { formatPath, type Path } from "../values/path.js";

/** Each kind, with what it says about the value at fault. docs/causes.md has this table. */
export const CAUSE_KINDS = {
  respelled: "came back in another spelling: case, white space, JSON or YAML layout, units, or the form of a time",
  reordered: "has the same elements in another order",
  "null-or-empty": "went from null to empty, or back",
  "stale-computed": "is computed, and the plan kept the prior one though the apply changed it",
  "not-returned": "was sent and never came back",
  "server-added": "gained keys or elements that nobody sent",
  vanished: "is an object that a read, or the end of its create, did not find",
  "unknown-input": "was unknown at `path` in the request",
  "unknown-setting": "was unknown at `path` in the provider's configuration",
  upstream: "comes from `address`: a resource that changes, or a data source whose answer moved or was deferred",
  "volatile-input": "differs in every run, as with `timestamp()` or `bcrypt()`",
  "other-object": "was written, taken or removed by `address`: another resource, or an earlier object of this one",
  import: "came from an import",
  upgrade: "came from a state upgrade, or from another version of the provider",
  move: "came from a move between resource types",
  identity: "is a stored identity that the provider now refuses",
  "outside-change": "moved in a read, after an earlier read had agreed with the configuration",
  requested: "is unchanged: the object is tainted, or named by `-replace` or `replace_triggered_by`",
  configuration: "is shown to have changed in the configuration",
  "api-answer": "came from the provider's API, and not from core",
} as const;

export type CauseKind = keyof typeof CAUSE_KINDS;

export interface Cause {
  readonly kind: CauseKind;
  /** False for a guess. */
  readonly certain: boolean;
  /** One or two sentences. They name paths and addresses, and never quote a value. */
  readonly message: string;
  // These three say where it comes from.
  readonly address?: string;
  readonly path?: Path;
  readonly call?: number;
  /** The cause of this cause. After `upstream` or `requested`, it is about the resource at `address`. */
  readonly cause?: Cause;
}

/** A cause and those behind it, with the root last. */
export function chainOf(cause: Cause | undefined): Cause[] {
  return cause ? [cause, ...chainOf(cause.cause)] : [];
}

export function causeJson({ kind, certain, address, path, call, message, cause }: Cause): Printable {
  return { kind, certain, address, path: path && formatPath(path), call, message, cause: cause && causeJson(cause) };
}
