/** The data that linking works on. link.ts explains how the parts fit together. */

import type { Story, StoryStep } from "../../model/findings.js";
import type { Session } from "../../model/records.js";
import { runsTestFiles } from "../../model/session-rows.js";
import type { CallEntry } from "../sources.js";

/** Identifies a directory and workspace. Each has a state of its own, so no object belongs to two of them. */
export function workspaceKey(session: Session): string {
  // `terraform test` starts from an empty state, and keeps it in memory.
  return JSON.stringify(runsTestFiles(session) ? [session.id] : [session.directory, session.workspace]);
}

/** The address that a state file, a plan file or a fixture gives an object at one point in time. */
export interface AddressEvidence {
  readonly session: number;
  /** Whether it holds at the end of the session, and not at its start. */
  readonly atEnd: boolean;
  /** Whether it is from a state that the session has left as it was. */
  readonly isUnchanged?: boolean;
  /** Whether it is from a file that the user gave, and so stands for every session. */
  readonly isGiven?: boolean;
  /** There are several if instances have identical values. The object is then one of them. */
  readonly addresses: readonly string[];
}

/**
 * Stands for one object, across the calls that certainly concern it. Histories that turn out to be of the same
 * resource instance are merged, as the sets of a union-find structure are. Each merged set becomes a story.
 */
export class ObjectHistory {
  readonly addressEvidence: AddressEvidence[] = [];
  /** False once the object has been deleted, or a read has found it gone. */
  exists = true;
  /** The fingerprint of the configuration that the object was last applied with. */
  appliedConfig: string | undefined;
  /** The fingerprint of the state that the latest call returned, or that the latest session started from. */
  latestState: string | undefined;
  /** The fingerprint of the configuration in the latest plan or apply. */
  latestConfig: string | undefined;
  /** The latest call that upgraded the stored state. */
  latestUpgrade: CallEntry | undefined;
  private parent: ObjectHistory | undefined;
  /** Up to date only in a root. */
  private hasOnlyPlans = false;

  constructor(
    readonly workspaceKey: string,
    readonly mode: Story["mode"],
  ) {}

  /** The history that a plan to create an object starts. There is no state yet by which to recognise the object. */
  static ofPlannedObject(workspace: string): ObjectHistory {
    const history = new ObjectHistory(workspace, "managed");
    history.hasOnlyPlans = true;
    return history;
  }

  /** The history that represents all those that are merged with this one. */
  get root(): ObjectHistory {
    let root: ObjectHistory = this;
    while (root.parent) root = root.parent;
    // Point straight at the root, so that the next look-up is short.
    if (root !== this) this.parent = root;
    return root;
  }

  /** Whether this history, and all that are merged with it, hold only plans for an object that does not exist yet. */
  get isOnlyPlanned(): boolean {
    return this.root.hasOnlyPlans;
  }

  merge(other: ObjectHistory): void {
    const root = this.root;
    const otherRoot = other.root;
    if (root === otherRoot) return;
    otherRoot.parent = root;
    root.hasOnlyPlans = root.hasOnlyPlans && otherRoot.hasOnlyPlans;
  }
}

/** Ties a call to the history of the object that it concerns. */
export class Link {
  constructor(
    readonly entry: CallEntry,
    readonly history: ObjectHistory,
    public step: StoryStep,
    /** Whether the call could as well belong to an identical instance. */
    public ambiguous = false,
    /** For a validation, the call that it comes before. That is not certain if another has the same configuration. */
    readonly validates?: { readonly call: Link; readonly isCertain: boolean },
  ) {}
}

/** Links by the id of their call. */
export type Links = Map<number, Link>;

/**
 * Merges the histories of two calls that belong together. A match is not certain if another would have been equally
 * good. Such a match is used only to attach a plan for a new object, and marks that plan as ambiguous. It never
 * merges two real objects, because they could have different addresses.
 */
export function mergeMatched(earlier: Link, later: Link, isCertain: boolean): void {
  const unattachedPlan = [earlier, later].find(({ history }) => history.isOnlyPlanned);
  if (isCertain || unattachedPlan) earlier.history.merge(later.history);
  if (!unattachedPlan) return;
  // A plan that is attached to an ambiguous call is ambiguous too, even if this match is certain.
  if (!isCertain || later.ambiguous) unattachedPlan.ambiguous = true;
}
