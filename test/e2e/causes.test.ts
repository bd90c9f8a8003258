/** The cases of test/scenarios/causes that need no large server, and the other kinds of cause, on real binaries. */
import { describe, expect, test } from "vitest";
import { startNullDroppingStore, startObjectStore, startPostgres, startSilentServer } from "../../scripts/servers.js";
import { OPENTOFU, providerBinary, TERRAFORM } from "../../scripts/toolbox.js";
import { caseProject, PLAN, problemsIn, recordCase, sql, startTrustingPostgres } from "../support/causes.js";
import { APPLY, configured, eventually, requiring, scenario } from "../support/harness.js";
import { expectNoLeak } from "../support/leaks.js";
import { scriptedProject } from "../support/scripted-project.js";

const about = (findings, address: string) => findings.filter((finding) => finding.address === address);

test.each([TERRAFORM, OPENTOFU])("deferred-data-replaces, on %s", async (core) => {
  const { whole, alone, text } = await recordCase("deferred-data-replaces", { core });
  const replacement = {
    rule: "replacement",
    path: '.keepers["zone"]',
    values: { stored: "north\n", planned: { $unknown: {} }, replanned: "north\n" },
    message: expect.stringContaining("needless"),
    cause: {
      kind: "upstream",
      certain: true,
      address: "data.local_file.zone",
      cause: { address: "null_resource.deploy", message: expect.stringContaining("depends_on") },
    },
  };
  for (const findings of [whole, alone]) expect(about(findings, "random_pet.server")).toMatchObject([replacement]);
  expect(about(whole, "random_pet.server")[0].cause.cause.cause.kind).toBe("configuration");
  expect(text).toMatch(/^note {2}random_pet\.server {2}replacement/);
});

test("the apply of a saved plan is explained with the findings of that plan", async () => {
  const made = await configured(`${requiring({ null: "3.3.0" })}
    resource "null_resource" "stamped" {
      triggers = { at = timestamp() }
    }`);
  await made.record(...APPLY);
  await made.record("plan", "-out=saved");
  await made.record("apply", "saved");
  expect(await made.json("explain")).toMatchObject([
    { rule: "replacement", session: 2, applied_in: 3, cause: { kind: "volatile-input" } },
  ]);
  expect(await made.tfwire("explain", "--fail-on", "replacement")).toMatchObject({ status: 1 });
  expect(await made.json("explain", "--session", "3")).toEqual([]);

  await made.must(["terraform", "plan", "-out=saved"]);
  await made.must(["tfwire", "run", "--db", "alone.db", "--", "terraform", "apply", "saved"]);
  expect((await made.tfwire("explain", "--db", "alone.db")).stderr).toContain("record the command that makes it");
});

test("handshake-stdout-first", async () => {
  const made = caseProject("handshake-stdout-first");
  Object.assign(made.env, {
    REAL_PROVIDER: providerBinary("null", "3.3.0"),
    TF_CLI_CONFIG_FILE: made.path("cli.tfrc"),
  });
  await made.run(...PLAN);
  expect(await made.findings()).toMatchObject([{ rule: "handshake", printed: "loading settings" }]);
  await made.must(["tfwire", "export", "-o", "f.json"]);
  const verify = (binary: string) => made.tfwire("verify", "f.json", "--provider", binary);
  expect(await verify("plugins/terraform-provider-null")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("handshake"),
  });
  expect(await verify(providerBinary("null", "3.3.0"))).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("Fixed, the build starts"),
  });
});

test("http-hang is a finding while it hangs, and after the interrupt", async () => {
  const made = await (await caseProject("http-hang").init()).serve(startSilentServer);
  const { child, done } = made.start(made.recorded(...PLAN));
  const stuck = {
    rule: "unfinished-call",
    address: 'data.http.probe["stuck"]',
    message: expect.stringMatching(/^ReadDataSource .*\.request_timeout_ms/),
    values: { request: { url: expect.stringMatching(/\/stuck$/), request_timeout_ms: null } },
  };
  const [first] = await eventually(async () => {
    const findings = await made.findings();
    expect(findings).toMatchObject([{ ...stuck, severity: "note" }]);
    return findings;
  });
  await eventually(async () => expect((await made.findings())[0].waited_ms).toBeGreaterThan(first.waited_ms));
  process.kill(-child.pid, "SIGINT");
  await done;
  const errors = await made.errors();
  expect(errors).toMatchObject([stuck, { rule: "diagnostic" }]);
  expect(errors[0].waited_ms).toBeGreaterThan(first.waited_ms);
  expect((await made.tfwire("explain")).stdout.match(/^error/gm)).toHaveLength(1);
});

test("legacy-ignore-changes", async () => {
  const { output, whole, alone, text } = await recordCase("legacy-ignore-changes");
  expect(output).toContain("No changes");
  expect([whole, alone]).toEqual([[], []]);
  expect(text).toMatch(/^All is well in session 2: .*\n$/);
});

