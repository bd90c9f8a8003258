/** Traces a change in a plan back to the call in which the value first changed. */
import { unique } from "../../collections.js";
import type { Blame } from "../../model/findings.js";
import { messagesOf, requestOf } from "../../protocol/messages.js";
import { subjectBlock } from "../../protocol/slots.js";
import { type Change, diff, insideJson, isJsonRespelling } from "../../values/diff.js";
import { same } from "../../values/equality.js";
import { fitRawState } from "../../values/json-value.js";
import { isWithin, type Path, truncateAtSet } from "../../values/path.js";
import { isNull, string, type Value, valueAt } from "../../values/value.js";
import { type CallEntry, type Sources, succeeded } from "../sources.js";
import type { Link } from "../stories/histories.js";
import { subjectOf, uniquePaths } from "./problems.js";
import type { DetailedProblem, Location } from "./rule.js";

export const DRIFT_DETAILS = {
  origin: "the kind of call in which the value first changed: `apply`, `upgrade`, `read` or `plan`",
};

/** A successful plan, with the calls that produced its prior state. */
export interface PlanHistory {
  readonly plan: CallEntry;
  /** The last create or update before the plan, unless it failed. */
  readonly applied: CallEntry | undefined;
  /** The successful upgrades and reads before the plan, in the same launch. */
  readonly refresh: readonly Link[];
}

/** The plans of one story. Re-plans and the second plans of replacements are left out. */
export function plansOf(story: readonly Link[]): PlanHistory[] {
  const plans: PlanHistory[] = [];
  let applied: CallEntry | undefined;
  let refresh: readonly Link[] = [];
  for (const link of story) {
    const { step, entry } = link;
    if (step === "create" || step === "update") applied = succeeded(entry) ? entry : undefined;
    if (!succeeded(entry)) continue;
    refresh = refresh.filter((earlier) => earlier.entry.launch === entry.launch);
    if (step === "upgrade" || step === "read") refresh = [...refresh, link];
    if (step === "plan") plans.push({ plan: entry, applied, refresh });
  }
  return plans;
}

/** A call that takes an object and returns a new value for it. */
interface Transition {
  readonly kind: keyof typeof WORDING;
  readonly call: number;
  readonly before: Value;
  readonly after: Value;
}

/** For each kind of transition: the labels of its two values, and how a message says that it changed a value. */
const WORDING = {
  apply: { before: "planned", after: "applied", cause: "was not stored as planned by the last apply" },
  upgrade: { before: "stored", after: "upgraded", cause: "first changed in the state upgrade" },
  read: { before: "sent", after: "read", cause: "first changed in the read" },
  plan: { before: "prior", after: "planned", cause: "first changed in the plan" },
} as const;

function transitionOf(kind: Transition["kind"], { id: call }: CallEntry, sources: Sources): Transition {
  const decoded = sources.decode(call);
  switch (kind) {
    case "apply": {
      const { request, response } = messagesOf(decoded, "ApplyResourceChange");
      return { kind, call, before: request.planned_state, after: response.new_state };
    }
    case "upgrade": {
      const { request, response } = messagesOf(decoded, "UpgradeResourceState");
      const raw = request.raw_state.json;
      const block = subjectBlock(decoded.context);
      const typed = block ? fitRawState(raw, block.type) : undefined;
      return { kind, call, before: typed ?? raw, after: response.upgraded_state };
    }
    case "read": {
      const { request, response } = messagesOf(decoded, "ReadResource");
      return { kind, call, before: request.current_state, after: response.new_state };
    }
    case "plan": {
      const { request, response } = messagesOf(decoded, "PlanResourceChange");
      return { kind, call, before: request.prior_state, after: response.planned_state };
    }
  }
}

/** Whether a call changed the value at `path`. Filling in an unknown is no change, and absent is the same as null. */
function changesAt({ before, after }: Transition, path: Path): boolean {
  const from = valueAt(before, path);
  const to = valueAt(after, path);
  if (from?.kind === "unknown") return false;
  if (from && to) return !same(from, to);
  return !isNull(from) || !isNull(to);
}

