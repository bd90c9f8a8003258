import { groupBy } from "../../../collections.js";
import { sessionVerdict } from "../../../model/verdict.js";
import { messagesOf } from "../../../protocol/messages.js";
import type { Value } from "../../../values/value.js";
import { type CallEntry, succeeded } from "../../sources.js";
import { atCall, defineRule, type LinkedSessions, type Problem } from "../rule.js";

export const inconsistentFunction = defineRule({
  name: "inconsistent-function",
  revision: 2,
  severity: "error",
  title: "function returned an inconsistent result",
  imitates: ["lang.FunctionResults.CheckPriorProvider"],
  documentation:
    "A function gave two results for the same arguments. Terraform compares only some evaluations, so this is a note if the command succeeded.",
  advice:
    "A function must depend on its arguments alone, not on the clock, files or chance. Offer a data source for anything else.",
  checks: {
    sessions({ linked, sources }, report) {
      const resultOf = ({ id }: CallEntry): Value => messagesOf(sources.decode(id), "CallFunction").response.result;
      for (const [first, ...rest] of callsThatMustAgree({ linked, sources })) {
        const other = rest.find(({ facts }) => facts.answer !== first?.facts.answer);
        if (!first || !other) continue;
        // The traffic does not show which evaluations Terraform compared. If it succeeded, it did not compare these.
        const session = sources.sessions.find(({ id }) => id === other.session);
        const problem: Problem = {
          severity: session && sessionVerdict(session) === "success" ? "note" : "error",
          message: `${other.typeName} gave two results for the same arguments.`,
          path: [],
          expected: { label: "first", value: resultOf(first) },
          actual: { label: "then", value: resultOf(other) },
        };
        report(problem, atCall(other, [first]));
      }
    },
  },
});

/** Groups the calls of one function with the same arguments, across a plan and the apply of that plan. */
function callsThatMustAgree({ linked, sources }: LinkedSessions): Iterable<CallEntry[]> {
  const planningSessions = new Map<number, number>();
  for (const [operation, planning] of linked.plannedBy) {
    planningSessions.set(operation.session.id, planning.session.id);
  }

  const calls = sources.entries.filter((entry) => entry.method.kind === "CallFunction" && succeeded(entry));
  const groups = groupBy(calls, ({ id, session, typeName, facts }) => {
    const planningSession = planningSessions.get(session) ?? session;
    return `${planningSession} ${sources.call(id).provider} ${typeName} ${facts.config}`;
  });
  return groups.values();
}
