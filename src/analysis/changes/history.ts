/** Gathers, for each plan of a resource, the calls that led to it and those that carried it out. */
import { type CallEntry, succeeded } from "../sources.js";
import type { Link } from "../stories/histories.js";

/** A successful plan. Re-plans and the second plans of replacements are part of its history. */
export interface PlanHistory {
  readonly plan: CallEntry;
  /** The last create or update before the plan, whether or not it succeeded. */
  readonly lastWrite: CallEntry | undefined;
  /** The same, unless it failed. */
  readonly applied: CallEntry | undefined;
  /** The history of the plan that `applied` carried out. */
  readonly previous: PlanHistory | undefined;
  /** The latest call that shows a configuration with which nothing was left to do: `applied`, or an empty plan. */
  readonly settled: CallEntry | undefined;
  /** The import or move that the object comes from, unless a configuration has been settled since. */
  readonly adopted: Link | undefined;
  /** The successful upgrades and reads of earlier launches, since the last write. */
  readonly earlierRefreshes: () => readonly CallEntry[];
  /** The successful upgrades and reads before the plan, in the same launch. */
  readonly refresh: readonly CallEntry[];
  /** The calls after the plan, up to the next one. */
  readonly following: readonly Link[];
}

function isRefresh({ step, entry }: Link): boolean {
  return (step === "upgrade" || step === "read") && succeeded(entry);
}

/** `story` has the calls of one managed resource, in their order. */
export function plansOf(story: readonly Link[]): PlanHistory[] {
  const plans: PlanHistory[] = [];
  let past: Pick<PlanHistory, "lastWrite" | "applied" | "previous" | "settled" | "adopted"> = {
    lastWrite: undefined,
    applied: undefined,
    previous: undefined,
    settled: undefined,
    adopted: undefined,
  };
  let sinceWrite: CallEntry[] = [];
  let refresh: readonly CallEntry[] = [];
  let following: Link[] = [];

  for (const link of story) {
    const { step, entry } = link;
    if (step !== "plan") following.push(link);
    if (step === "create" || step === "update") {
      const applied = succeeded(entry) ? entry : undefined;
      past = { lastWrite: entry, applied, previous: plans.at(-1), settled: applied, adopted: undefined };
      sinceWrite = [];
    }
    if ((step === "import" || step === "move") && succeeded(entry)) {
      past = { lastWrite: undefined, applied: undefined, previous: undefined, settled: undefined, adopted: link };
      sinceWrite = [];
    }
    refresh = refresh.filter(({ launch }) => launch === entry.launch);
    if (isRefresh(link)) {
      refresh = [...refresh, entry];
      sinceWrite.push(entry);
    }
    if (step !== "plan" || !succeeded(entry)) continue;

    const refreshes = sinceWrite;
    const earlierRefreshes = (): CallEntry[] =>
      refreshes.filter(({ id, launch }) => id < entry.id && launch !== entry.launch);
    following = [];
    // V8 makes this object several times larger if it is built by spreading `past`, and one is kept for every plan.
    const { lastWrite, applied, previous, settled, adopted } = past;
    plans.push({ plan: entry, lastWrite, applied, previous, settled, adopted, earlierRefreshes, refresh, following });
    if (entry.facts.action === "no-op") past = { ...past, settled: entry, adopted: undefined };
  }
  return plans;
}

/** The first call of one of these steps that follows the plan. */
export function followingCall({ following }: PlanHistory, ...steps: readonly Link["step"][]): CallEntry | undefined {
  return following.find(({ step }) => steps.includes(step))?.entry;
}
