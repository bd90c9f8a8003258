/** Each case of test/scenarios/causes replays from its last command alone, with no server and no provider. */
import { expect, test } from "vitest";
import type { Outcome } from "../../scripts/sandbox.js";
import { startKubernetes, startSilentServer } from "../../scripts/servers.js";
import { CASES, caseProject, PLAN } from "../support/causes.js";
import { APPLY, errorTitles, eventually, type Project, scenario } from "../support/harness.js";
import { checkoutOf, replaying } from "../support/replaying.js";

/** What core printed, in no order, and without times, progress, and what tfwire adds or causes. */
function resultOf({ status, stdout, stderr }) {
  const overrideWarning = /Warning: Provider development overrides[\s\S]*?releases\.\n/g;
  const lines = `${stdout}\n${stderr.replace(/^tfwire: .*/gm, "").replace(/^(error|note) {2}[\s\S]*/m, "")}`
    .replace(overrideWarning, "")
    // A certificate has the same bytes as a line of its private key, which is masked.
    .replace(/-----BEGIN CERTIFICATE-----[^-]*/g, "")
    .split("\n")
    .filter((line) => line.trim() !== "" && !/: Still \w+\.\.\./.test(line))
    .map((line) => line.replace(/ after [\dms]+/, ""));
  return { status, lines: lines.sort() };
}

/** The README's commands. The variables are those of the recording, though no server is behind them any more. */
async function replayed(recorded: Project, command: readonly string[], flags: readonly string[]) {
  await recorded.must(["tfwire", "export", "-o", "fixture.json", ...flags]);
  const made = checkoutOf(recorded);
  Object.assign(
    made.env,
    Object.fromEntries(Object.entries(recorded.env).filter(([name]) => name.startsWith("TF_VAR_"))),
  );
  await made.must(replaying(made, ["init"]));
  return made.exec(replaying(made, command));
}

const EXPORT_FLAGS = [[], ["--stable"]];

test.each(Object.keys(CASES))("%s", async (name) => {
  const { server, steps } = CASES[name];
  const made = await caseProject(name).init();
  const running = await server?.();
  Object.assign(made.env, running?.env);
  const command = steps.at(-1) as string[];
  let live: Outcome;
  try {
    for (const step of steps.slice(0, -1)) await (typeof step === "function" ? step(made) : made.core(...step));
    live = await made.run(...command);
  } finally {
    await running?.close();
  }
  for (const flags of EXPORT_FLAGS) {
    const replay = await replayed(made, command, flags);
    expect(resultOf(replay), replay.stderr).toEqual(resultOf(live));
  }
});

test("http-hang gives the error of the interrupted read, without the wait", async () => {
  const made = await (await caseProject("http-hang").init()).serve(startSilentServer);
  const { child, done, output } = made.start(made.recorded(...PLAN));
  await eventually(() => expect(output()).toContain("Still reading"));
  process.kill(-child.pid, "SIGINT");
  expect((await done).stderr).toContain("context canceled");
  for (const flags of EXPORT_FLAGS) {
    expect(await replayed(made, PLAN, flags)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("context canceled"),
    });
  }
});

test("k8s-empty-block-crash loses its provider, and shows the panic", async () => {
  const made = await (await scenario("k8s-empty-block-crash")).serve(startKubernetes);
  await made.run(...APPLY);
  for (const flags of EXPORT_FLAGS) {
    const { status, stderr } = await replayed(made, APPLY, flags);
    expect([status, errorTitles(stderr)[0]], stderr).toEqual([1, "Plugin did not respond"]);
    expect(stderr).toContain("expandContainerEnvFrom");
  }
});
