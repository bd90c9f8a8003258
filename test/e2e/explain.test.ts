import { copyFileSync } from "node:fs";
import { expect, test } from "vitest";
import { startObjectStore } from "../../scripts/servers.js";
import { OPENTOFU } from "../../scripts/toolbox.js";
import { APPLY, configured, DESTROY, errorTitles, requiring, scenario, shared } from "../support/harness.js";

const titles = (findings) => findings.map((finding) => finding.core_title).sort();

test("bug-inconsistent-result", async () => {
  const made = await scenario("bug-inconsistent-result");
  const { status, stderr } = await made.run(...APPLY);
  const findings = await made.findings();
  expect(findings).toMatchObject([
    {
      rule: "inconsistent-result",
      severity: "error",
      blame: "provider",
      type: "random_shuffle",
      address: "random_shuffle.none",
      path: ".result_count",
      expected: 0,
      actual: 3,
    },
  ]);
  expect(titles(findings)).toEqual(errorTitles(stderr));
  expect(status).toBe(1);
  expect(stderr).toMatch(
    /^Error: [\s\S]*^error {2}random_shuffle\.none[\s\S]*planned {2}0\n +applied {2}3[\s\S]*^tfwire: recorded .*\n$/m,
  );
  const statuses = await Promise.all(
    [[], ["--fail-on", "never"]].map(async (flags) => (await made.tfwire("explain", ...flags)).status),
  );
  expect(statuses).toEqual([1, 0]);
});

test("bug-final-plan", async () => {
  const made = await (await scenario("bug-final-plan")).record(...APPLY);
  const { stderr } = await made.run(...APPLY, "-var", "days=40");
  const findings = await made.errors();
  expect(findings.map(({ path, expected, actual }) => [path, expected, actual])).toEqual([
    [".day", 1, 10],
    [".month", 1, 2],
    [".rfc3339", "0001-01-01T00:00:00Z", "2030-02-10T00:00:00Z"],
    [".unix", -62135596800, 1896912000],
    [".year", 1, 2030],
  ]);
  expect(findings[0]).toMatchObject({
    rule: "inconsistent-final-plan",
    blame: "provider",
    address: "time_offset.expiry",
    cause: { kind: "unknown-input", certain: true, path: ".offset_days" },
  });
  expect(titles(findings)).toEqual(errorTitles(stderr));

  const differences = await made.json("diff", ...findings[0].calls.map(String));
  expect(differences).toContainEqual({ path: ".request.config.offset_days", before: { $unknown: {} }, after: 40 });
  expect((await made.tfwire("show", "time_offset.expiry")).stdout).toMatch(
    /PATH +CONFIG +PRIOR +PLANNED +RE-PLANNED\n[\s\S]*\.year +null +2030 +1 +2030/,
  );
});

test("bug-invalid-plan", async () => {
  const made = await (await scenario("bug-invalid-plan")).record(...APPLY);
  const { stderr } = await made.run(...APPLY, "-var", "deadline=2091-01-01T00:00:00Z");
  const errors = await made.errors();
  expect(errors).toMatchObject([
    {
      rule: "invalid-plan",
      address: "time_rotating.key",
      path: ".rotation_rfc3339",
      expected: { $unknown: {} },
      actual: "0001-01-01T00:00:00Z",
      prior: "2090-01-01T00:00:00Z",
    },
  ]);
  expect(titles(errors)).toEqual(errorTitles(stderr));
});

test("bug-crash puts the culprit first, which the provider's log proves", async () => {
  const made = await scenario("bug-crash");
  await made.run(...APPLY);
  const [crash, ...others] = await made.findings();
  expect(others).toEqual([]);
  expect(crash).toMatchObject({
    rule: "crash",
    blame: "provider",
    type: "random_string",
    exit_status: 2,
    guess: false,
    panic: expect.stringMatching(/^panic: crypto\/rand/),
  });
  const lost = await made.calls("status:dropped", "type:random");
  expect([...crash.calls].sort()).toEqual(lost.map(({ id }) => id).sort());
  expect(lost.find(({ id }) => id === crash.calls[0]).type).toBe("random_string");
});

test("bug-perpetual-diff", async () => {
  const made = await (await scenario("bug-perpetual-diff")).record(...APPLY);
  expect((await made.run("plan", "-detailed-exitcode")).status).toBe(2);
  expect(await made.findings()).toMatchObject([
    {
      rule: "perpetual-diff",
      severity: "note",
      address: "time_rotating.key",
      origin: "read",
      expected: { rotation_rfc3339: "2020-01-31T00:00:00Z" },
      actual: null,
    },
  ]);
});

