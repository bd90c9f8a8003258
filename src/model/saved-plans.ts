/** A plan that one command saves and another applies. Its findings belong to the first of the two. */
import { textOf } from "../values/value.js";
import { parseCoreCommand } from "./command-line.js";
import { detailOf, type Finding } from "./findings.js";
import type { Recording } from "./recording.js";
import type { Session } from "./records.js";

export function appliesSavedPlan({ command }: Pick<Session, "command">): boolean {
  const { subcommand, operands } = parseCoreCommand(command);
  return subcommand === "apply" && operands.length > 0;
}

/** The findings of other sessions, about the plans that the sessions `ids` have applied. */
export function findingsOfSavedPlans(recording: Recording, ids: readonly number[]): Finding[] {
  const hasApplied = recording.sessions().some((session) => ids.includes(session.id) && appliesSavedPlan(session));
  if (!hasApplied) return [];
  const isApplied = (finding: Finding): boolean => ids.includes(Number(textOf(detailOf(finding, "applied_in"))));
  return recording.findings().filter((finding) => !ids.includes(finding.session) && isApplied(finding));
}

/** Whether a session applies a saved plan, although no earlier one has made a plan. */
export function appliesUnrecordedPlan(recording: Recording, session: Session): boolean {
  const isEarlierPlan = ({ id, command }: Session): boolean =>
    id < session.id && parseCoreCommand(command).subcommand === "plan";
  return appliesSavedPlan(session) && !recording.sessions().some(isEarlierPlan);
}
