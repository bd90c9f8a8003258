/** Explains every plan that updates, replaces or creates again. The rules then say which finding each change is. */

import { ensure } from "../../collections.js";
import type { Cause } from "../../model/cause.js";
import { responseOf } from "../../protocol/messages.js";
import { formatPath } from "../../values/path.js";
import type { Value } from "../../values/value.js";
import type { Instances } from "../causes/instances.js";
import type { Neighbours, Outlook } from "../causes/neighbours.js";
import type { CallEntry } from "../sources.js";
import { changeActionOf } from "./action.js";
import { type ExplainedChange, explainPlan } from "./explain.js";
import { followingCall, type PlanHistory, plansOf } from "./history.js";
import { Stages } from "./stages.js";
import { transitionOf } from "./transitions.js";

export class PlannedChanges implements Neighbours {
  /** In the order of their plans. */
  readonly all: ExplainedChange[] = [];
  private readonly histories = new Map<number, PlanHistory>();
  private readonly causesByPlan = new Map<number, Cause | undefined>();
  private readonly startStates = new Map<number, ReadonlyMap<string, Value>>();

  constructor(readonly instances: Instances) {
    const plans = [...instances.stories.values()].flatMap((story) =>
      plansOf(story).map((history, index, ofStory) => ({ history, next: ofStory[index + 1] })),
    );
    for (const { history } of plans) this.histories.set(history.plan.id, history);
    // Core plans a resource after all that it depends on, so their causes are known by then.
    plans.sort((a, b) => a.history.plan.id - b.history.plan.id);
    for (const { history, next } of plans) {
      const action = changeActionOf(history, next, instances);
      const changes = action ? explainPlan(new Stages(history, instances), action, this) : [];
      this.causesByPlan.set(history.plan.id, rootOf(changes));
      for (const change of changes) this.all.push(change);
    }
  }

  causeOfPlan({ id }: CallEntry): Cause | undefined {
    return this.causesByPlan.get(id);
  }

  outlookOf(entry: CallEntry): Outlook {
    const { sources } = this.instances;
    if (entry.method.kind === "ReadDataSource") {
      return { before: this.earlierAnswerOf(entry), after: responseOf(sources.decode(entry.id)).state };
    }
    const history = this.histories.get(entry.id);
    const lastPlan = (history && followingCall(history, "replacement plan")) ?? entry;
    return {
      before: transitionOf(history?.refresh[0] ?? entry, sources).before,
      after: transitionOf(lastPlan, sources).after,
    };
  }

  /** The state keeps a data source's last answer, which is the one that the resources were applied with. */
  private earlierAnswerOf(read: CallEntry): Value | undefined {
    const { instances } = this;
    const inState = ensure(this.startStates, read.session, () => {
      const files = instances.sources.snapshots.filter(
        ({ session, moment, kind }) => session === read.session && moment === "start" && kind === "state",
      );
      return new Map(files.flatMap((file) => file.instances()).map(({ address, attributes }) => [address, attributes]));
    });
    const earlierRead = (): Value | undefined => {
      const link = instances.storyOf(read).findLast(({ step, entry }) => step === "read" && entry.id < read.id);
      return link && responseOf(instances.sources.decode(link.entry.id)).state;
    };
    return inState.get(instances.addressOf(read) ?? "") ?? earlierRead();
  }
}

/** The cause that those who depend on a resource inherit. It says which of the resource's values it is about. */
function rootOf(changes: readonly ExplainedChange[]): Cause | undefined {
  const { cause, path = [] } = changes.find(({ problem }) => problem.cause)?.problem ?? {};
  if (!cause || path.length === 0) return cause;
  return { ...cause, message: `Its ${formatPath(path)} changes. ${cause.message}` };
}