test("bug-sensitive-final-plan is blamed on the input", async () => {
  const made = await (await scenario("bug-sensitive-final-plan", OPENTOFU)).record("plan", "-out=p");
  made.write("token.txt", "CANARY-token-two\n");
  const { stderr } = await made.run("apply", "-no-color", "p");
  const findings = await made.findings("--reveal");
  expect(findings).toMatchObject([
    {
      rule: "inconsistent-final-plan",
      blame: "input",
      address: "local_sensitive_file.copy",
      path: ".content",
      expected: "CANARY-token-one\n",
      actual: "CANARY-token-two\n",
    },
  ]);
  expect(titles(findings)).toEqual(errorTitles(stderr));
  expect(stderr + JSON.stringify(await made.findings())).not.toContain("CANARY");
});

test("bug-v6-precision-diff names the key inside the JSON, and the read", async () => {
  const made = await (await (await scenario("bug-v6-precision-diff")).serve(startObjectStore)).record(...APPLY);
  await made.record("plan");
  const [read] = await made.calls("method=ReadResource");
  expect(await made.findings()).toMatchObject([
    {
      rule: "perpetual-diff",
      address: "restapi_object.counter",
      path: ".data",
      inner_path: ".big",
      origin: "read",
      expected: { digits: "9007199254740993" },
      actual: 9007199254740992,
      calls: [read.id, expect.any(Number)],
    },
  ]);
});

test("bug-upgrade-replaces", async () => {
  const made = await (await scenario("bug-upgrade-replaces")).record(...APPLY);
  await made.record("plan");
  expect((await made.tfwire("explain", "--fail-on", "tolerated")).status).toBe(1);
  expect((await made.tfwire("explain")).status).toBe(0);
  for (const version of ["3.4.1", "3.4.2"]) {
    made.edit("main.tf", /3\.\d\.\d/, version);
    await (await made.init("-upgrade")).record("plan");
  }
  const notes = (await made.findings()).filter(
    ({ severity, path }) => severity !== "tolerated" && path.includes("keepers"),
  );
  expect(notes).toMatchObject([
    {
      rule: "replacement",
      session: 3,
      address: "random_password.db",
      core_path: ".keepers",
      path: '.keepers["rotated"]',
      expected: { $absent: true },
      actual: null,
      blame: "provider",
    },
    { rule: "perpetual-diff", session: 4, path: '.keepers["rotated"]' },
  ]);
  const [comparison] = await made.json("diff", "--sessions", "2", "3");
  expect(comparison.changes).toContainEqual({ path: ".action", before: "no-op", after: "replace" });
});

const lifecycle = shared(async () => {
  const made = await (await scenario("lifecycle")).record(...APPLY);
  const first = made.instances();
  await made.record(...APPLY, "-var", "step=2");
  const second = made.instances();
  await made.record(...DESTROY, "-var", "step=2");
  return { made, first, second };
});

test("lifecycle: one story for each resource, and no call with another's address", async () => {
  const { made, first, second } = await lifecycle();
  const stories = await made.json("resources", "--session", "all");
  expect(stories.map(({ address }) => address).sort()).toEqual(Object.keys(first).sort());
  expect(
    stories
      .filter(({ ambiguous }) => ambiguous)
      .map(({ address }) => address)
      .sort(),
  ).toEqual(
    Object.keys(first)
      .filter((address) => /twin|replica/.test(address))
      .sort(),
  );

  for (const { address, request, response, ambiguous } of await made.calls(
    "method=ReadResource,ApplyResourceChange,PlanResourceChange",
  )) {
    const id = (response.new_state ?? request.prior_state)?.id;
    if (id) expect([first[address]?.id, second[address]?.id]).toContain(id);
    else expect(Boolean(address)).toBe(!ambiguous);
  }
});

test("lifecycle: a story tells each step, what forced a replacement, and what turned unknown", async () => {
  const { made } = await lifecycle();
  const steps = async (address: string) =>
    (await made.json("show", address))[0].episodes.map(
      ({ action, calls }) => `${action}: ${calls.map(({ step }) => step).filter((step) => step !== "validate")}`,
    );
  expect(await steps("local_file.manifest")).toEqual([
    "create: plan,re-plan,create",
    "replace: upgrade,read,plan,replacement plan,upgrade,delete,re-plan,create",
    "delete: upgrade,read,plan,upgrade,plan,upgrade,delete",
  ]);
  expect((await steps("random_integer.port"))[0]).toBe("no-op: import,read,plan");
  const { changes } = (await made.json("show", "random_pet.release"))[0].episodes[1];
  expect(changes).toContainEqual(
    expect.objectContaining({ path: '.keepers["step"]', prior: "1", applied: "2", forces_replacement: true }),
  );
  expect(changes).toContainEqual(expect.objectContaining({ path: ".id", turned_unknown: true }));
});

