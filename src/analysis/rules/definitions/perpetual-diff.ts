import { messagesOf } from "../../../protocol/messages.js";
import { NULL, string } from "../../../values/value.js";
import type { CallEntry, Sources } from "../../sources.js";
import { DRIFT_DETAILS, type Explanation, PlanChanges, type PlanHistory, plansOf } from "../drift.js";
import { defineRule } from "../rule.js";

export const perpetualDiff = defineRule({
  name: "perpetual-diff",
  revision: 1,
  severity: "note",
  documentation:
    "A plan is not empty although the same configuration was applied. The finding names the call in which the value first changed, down to the key inside a JSON string.",
  advice:
    "Usually a read that returns the API's spelling of a value, or a plan that changes one by itself. Keep the stored value when the two mean the same.",
  specialAdvice: [
    {
      when: ({ path }) => path?.length === 0,
      advice:
        "If the object was deleted outside Terraform, this is right. If it exists, Read looks in the wrong place, or treats an error as a missing object.",
    },
  ],
  details: DRIFT_DETAILS,
  checks: {
    story({ links, sources }, report) {
      for (const history of plansOf(links)) {
        for (const { problem, location } of explainPlan(history, sources)) report(problem, location);
      }
    },
  },
});

function explainPlan(history: PlanHistory, sources: Sources): Explanation[] {
  const { plan, applied, refresh } = history;
  if (!applied || applied.facts.config !== plan.facts.config) return [];
  if (plan.facts.action === "update") return explainUpdate(history, sources);
  const emptyRead = refresh.find(({ step, entry }) => step === "read" && !entry.facts.to);
  if (plan.facts.action === "create" && emptyRead) return [explainCreate(applied, emptyRead.entry, plan, sources)];
  return [];
}

function explainUpdate(history: PlanHistory, sources: Sources): Explanation[] {
  const changes = new PlanChanges(history, sources);
  // Equal fingerprints do not prove that the configuration is unchanged: they ignore order and empty values.
  if (changes.configChanges.length > 0) return [];
  // Computed attributes turn unknown because of another change. Name them only if there is no other.
  const causes = changes.paths.filter((path) => !changes.isPlannedUnknown(path));
  const paths = causes.length > 0 ? causes : changes.paths;
  return paths
    .flatMap((path) => changes.explain(path))
    .map(({ problem, location }) => {
      const message = `The plan is not empty, though this configuration was applied: ${problem.message}`;
      return { problem: { ...problem, message }, location };
    });
}

function explainCreate(applied: CallEntry, read: CallEntry, plan: CallEntry, sources: Sources): Explanation {
  const { request } = messagesOf(sources.decode(read.id), "ReadResource");
  return {
    problem: {
      blame: "unknown",
      message: `The plan creates the object again, though call ${applied.id} applied it: the read (call ${read.id}) returned null, which says that it is gone.`,
      path: [],
      expected: { label: "sent", value: request.current_state },
      actual: { label: "read", value: NULL },
      details: { origin: string("read") },
    },
    location: { launch: read.launch, call: read.id, calls: [read.id, plan.id] },
  };
}
