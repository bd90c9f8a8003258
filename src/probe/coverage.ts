/** What a probe has covered, and what it has not. */
import { hasSucceeded } from "../model/records.js";
import { isCreation } from "../verify/created-objects.js";
import type { EditKind } from "./edit.js";
import type { Operation } from "./seed.js";
import type { TrialRun } from "./trial-run.js";

/** A resource type, and why something was not done with it. */
export interface Omission {
  readonly typeName: string;
  /** Masked. */
  readonly reason: string;
  /** Whether the provider failed at a healthy request, as it does if it cannot reach its API. */
  readonly isFailure?: boolean;
}

function increment<Key>(counts: Map<Key, number>, key: Key): void {
  counts.set(key, (counts.get(key) ?? 0) + 1);
}

export class Coverage {
  /** The types of which at least one variation has passed, or has shown a fault. */
  readonly checkedTypes = new Set<string>();
  unseeded: Omission[] = [];
  /** With `--apply`, the types that were only planned, from the start or from some point on. */
  readonly unapplied: Omission[] = [];
  /** The types whose recorded object a read did not return. */
  readonly unread: Omission[] = [];
  /** The types whose import the provider refused, or after which the read found nothing. */
  readonly unimported = new Set<string>();
  /** The types of which no update was tried, since there was no object. */
  readonly withoutObject = new Set<string>();
  /** The variations that the provider did not refuse. One with several edits is in no count by kind. */
  readonly byOperation = new Map<Operation, number>();
  readonly byKind = new Map<EditKind | "combination", number>();
  tried = 0;
  refused = 0;
  /** The variations that the provider did not refuse, and in which it created an object. */
  applied = 0;
  /** Whether a read has succeeded in any variation. The reads behind `unread` do not count. */
  hasRead = false;
  /** The variations, and the types, for which no time was left. */
  untried = 0;
  untriedTypes = 0;
  /** How many of the provider's resource types are neither in the recording nor asked for. */
  otherTypes = 0;

  /** These types have a seed that works, even if another does not. */
  forgetUnseeded(types: ReadonlySet<string>): void {
    this.unseeded = this.unseeded.filter(({ typeName }) => !types.has(typeName));
  }

  add({ trial, transcript }: TrialRun, isRefused: boolean): void {
    const { seed, operation, edits } = trial;
    this.tried += 1;
    this.hasRead ||= transcript.calls.some(({ call }) => call.method.kind === "ReadResource" && hasSucceeded(call));
    if (isRefused) {
      this.refused += 1;
      if (operation === "import") this.unimported.add(seed.typeName);
      return;
    }
    this.checkedTypes.add(seed.typeName);
    if (transcript.calls.some(isCreation)) this.applied += 1;
    increment(this.byOperation, operation);
    if (edits[0]) increment(this.byKind, edits.length > 1 ? "combination" : edits[0].kind);
  }
}