/** Why a plan changes one value. The message is a sentence that the rule puts its own words in front of. */
export interface Explanation {
  readonly problem: DetailedProblem<keyof typeof DRIFT_DETAILS>;
  readonly location: Location;
}

/** The changes of one plan, and where each came from. */
export class PlanChanges {
  /** The leaves, or the sets that hold them, at which the planned state differs from the prior state. */
  readonly paths: readonly Path[];
  /** How the configuration differs from the one that was last applied. */
  readonly configChanges: readonly Change[];
  private readonly launch: number;
  private readonly plan: Transition;
  /** The apply, upgrade and read that led to the plan, as far as they were recorded. */
  private readonly earlier: readonly Transition[];

  constructor({ plan, applied, refresh }: PlanHistory, sources: Sources) {
    this.launch = plan.launch;
    this.plan = transitionOf("plan", plan, sources);
    const refreshed = refresh.map(({ step, entry }) =>
      transitionOf(step === "read" ? "read" : "upgrade", entry, sources),
    );
    this.earlier = applied ? [transitionOf("apply", applied, sources), ...refreshed] : refreshed;
    this.paths = uniquePaths(diff(this.plan.before, this.plan.after).map(({ path }) => truncateAtSet(path)));

    const configOf = ({ id }: CallEntry): Value => requestOf(sources.decode(id)).config;
    if (applied) {
      this.configChanges = diffConfigs(configOf(applied), configOf(plan));
    } else {
      // No apply was recorded, so the state before the refresh stands in for the last configuration. State also holds
      // computed values, so an attribute that is null in the configuration does not count as changed.
      const stored = (this.earlier[0] ?? this.plan).before;
      this.configChanges = diffConfigs(stored, configOf(plan)).filter(({ after }) => !isNull(after));
    }
  }

  isPlannedUnknown(path: Path): boolean {
    return valueAt(this.plan.after, path)?.kind === "unknown";
  }

  /** Explains the change at `path`. A string that holds JSON gets an explanation for each change inside it. */
  explain(path: Path): Explanation[] {
    const isConfigured = this.configChanges.some(
      (change) => isWithin(change.path, path) || isWithin(path, change.path),
    );
    const firstToChange = isConfigured ? undefined : this.earlier.find((transition) => changesAt(transition, path));
    const origin = firstToChange ?? this.plan;
    const wording = WORDING[origin.kind];

    const change: Change = { path, before: valueAt(origin.before, path), after: valueAt(origin.after, path) };
    const isSameJson = isJsonRespelling(change);
    const blame = isConfigured ? "input" : blameFor(origin, isSameJson);
    const cause = isConfigured ? "changed in the configuration" : `${wording.cause} (call ${origin.call})`;
    const remark = isSameJson ? ", though both are the same JSON" : "";
    const location = { launch: this.launch, call: origin.call, calls: unique([origin.call, this.plan.call]) };

    return insideJson(change).map(({ inner, before, after }) => {
      const subject = inner ? `${subjectOf(inner)} inside the JSON of ${subjectOf(path)}` : subjectOf(path);
      const problem: Explanation["problem"] = {
        blame,
        message: `${subject} ${cause}${remark}.`,
        path,
        innerPath: inner,
        expected: { label: wording.before, value: before },
        actual: { label: wording.after, value: after },
        details: { origin: string(origin.kind) },
      };
      return { problem, location };
    });
  }
}

/** A read that returns a different value may be right, because the object can have changed outside Terraform. */
function blameFor(origin: Transition, isSameJson: boolean): Blame {
  return origin.kind === "read" && !isSameJson ? "unknown" : "provider";
}

/** Leaves out attributes that are not set and that only one version of the schema has. */
function diffConfigs(earlier: Value, later: Value): Change[] {
  return diff(earlier, later).filter(({ path, before, after }) => {
    const isUnsetAttribute = isNull(before) && isNull(after) && typeof path.at(-1) === "string";
    return !isUnsetAttribute;
  });
}