test("local-edited-vanishes", async () => {
  const { whole, alone } = await recordCase("local-edited-vanishes");
  const cause = { kind: "vanished", message: expect.stringContaining("ignore_changes cannot stop") };
  expect(whole).toMatchObject([{ rule: "perpetual-diff", address: "local_file.starter", actual: null, cause }]);
  expect(alone).toMatchObject([{ rule: "planned-change", address: "local_file.starter", cause }]);
});

test("pg-default-privileges-absent", async () => {
  const { whole } = await recordCase("pg-default-privileges-absent");
  expect(whole).toMatchObject([
    {
      rule: "inconsistent-result",
      address: "postgresql_default_privileges.own_schemas",
      actual: null,
      cause: { kind: "vanished" },
      log: { message: expect.stringContaining("no default privileges for role builder") },
    },
  ]);
});

test("pg-encoding-case", async () => {
  const { whole, alone } = await recordCase("pg-encoding-case");
  const replacement = { rule: "replacement", address: "postgresql_database.orders", path: ".encoding" };
  expect(whole).toMatchObject([
    {
      ...replacement,
      blame: "provider",
      expected: "utf8",
      actual: "UTF8",
      cause: { kind: "respelled", certain: true },
    },
  ]);
  expect(alone).toMatchObject([{ ...replacement, blame: "unknown", cause: { kind: "respelled", certain: false } }]);
});

test("pg-grant-all", async () => {
  const { whole, alone } = await recordCase("pg-grant-all");
  const change = {
    address: "postgresql_grant.tables",
    path: ".privileges",
    expected: ["ALL"],
    actual: { length: 8 },
    http_switch: expect.stringContaining("TF_LOG"),
  };
  expect(whole).toMatchObject([{ ...change, rule: "perpetual-diff" }]);
  expect(alone).toMatchObject([
    { ...change, rule: "planned-change", advice: expect.stringContaining("`terraform apply`") },
  ]);
});

test("random-import-replaces", async () => {
  const { made, whole } = await recordCase("random-import-replaces");
  expect(whole).toMatchObject([
    {
      rule: "replacement",
      address: "random_password.db",
      path: ".special",
      blame: "unknown",
      values: { config: false, stored: true },
      cause: { kind: "import", certain: true },
    },
  ]);
  await expectNoLeak(made, ["CANARYimported012345"]);
});

test("replacement-cascade, with a plan that is saved and one that is not", async () => {
  const { made, whole, text } = await recordCase("replacement-cascade");
  await made.record(...PLAN, "-var", "rev=two", "-out=saved");
  for (const findings of [whole, await problemsIn(made)]) {
    expect(
      Object.fromEntries(findings.map(({ address, rule, cause }) => [address, [rule, cause.kind, cause.address]])),
    ).toEqual({
      "random_id.root": ["replacement", "configuration", undefined],
      "null_resource.child": ["replacement", "upstream", "random_id.root"],
      "random_pet.by": ["replacement", "requested", "random_id.root"],
      "random_pet.tainted": ["replacement", "requested", undefined],
    });
  }
  expect(text.match(/^ {2}replace /gm)).toHaveLength(4);
});

test("restapi-null-field-plan", async () => {
  const { whole, text } = await recordCase("restapi-null-field-plan");
  expect(whole[0]).toMatchObject({
    rule: "invalid-plan",
    address: "restapi_object.lamp",
    path: ".data",
    cause: { kind: "null-or-empty" },
  });
  expect(text).toMatch(/\.data in JSON \.note +null +\(absent\)/);
});

test("tls-upgrade-empty-subject", async () => {
  const { made, whole } = await recordCase("tls-upgrade-empty-subject");
  const cause = {
    kind: "null-or-empty",
    cause: { kind: "upgrade", message: expect.stringMatching(/3\.1\.0 .* 4\.0\.4/) },
  };
  const replacement = {
    rule: "replacement",
    address: "tls_self_signed_cert.site",
    blame: "provider",
    values: { stored: "", planned: null },
    cause,
  };
  expect(whole).toMatchObject(Array(7).fill(replacement));
  expect(whole[0].path).toBe(".subject[0].country");

  await made.must(["tfwire", "export", "--session", "all", "-o", "all.json"]);
  await made.must(["tfwire", "export", "-o", "last.json"]);
  for (const version of ["4.0.4", "4.3.0"]) {
    const rules = async (...args: string[]) =>
      (await made.json("verify", "--provider", providerBinary("tls", version), ...args)).map(({ rule }) => rule);
    for (const args of [["all.json", "--apply"], ["all.json"], ["last.json"]])
      expect(new Set(await rules(...args))).toEqual(new Set(["not-checked", "replacement"]));
  }
});

