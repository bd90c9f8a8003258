/** Runs each kind of check on the calls that it is about. */

import { groupBy } from "../collections.js";
import { parseCoreCommand } from "../model/command-line.js";
import type { Observation } from "../model/findings.js";
import type { Session } from "../model/records.js";
import { withCause } from "./causes/index.js";
import { settledActionOf } from "./changes/action.js";
import type { PlannedChanges } from "./changes/planned-changes.js";
import { checkAnswer } from "./rules/answers.js";
import { checkFinalPlan, wentOnAfter } from "./rules/final-plan.js";
import { RULES } from "./rules/index.js";
import { markedUnused } from "./rules/legacy-sdk.js";
import { observationOf } from "./rules/observe.js";
import {
  atCall,
  type CallObservation,
  type LinkedSessions,
  type Location,
  type ReportAt,
  type RuleDefinition,
} from "./rules/rule.js";
import { type CallEntry, coresBySession, succeeded } from "./sources.js";

export interface LocatedObservation extends Location {
  readonly observation: Observation;
}

export interface RuleRun extends LinkedSessions {
  readonly rules: readonly RuleDefinition[];
  readonly changes: PlannedChanges;
  /** The address of a call's resource, or its type if the address is not known. */
  readonly resourceOf: (call: number) => string;
}

/** Everything that the rules find, by kind of check. Repeats are not yet merged. */
export function runRules(run: RuleRun): LocatedObservation[] {
  const inAnswers = checkAnswers(run);
  const found = [...checkLaunches(run), ...inAnswers, ...checkReplans(run, inAnswers), ...checkSessions(run)];
  return [...found.map((each) => withCause(each, run.changes)), ...checkChanges(run)];
}

/** Calls `runCheck` for each rule, and collects what is reported. */
function collect(
  rules: readonly RuleDefinition[],
  runCheck: (checks: RuleDefinition["checks"], report: ReportAt<string>) => void,
): LocatedObservation[] {
  const found: LocatedObservation[] = [];
  for (const rule of rules) {
    runCheck(rule.checks, (problem, location) =>
      found.push({ ...location, observation: observationOf(rule, problem) }),
    );
  }
  return found;
}

function checkLaunches({ rules, sources }: RuleRun): LocatedObservation[] {
  const sessions = new Map(sources.sessions.map((session) => [session.id, session]));
  const entriesByLaunch = groupBy(sources.entries, ({ launch }) => launch);
  return sources.launches.flatMap((launch) => {
    const session = sessions.get(launch.session) as Session;
    const entries = entriesByLaunch.get(launch.id) ?? [];
    const launchCalls = { launch, session, entries, sources };
    return collect(rules, (checks, report) => checks.launch?.(launchCalls, report));
  });
}

function checkAnswers({ rules, linked, sources, changes }: RuleRun): LocatedObservation[] {
  const importCommands = sources.sessions.filter(({ command }) => parseCoreCommand(command).subcommand === "import");
  const cores = coresBySession(sources);
  const importSessions = new Set(importCommands.map(({ id }) => id));
  // A call's facts say whether the table's rules find anything in it, which saves decoding the other calls again.
  // They say nothing about other rules.
  const entries = rules === RULES ? sources.entries.filter(({ facts }) => facts.suspect) : sources.entries;
  // A re-plan that turns into a replacement is followed by a second plan too, which has no step of its own.
  const replanKey = ({ launch, typeName, facts }: CallEntry): string => `${launch} ${typeName} ${facts.config}`;
  const replacing = new Set(sources.entries.filter(({ facts }) => facts.action === "replace").map(replanKey));
  return entries.flatMap((entry) => {
    const step = linked.links.get(entry.id)?.step;
    const isSecondReplan = step === "re-plan" && entry.facts.action === "create" && replacing.has(replanKey(entry));
    const options = {
      core: cores.get(entry.session),
      isReplacementPlan: step === "replacement plan" || isSecondReplan,
      isImportCommand: importSessions.has(entry.session),
    };
    const found = checkAnswer(sources.decode(entry.id), options, rules);
    const isUnused = step === "plan" && settledActionOf(entry, changes.instances) === "NoOp";
    return found.map((observation) => ({
      ...atCall(entry),
      observation: isUnused ? markedUnused(observation) : observation,
    }));
  });
}

function checkReplans(run: RuleRun, inAnswers: readonly LocatedObservation[]): LocatedObservation[] {
  const { rules, linked, sources, resourceOf } = run;
  const errors = inAnswers.filter(({ observation }) => observation.severity === "error");
  const callsWithErrors = new Set(errors.map(({ call }) => call));
  const cores = coresBySession(sources);

  return linked.replans.flatMap(({ first, second }) => {
    const plan = first.entry;
    const replan = second.entry;
    const isUnchanged = plan.facts.answer === replan.facts.answer && plan.facts.action === replan.facts.action;
    // Terraform stops at a re-plan that has an error of its own, before it compares the two.
    if (isUnchanged || !succeeded(replan) || callsWithErrors.has(replan.id)) return [];

    const foundBetween = (): CallObservation[] =>
      inAnswers.flatMap(({ observation, call }) => {
        const isBetween = call !== null && call > plan.id && call < replan.id;
        return isBetween ? [{ observation, call, resource: resourceOf(call) }] : [];
      });
    const options = { core: cores.get(replan.session), foundBetween, wentOn: () => wentOnAfter(replan, sources) };
    const found = checkFinalPlan(sources.decode(plan.id), sources.decode(replan.id), options, rules);
    return found.map((observation) => ({ ...atCall(replan, [plan]), observation }));
  });
}

function checkSessions({ rules, linked, sources }: RuleRun): LocatedObservation[] {
  return collect(rules, (checks, report) => checks.sessions?.({ linked, sources }, report));
}

function checkChanges({ rules, changes }: RuleRun): LocatedObservation[] {
  const changeRules = rules.filter(({ checks }) => checks.change);
  return changes.all.flatMap((change) => collect(changeRules, (checks, report) => checks.change?.(change, report)));
}
