/** The scenarios that the replay tests record once, and the check that a replay reaches the recorded states. */
import { expect } from "vitest";
import { startObjectStore } from "../../scripts/servers.js";
import { TERRAFORM } from "../../scripts/toolbox.js";
import { APPLY, DESTROY, scenario, shared } from "./harness.js";
import { expectSameState, exported, freshReplay, replaying, stateOf } from "./replaying.js";

const withVariable = (name: string) => [APPLY, [...APPLY, "-var", name], [...DESTROY, "-var", name]];
const SCENARIOS = {
  lifecycle: { steps: withVariable("step=2") },
  protocol6: { steps: withVariable("size=2") },
  values: { steps: [APPLY, ["plan", "-detailed-exitcode"]], secret: /private_key_(pem|openssh)/ },
  modern: { steps: [APPLY, [...APPLY, "-invoke=action.local_command.announce"]] },
  wide: { steps: [APPLY] },
};

export const recordings = Object.fromEntries(
  Object.entries(SCENARIOS).map(([name, { steps }]) => [
    name,
    shared(async () => {
      const made = await scenario(name);
      if (name === "protocol6") await made.serve(startObjectStore);
      const states = [];
      for (const step of steps) states.push(stateOf(await made.record(...step)));
      return { made, states, fixture: await exported(made) };
    }),
  ]),
);

export async function expectReplay(name: string, parallelism: number, core = TERRAFORM) {
  const { made: recorded, states, fixture } = await recordings[name]();
  const made = await freshReplay(fixture, name, core);
  // The port is part of the provider's configuration. Nothing here can reach the server, as there is no provider.
  made.env.TF_VAR_port = recorded.env.TF_VAR_port;
  const { steps, secret } = SCENARIOS[name];
  for (const [index, step] of steps.entries()) {
    await made.must(
      replaying(made, [...step, `-parallelism=${parallelism}`], ...(index === steps.length - 1 ? ["--strict"] : [])),
    );
    // Which of the identical instances survives a scale-down depends on the order in which they were created.
    const twins = Object.values(states[0].instances).map(({ id }) => id);
    const [actual, expected] = [stateOf(made), states[index]].map((state) => structuredClone(state));
    for (const { instances } of index > 0 ? [actual, expected] : []) {
      for (const [address, twin] of Object.entries(instances))
        if (address.includes(".twin[")) twin.id = twins.includes(twin.id);
    }
    expectSameState(actual, expected, secret);
  }
  expect(made.has("out")).toBe(false);
  return made;
}