test("lifecycle: stats add up", async () => {
  const { made } = await lifecycle();
  const [stats] = await made.json("stats", "--session", "all");
  const counts = Object.fromEntries(stats.by_method.map(({ name, count }) => [name, count]));
  expect(counts).toMatchObject({
    PlanResourceChange: 63,
    ApplyResourceChange: 28,
    UpgradeResourceState: 49,
    ReadResource: 24,
    ReadDataSource: 3,
    GetProviderSchema: 12,
  });
  expect(stats.launches.reduce((total, { count }) => total + count, 0)).toBe(62);
  expect(stats.idle_ms).toBeLessThan(stats.wall_ms);
  expect(stats.peak_concurrency).toBeGreaterThan(1);
  expect(stats.slowest[0].duration_ms).toBe(Math.max(...stats.by_method.map(({ max_ms }) => max_ms)));
});

/** A fixture with one instance of each type, in which calls name only their type. */
function withoutAddresses(text: string) {
  const fixture = JSON.parse(text);
  for (const call of fixture.sessions.flatMap(({ launches }) => launches.flatMap(({ calls }) => calls))) {
    if (!call.address) continue;
    const [type] = call.address.split(".");
    const values = { ...fixture.resources[`${type}.*`]?.values, ...fixture.resources[call.address]?.values };
    fixture.resources[`${type}.*`] = { values };
    call.request.type_name = type;
    delete call.address;
  }
  return JSON.stringify(fixture);
}

test("with the state out of sight there are no addresses, until a state or plan is given", async () => {
  const source = `${requiring({ random: "3.9.0" })}resource "random_pet" "a" {}\nresource "random_id" "b" {\n byte_length = 2\n}\n`;
  const made = await configured(source);
  // As with a remote backend, tfwire finds no state where it looks.
  await made.must(["tfwire", "run", "--", "sh", "-c", "terraform plan -out=p && terraform apply -auto-approve"]);
  copyFileSync(made.path("terraform.tfstate"), made.path("pulled.json"));
  made.write("plan.json", (await made.core("show", "-json", "p")).stdout);
  made.write("state.json", (await made.core("show", "-json")).stdout);
  await made.must(["tfwire", "export", "--reveal", "-o", "named.json"]);
  made.write("bare.json", withoutAddresses(made.read("named.json")));

  const addresses = async (...args: string[]) =>
    [
      ...new Set((await made.json("calls", "--db", "bare.json", "method:plan", ...args)).map(({ address }) => address)),
    ].sort();
  expect(await addresses()).toEqual([null]);
  for (const given of [
    ["--state", "pulled.json"],
    ["--state", "state.json"],
    ["--plan", "p"],
    ["--plan", "plan.json"],
  ]) {
    expect((await addresses(...given)).filter(Boolean), given.join(" ")).toEqual(["random_id.b", "random_pet.a"]);
  }
  expect((await made.tfwire("calls", "--state", "main.tf")).stderr).toMatch(/main\.tf: line 1/);
});

test("without core's log, instances with the same state are not told apart, and a declined plan with aliases is no re-plan", async () => {
  const twins = 'resource "time_static" "twin" {\n count = 2\n rfc3339 = "2030-01-01T00:00:00Z"\n}\n';
  const aliased =
    'provider "random" {\n alias = "b"\n}\nresource "random_id" "a" {\n byte_length = 1\n}\nresource "random_id" "b" {\n provider = random.b\n byte_length = 2\n}\n';
  const made = await configured(requiring({ time: "0.14.0", random: "3.9.0" }) + twins + aliased);
  made.env.TF_TEMP_LOG_PATH = made.write("own.log", "");
  expect((await made.exec(made.recorded("apply", "-parallelism=1"), { input: "no\n" })).status).toBe(1);
  await (await made.record(...APPLY)).record("plan");

  expect(await made.findings()).toEqual([]);
  expect(
    (await made.calls("type:time_static", "method=ApplyResourceChange,ReadResource")).map(({ address, ambiguous }) => [
      address,
      ambiguous,
    ]),
  ).toEqual(Array(4).fill([null, true]));
  const stories = await made.json("show", "time_static.twin");
  expect(stories.map(({ candidates }) => candidates)).toEqual(
    Array(2).fill(["time_static.twin[0]", "time_static.twin[1]"]),
  );
});
