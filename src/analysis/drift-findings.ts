/** Why a plan is not empty though its configuration was just applied, and why a resource is replaced. */
import type { Blame, Observation } from "../model/findings.js";
import type { DecodedCall } from "../model/records.js";
import { subjectBlock } from "../protocol/slots.js";
import { type Change, diff, insideJson, isJsonRespelling } from "../values/diff.js";
import { same } from "../values/equality.js";
import { fitRawState } from "../values/json-value.js";
import { addressable, formatPath, isWithin, type Path } from "../values/path.js";
import { get, isNull, NULL, string, type Value, valueAt } from "../values/value.js";
import type { Report } from "./launch-findings.js";
import { forcingPaths } from "./rules/action.js";
import { subjectOf } from "./rules/observe.js";
import { type Sources, succeeded } from "./sources.js";
import type { Link } from "./stories/threads.js";

/** A call that takes the object from one value to another on the way to a plan. */
interface Stage {
  readonly name: "apply" | "upgrade" | "read" | "plan";
  readonly call: number;
  readonly labels: readonly [string, string];
  readonly before: Value;
  readonly after: Value;
}

const PHRASES: Readonly<Record<Stage["name"], string>> = {
  apply: "was stored by the last apply as other than planned",
  upgrade: "first moved in the state upgrade",
  read: "first moved in the read",
  plan: "first moved in the plan",
};

function stageOf({ step, entry }: Link, sources: Sources): Stage {
  const { context, request, response } = sources.decode(entry.id);
  const stage = (name: Stage["name"], labels: Stage["labels"], before: Value, after: string): Stage => ({
    name,
    call: entry.id,
    labels,
    before,
    after: get(response[0], after),
  });
  if (step === "read") return stage("read", ["sent", "read"], get(request[0], "current_state"), "new_state");
  if (step === "plan") return stage("plan", ["prior", "planned"], get(request[0], "prior_state"), "planned_state");
  if (step !== "upgrade") return stage("apply", ["planned", "applied"], get(request[0], "planned_state"), "new_state");
  const [raw, block] = [get(request[0], "raw_state", "json"), subjectBlock(context)];
  const stored = (block && fitRawState(raw, block.type)) ?? raw;
  return stage("upgrade", ["stored", "upgraded"], stored, "upgraded_state");
}

function movesAt({ before, after }: Stage, path: Path): boolean {
  const [from, to] = [valueAt(before, path), valueAt(after, path)];
  return from?.kind !== "unknown" && (from && to ? !same(from, to) : from !== to && !(isNull(from) && isNull(to)));
}

/** Explains one leaf that a plan changes, by the earliest call that moved it. */
function explain(
  path: Path,
  stages: readonly Stage[],
  plan: Stage,
  configChange: Change | undefined,
): { observations: Omit<Observation, "rule" | "severity">[]; call: number } {
  const origin = (configChange ? undefined : stages.find((stage) => movesAt(stage, path))) ?? plan;
  const whole: Change = { path, before: valueAt(origin.before, path), after: valueAt(origin.after, path) };
  // A read may be telling the truth: the object can have changed outside Terraform.
  const blame: Blame = configChange
    ? "input"
    : origin.name === "read" && !isJsonRespelling(whole)
      ? "unknown"
      : "provider";
  const observations = insideJson(whole).map(({ inner, before, after }) => {
    const subject = inner ? `${subjectOf(inner)} inside the JSON of ${subjectOf(path)}` : subjectOf(path);
    const cause = configChange ? "changed in the configuration" : `${PHRASES[origin.name]} (call ${origin.call})`;
    return {
      blame,
      message: `${subject} ${cause}${isJsonRespelling(whole) ? ", though both are the same JSON" : ""}.`,
      path,
      innerPath: inner,
      expected: { label: origin.labels[0], value: before },
      actual: { label: origin.labels[1], value: after },
      details: { origin: string(origin.name) },
    };
  });
  return { observations, call: origin.call };
}

function changedLeaves({ before, after }: Stage): Path[] {
  return [
    ...new Map(diff(before, after).map(({ path }) => [formatPath(addressable(path)), addressable(path)])).values(),
  ];
}

