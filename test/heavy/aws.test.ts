/** The real aws provider against moto. */
import { cpSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { startMoto } from "../../scripts/servers.js";
import { expectNoSecrets } from "../support/expectations.js";
import { APPLY, scenario, shared } from "../support/harness.js";
import { expectSameState, exported, freshReplay, replaying, stateOf } from "../support/replaying.js";

const aws = shared(async () => {
  const made = await (await scenario("aws")).serve(startMoto);
  const { stderr: log } = await made.must(made.recorded(...APPLY), { env: { TF_LOG: "warn" } });
  await made.record("plan", "-detailed-exitcode");
  const { stdout: listed } = await made.must(made.recorded("query", "-no-color"));
  return { made, log, listed, fixture: await exported(made) };
});

test("the tolerated findings are the ones that core logs, path for path", async () => {
  const { made, log } = await aws();
  const warnings = [
    ...log.matchAll(
      /produced an (invalid plan|unexpected new value) for (\S+), but we are tolerating it.*\n.*\n((?: +- .*\n)+)/g,
    ),
  ];
  const logged = warnings.flatMap(([, kind, address, list]) =>
    [...list.matchAll(/- (\S+): /g)].map(
      ([, path]) => `${kind === "invalid plan" ? "invalid-plan" : "inconsistent-result"} ${address} ${path}`,
    ),
  );
  // A finding that both the plan and the re-plan have is listed once, with both calls.
  const found = (await made.json("explain", "--session", "1"))
    .filter(({ severity }) => severity === "tolerated")
    .flatMap(({ rule, address, path, calls }) => calls.map(() => `${rule} ${address} ${path}`));
  expect([warnings.length, logged.length]).toEqual([12, 64]);
  expect(found.sort()).toEqual(logged.sort());
});

test("the default output of a healthy apply and plan fits a screen", async () => {
  const { made } = await aws();
  const { stdout } = await made.tfwire("explain", "--session", "all");
  expect(stdout.split("\n").length, stdout).toBeLessThan(24);
  expect(stdout).toMatch(/\d+ harmless findings/);
});

test("everything decodes, nothing is an error, and no secret is shown", async () => {
  const { made } = await aws();
  expect(await made.errors()).toEqual([]);
  const calls = await made.calls("--reveal", "!method:schema");
  expect(JSON.stringify(calls)).not.toContain("$undecodable");
  expect(calls.find(({ method }) => method === "ListResource").response).toMatchObject([
    { resource_object: { name: "worker" }, identity: { identity_data: { name: "worker" } } },
  ]);
  const outputs = await Promise.all(
    [["calls", "--json"], ["logs"], ["explain"]].map((args) => made.tfwire(...args, "--session", "all")),
  );
  expectNoSecrets(outputs.map(({ stdout }) => stdout).join("") + made.read("fixture.json"), [
    "CANARY-aws-secret-key",
    "CANARY-write-only",
  ]);
});

test.each([1, 10])("the fixture is under 500 KB, and replays at parallelism %i", async (parallelism) => {
  const { made: recorded, fixture, listed } = await aws();
  expect(statSync(fixture).size).toBeLessThan(500_000);
  const made = await freshReplay(fixture, "aws");
  made.env.TF_VAR_port = recorded.env.TF_VAR_port;
  await made.must(replaying(made, [...APPLY, `-parallelism=${parallelism}`], "--strict"));
  expectSameState(stateOf(made), stateOf(recorded));
  await made.must(replaying(made, ["plan", "-detailed-exitcode"]));
  expect(listed).toContain((await made.must(replaying(made, ["query", "-no-color"]))).stdout.trim());
});

test("an import by identity and a refused move", async () => {
  const made = await (await (await scenario("aws-move-import")).serve(startMoto)).record(...APPLY);
  cpSync(made.path("step2"), made.directory, { recursive: true });
  await made.record(...APPLY);
  cpSync(made.path("step3"), made.directory, { recursive: true });
  expect((await made.run("plan")).status).toBe(1);
  expect(await made.calls("method:import")).toMatchObject([
    { address: "aws_iam_role.adopted", request: { identity: { identity_data: { name: "move-worker" } } } },
  ]);
  expect(await made.errors()).toMatchObject([
    { rule: "diagnostic", summary: "Unable to Move Resource State", address: "aws_security_group_rule.https" },
  ]);
});
