/** Scripted calls with times, and the facts that core would log around them. */
import { analyse } from "../../../src/analysis/analyse.js";
import { launch, session, sourcesOf } from "../../support/analysis.js";

export const timed = (decoded, startedAt: number, endedAt: number) => ({
  ...decoded,
  call: { ...decoded.call, startedAt, endedAt },
});

/** Core's visit to an instance, with one step at its start. `more` are further facts at its end. */
export function visit(address: string, step: string, from: number, to: number, ...more: object[]) {
  return [
    { kind: "begin", address, at: from },
    { kind: "step", step, action: step === "apply" ? "Create" : undefined, address, at: from },
    ...more.map((fact) => ({ address, at: to, ...fact })),
    { kind: "end", address, at: to },
  ];
}

export const block = (address: string, fields = {}) => ({
  address,
  source: { file: "main.tf", line: 1 },
  references: [],
  lifecycle: {},
  isRepeated: false,
  literals: [],
  ...fields,
});

/** Analyses one command. Without `facts`, core wrote no log. `state` has the instances of a state that it leaves unchanged. */
export function analysed({ subcommand = "plan", calls, facts, until = 1e9, blocks, state, ...fields }) {
  const inOrder = calls.toSorted((a, b) => a.call.startedAt - b.call.startedAt);
  const sources = sourcesOf(session(subcommand, [launch(inOrder)], { endedAt: 1e6, ...fields }));
  const analysis = analyse({
    ...sources,
    snapshots: (state ? ["start", "end"] : []).map((moment) => ({
      session: 1,
      moment,
      digest: "same",
      instances: () => state,
    })),
    coreLog: () => facts && { facts: facts.toSorted((a, b) => a.at - b.at), until },
    configuration: () => blocks && { blocks, isComplete: true },
  });
  const placements = calls.map((each) => analysis.placements.get(inOrder.indexOf(each) + 1));
  const names = placements.map((each) => each?.address ?? (each?.likelyAddress ? `${each.likelyAddress}?` : null));
  return { ...analysis, placements, names };
}