function explainPlan(plan: Link, refresh: readonly Link[], applied: Link | undefined, sources: Sources): Report[] {
  const decoded: DecodedCall = sources.decode(plan.entry.id);
  const config = get(decoded.request[0], "config");
  const planStage = stageOf(plan, sources);
  const stages = [...(applied ? [applied] : []), ...refresh].map((each) => stageOf(each, sources));
  // With no apply on record, the state before the refresh is the best witness of the last configuration.
  const lastConfig = applied
    ? get(sources.decode(applied.entry.id).request[0], "config")
    : (stages[0] ?? planStage).before;
  const configChanges = diff(lastConfig, config).filter(({ path, before, after }) => {
    // An attribute that only one version of the schema has, and that is not set, is no change.
    const isUnset = isNull(before) && isNull(after) && typeof path.at(-1) === "string";
    return !isUnset && (applied || !isNull(after));
  });

  const forcing = forcingPaths(decoded);
  if (forcing.length === 0 && configChanges.length > 0) return [];
  const changed = changedLeaves(planStage);
  const causes = changed.filter((path) => valueAt(planStage.after, path)?.kind !== "unknown");
  const leavesOf = (forced: Path): Path[] => changed.filter((path) => isWithin(path, forced));
  const leaves =
    forcing.length > 0
      ? forcing.flatMap((forced) => (leavesOf(forced).length > 0 ? leavesOf(forced) : [forced]))
      : causes.length > 0
        ? causes
        : changed;

  return leaves.flatMap((path) => {
    const configChange = configChanges.find((change) => isWithin(change.path, path) || isWithin(path, change.path));
    const { observations, call } = explain(path, stages, planStage, configChange);
    const forced = forcing.find((each) => isWithin(path, each));
    const lead = forced
      ? `${subjectOf(forced)} forces replacement`
      : "The plan is not empty, though this configuration was applied";
    const calls = [...new Set([call, plan.entry.id])];
    return observations.map((each) => ({
      observation: {
        ...each,
        rule: forced ? "replacement" : "perpetual-diff",
        severity: "note",
        message: `${lead}: ${each.message}`,
        corePath: forced && forced.length < path.length ? forced : undefined,
      },
      launch: plan.entry.launch,
      call,
      calls,
    }));
  });
}

function explainVanished(read: Link, applied: Link, plan: Link, sources: Sources): Report {
  const observation: Observation = {
    rule: "perpetual-diff",
    severity: "note",
    blame: "unknown",
    message: `The plan creates the object again, though call ${applied.entry.id} applied it: the read (call ${read.entry.id}) returned null, which says that it is gone.`,
    path: [],
    expected: { label: "sent", value: stageOf(read, sources).before },
    actual: { label: "read", value: NULL },
    details: { origin: string("read") },
  };
  return { observation, launch: read.entry.launch, call: read.entry.id, calls: [read.entry.id, plan.entry.id] };
}

/** `story` is one story's calls, in order. */
export function checkDrift(story: readonly Link[], sources: Sources): Report[] {
  const reports: Report[] = [];
  let applied: Link | undefined;
  let refresh: Link[] = [];
  for (const each of story) {
    const { step, entry } = each;
    if (step === "create" || step === "update") applied = succeeded(entry) ? each : undefined;
    if (!succeeded(entry)) continue;
    refresh = refresh.filter((earlier) => earlier.entry.launch === entry.launch);
    if (step === "upgrade" || step === "read") refresh.push(each);
    if (step !== "plan") continue;

    const isAsApplied = applied !== undefined && applied.entry.facts.config === entry.facts.config;
    const { action } = entry.facts;
    const vanished = refresh.find((earlier) => earlier.step === "read" && !earlier.entry.facts.to);
    if (action === "replace" || (action === "update" && isAsApplied))
      reports.push(...explainPlan(each, refresh, applied, sources));
    else if (action === "create" && applied && isAsApplied && vanished)
      reports.push(explainVanished(vanished, applied, each, sources));
  }
  return reports;
}