describe("the kinds that those cases do not have", () => {
  const NULL_AND_LOCAL = requiring({ null: "3.3.0", local: "2.9.0" });

  test("volatile-input, through a local and a module", async () => {
    const made = await configured(NULL_AND_LOCAL);
    made.write(
      "part/main.tf",
      `${NULL_AND_LOCAL}variable "stamp" {}\nresource "null_resource" "a" {\n triggers = { at = var.stamp }\n}\n`,
    );
    made.write(
      "main.tf",
      'locals { now = timestamp() }\nmodule "part" {\n source = "./part"\n stamp = "at ${local.now}"\n}\n',
    );
    await (await made.init()).record(...APPLY);
    await made.record(...PLAN);
    expect(await problemsIn(made)).toMatchObject([
      { address: "module.part.null_resource.a", blame: "input", cause: { kind: "volatile-input", certain: true } },
    ]);
  });

  test("upstream, from a data source whose answer moved, with only the plan recorded", async () => {
    const made = await configured(
      `${NULL_AND_LOCAL}data "local_file" "in" { filename = "in.txt" }\nresource "null_resource" "a" {\n triggers = { text = upper(data.local_file.in.content) }\n}\n`,
    );
    made.write("in.txt", "one");
    await made.must([made.coreName, ...APPLY]);
    made.write("in.txt", "two");
    await made.record(...PLAN);
    expect(await problemsIn(made)).toMatchObject([
      { cause: { kind: "upstream", certain: true, address: "data.local_file.in", path: ".content" } },
    ]);
  });

  test("other-object, when the destroy of a deposed object removes its successor", async () => {
    const made = await configured(
      `${NULL_AND_LOCAL}resource "local_file" "a" {\n filename = "a.txt"\n content = "text"\n lifecycle { create_before_destroy = true }\n}\n`,
    );
    await (await made.record(...APPLY)).record(...APPLY, "-replace=local_file.a");
    const [replacement] = await problemsIn(made);
    expect(made.has("a.txt")).toBe(false);
    expect(replacement).toMatchObject({
      cause: { kind: "requested" },
      message: expect.stringContaining("may be gone too"),
    });
    await made.record(...PLAN);
    expect(await problemsIn(made)).toMatchObject([
      { cause: { kind: "other-object", certain: true, call: replacement.deposed_destroy } },
    ]);
  });

  test("server-added", async () => {
    const made = await (await caseProject("restapi-null-field-plan").init()).serve(startNullDroppingStore);
    made.edit("main.tf", ", note = null", "");
    await (await made.record(...APPLY)).record(...PLAN);
    expect(await problemsIn(made)).toMatchObject([
      { rule: "perpetual-diff", inner_path: ".revision", cause: { kind: "server-added" } },
    ]);
  });

  test("outside-change", async () => {
    const made = await (await caseProject("pg-encoding-case").init()).serve(startTrustingPostgres);
    made.edit("main.tf", '"utf8"', '"UTF8"');
    await (await made.record(...APPLY)).record(...PLAN);
    await sql("alter database orders connection limit 5")(made);
    await made.record(...PLAN);
    expect(await problemsIn(made)).toMatchObject([
      {
        rule: "planned-change",
        path: ".connection_limit",
        blame: "unknown",
        cause: { kind: "outside-change", certain: true },
      },
    ]);
  });

  // No released provider makes a move between types that succeeds.
  test("move", async () => {
    const renaming = {
      MoveResourceState: (_request, { target_state }) => ({ target_state: { ...target_state, name: "moved" } }),
    };
    const made = await scriptedProject('resource "scripted_other" "a" {\n name = "a"\n}\n', renaming);
    await made.record(...APPLY);
    made.edit(
      "main.tf",
      /resource "scripted_other"/,
      'moved {\n from = scripted_other.a\n to = scripted_thing.a\n}\nresource "scripted_thing"',
    );
    await made.record(...PLAN);
    expect(await problemsIn(made)).toMatchObject([{ path: ".name", cause: { kind: "move", certain: true } }]);
  });
});

test.each([
  ["lifecycle", undefined, ["-var", "step=2"]],
  ["values", undefined, []],
  ["modern", undefined, []],
  ["secrets", startPostgres, []],
  ["protocol6", startObjectStore, ["-var", "size=2"]],
])("the healthy scenario %s takes a few lines, and blames no provider", async (name, server, change) => {
  const made = await scenario(name);
  if (server) await made.serve(server);
  await (await (await made.record(...APPLY)).record(...APPLY, ...change)).record(...PLAN, ...change);
  const { stdout, status } = await made.tfwire("explain", "--session", "all");
  expect(stdout).not.toMatch(/blame: (provider|unknown)/);
  expect(stdout.split("\n").length).toBeLessThan(20);
  expect(status).toBe(0);
});
