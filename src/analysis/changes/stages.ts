/** An object in each stage that leads to a plan, and the call in which a value of it first changed. */
import type { Evidence } from "../../model/findings.js";
import type { Block } from "../../protocol/block.js";
import { subjectBlock } from "../../protocol/slots.js";
import { type Change, diff, jsonDocumentIn } from "../../values/diff.js";
import type { Path } from "../../values/path.js";
import { isNull, type Value, valueAt } from "../../values/value.js";
import type { Instances } from "../causes/instances.js";
import { type CallEntry, succeeded } from "../sources.js";
import { followingCall, type PlanHistory } from "./history.js";
import {
  areEqual,
  changesAt,
  isLeftToProvider,
  type Transition,
  transitionOf,
  valueOrUnknownAt,
} from "./transitions.js";

/** Leaves out attributes that are not set and that only one version of the schema has. */
function diffConfigs(earlier: Value, later: Value): Change[] {
  return diff(earlier, later).filter(({ path, before, after }) => {
    const isUnsetAttribute = isNull(before) && isNull(after) && typeof path.at(-1) === "string";
    return !isUnsetAttribute;
  });
}

export class Stages {
  readonly plan: Transition;
  readonly config: Value;
  /** The object as the state had it when the command started. */
  readonly stored: Value;
  /** The read before the plan, unless core was told not to refresh. */
  readonly read: Transition | undefined;
  readonly replanned: Value | undefined;
  private readonly refresh: readonly Transition[];
  private readonly applied: Transition | undefined;
  private readonly settledConfig: Value | undefined;
  private readonly block: Block | undefined;

  constructor(
    readonly history: PlanHistory,
    private readonly instances: Instances,
  ) {
    const { plan, applied, settled, refresh } = history;
    const replan = followingCall(history, "re-plan");
    this.plan = this.transitionOf(plan);
    this.config = instances.configOf(plan);
    this.block = subjectBlock(instances.sources.decode(plan.id).context);
    this.refresh = refresh.map((entry) => this.transitionOf(entry));
    this.stored = (this.refresh[0] ?? this.plan).before;
    this.read = this.refresh.findLast(({ kind }) => kind === "read");
    this.replanned = replan && succeeded(replan) ? this.transitionOf(replan).after : undefined;
    this.applied = applied && this.transitionOf(applied);
    this.settledConfig = settled && instances.configOf(settled);
  }

  configAt(path: Path): Value | undefined {
    return valueOrUnknownAt(this.config, path);
  }

  /** Whether the whole configuration is the one that was last applied. */
  isConfigAsApplied(): boolean {
    const { applied } = this.history;
    return applied !== undefined && diffConfigs(this.instances.configOf(applied), this.config).length === 0;
  }

  /** Whether the configuration at `path` differs from the last one that was settled. Undefined if none is recorded. */
  hasConfigChangedAt(path: Path): boolean | undefined {
    if (!this.settledConfig) return undefined;
    const earlier = valueAt(this.settledConfig, path);
    const later = this.configAt(path);
    // A key of a map that is set to null is not the same as no key.
    if (typeof path.at(-1) === "object" && Boolean(earlier) !== Boolean(later)) return true;
    return earlier && later ? diffConfigs(earlier, later).length > 0 : !areEqual(earlier, later);
  }

  isComputedAt(path: Path): boolean {
    return isLeftToProvider(this.block, this.config, path);
  }

  /** The first call before the plan that changed the value at `path`, among those that the prior state comes from. */
  originOf(path: Path): Transition | undefined {
    return [this.writerOfStored(path), ...this.refresh].find((each) => each && changesAt(each, path));
  }

  /**
   * A read between the last write and `changing` that returned the value which `changing` started from. Only the
   * first and the last one are looked at, because a recording may have hundreds.
   */
  agreeingRead(changing: Transition, path: Path): CallEntry | undefined {
    const reads = this.history
      .earlierRefreshes()
      .filter(({ id, method }) => id < changing.entry.id && method.kind === "ReadResource");
    const hasAgreed = (read: Transition): boolean =>
      !changesAt(read, path) && areEqual(valueAt(read.after, path), valueAt(changing.before, path));
    return [reads.at(-1), reads[0]].find((entry) => entry && hasAgreed(this.transitionOf(entry)));
  }

  /** Returns a function that gives the value in each stage: at `path`, or at a place inside the JSON that it holds. */
  valuesAt(path: Path): (inner: Path | undefined) => Evidence[] {
    const { config, stored, read, plan, replanned } = this;
    const stages = Object.entries({ config, stored, read: read?.after, planned: plan.after, "re-planned": replanned });
    const values = stages.flatMap(([label, root]) => (root ? [{ label, value: valueOrUnknownAt(root, path) }] : []));
    let documents: Evidence[] | undefined;
    return (inner) => {
      if (!inner) return values;
      documents ??= values.map(({ label, value }) => ({ label, value: jsonDocumentIn(value) ?? value }));
      return documents.map(({ label, value }) => ({ label, value: valueOrUnknownAt(value, inner) }));
    };
  }

  /** The recorded call that gave the state its value at `path`. A command that was not recorded may have done so. */
  private writerOfStored(path: Path): Transition | undefined {
    const hasWritten = ({ after }: Transition): boolean => areEqual(valueAt(after, path), valueAt(this.stored, path));
    if (this.applied && hasWritten(this.applied)) return this.applied;
    // What an import has read is where the object starts from, and no change.
    if (!this.history.settled) return undefined;
    const changing = this.history.earlierRefreshes().filter(({ facts }) => facts.from !== facts.to);
    return changing.map((entry) => this.transitionOf(entry)).find((each) => changesAt(each, path) && hasWritten(each));
  }

  /** Whether the state has a value at `path` that no recorded call gave it, although earlier calls are recorded. */
  hasUnrecordedWriteAt(path: Path): boolean {
    return this.applied !== undefined && this.writerOfStored(path) === undefined;
  }

  private transitionOf(entry: CallEntry): Transition {
    return transitionOf(entry, this.instances.sources);
  }
}
