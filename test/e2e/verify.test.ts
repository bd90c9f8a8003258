import { existsSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { providerBinary } from "../../scripts/toolbox.js";
import { configure, fixtureText, secret } from "../fixture/scripted-fixture.js";
import {
  APPLY,
  configured,
  DESTROY,
  jsonLines,
  type Project,
  project,
  requiring,
  scenario,
} from "../support/harness.js";
import { exported } from "../support/replaying.js";
import { fakePlugin, overrideWith } from "../support/scripted-project.js";
import { creation } from "../verify/stories.js";

async function verify(made: Project, fixture: string, provider: string, ...flags: string[]) {
  const binary = provider.includes("@") ? provider : providerBinary(...provider.split(" "));
  const { status, stdout, stderr } = await made.tfwire("verify", fixture, "--provider", binary, "--json", ...flags);
  return { status, stderr, findings: jsonLines(stdout).filter(({ severity }) => severity !== "tolerated") };
}

async function failing(name: string, ...steps: (readonly string[])[]) {
  const made = await scenario(name);
  for (const step of steps) await made.run(...step);
  return [made, await exported(made)] as const;
}

test("bug-inconsistent-result fails on random 3.6.0 and passes on 3.6.1, with --apply", async () => {
  const [made, fixture] = await failing("bug-inconsistent-result", APPLY);
  expect(await verify(made, fixture, "random 3.6.0", "--apply")).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^tfwire: --apply: .* will now create/),
    findings: [
      { rule: "inconsistent-result", address: "random_shuffle.none", path: ".result_count", expected: 0, actual: 3 },
    ],
  });
  expect(await verify(made, fixture, "hashicorp/random@3.6.1", "--apply")).toMatchObject({
    status: 0,
    findings: [{ rule: "fixed", fixed_rule: "inconsistent-result" }],
  });
  expect(await verify(made, fixture, "random 3.6.0")).toMatchObject({
    status: 0,
    findings: [],
    stderr: expect.stringMatching(/1 recorded fault not checked: that needs --apply\n.*\ntfwire: inconclusive: /s),
  });
  expect(await verify(made, fixture, "random 3.6.1", "--strict")).toMatchObject({ status: 1, findings: [] });
});

test("bug-upgrade-replaces passes on 3.1.0, is a replacement on 3.4.1, and an update on 3.4.2", async () => {
  const [made, fixture] = await failing("bug-upgrade-replaces", APPLY, ["plan"]);
  expect(await verify(made, fixture, "random 3.1.0")).toMatchObject({ status: 0, findings: [] });
  expect(await verify(made, fixture, "random 3.4.1")).toMatchObject({
    status: 1,
    findings: [
      {
        rule: "changed-answer",
        recorded_action: "no-op",
        action: "replace",
        core_path: ".keepers",
        path: '.keepers["rotated"]',
      },
    ],
  });
  const { status, findings } = await verify(made, fixture, "random 3.4.2");
  expect([status, ...new Set(findings.map(({ action }) => action))]).toEqual([1, "update"]);

  made.edit("main.tf", "3.1.0", "3.4.1");
  await (await made.init("-upgrade")).record("plan");
  const upgraded = await exported(made);
  expect(await verify(made, upgraded, "random 3.4.1", "--apply")).toMatchObject({
    status: 1,
    findings: [{ rule: "replacement", severity: "error" }],
  });
  expect(await verify(made, upgraded, "random 3.4.2", "--apply", "--strict")).toMatchObject({
    status: 0,
    findings: [{ rule: "fixed", fixed_rule: "replacement" }],
  });
});

test("a crash fails, and passes as fixed on a build that refuses the configuration", async () => {
  const [made, fixture] = await failing("bug-crash", APPLY);
  expect(await verify(made, fixture, "random 3.6.0", "--apply")).toMatchObject({
    status: 1,
    findings: [{ rule: "crash", type: "random_string", panic: expect.stringMatching(/^panic: /) }],
  });
  expect(await verify(made, fixture, "random 3.6.1", "--apply", "--strict")).toMatchObject({
    status: 0,
    findings: [{ rule: "fixed", fixed_rule: "crash" }],
  });
});

test("a perpetual diff fails with --apply, which says what it creates and what it leaves", async () => {
  const [made, fixture] = await failing("bug-perpetual-diff", APPLY, ["plan"]);
  const { status, findings, stderr } = await verify(made, fixture, "time 0.14.0", "--apply");
  expect([status, findings]).toMatchObject([1, [{ rule: "perpetual-diff", severity: "error" }]]);
  expect(stderr).toContain("real objects:\n  create time_rotating.key\ntfwire: with no provider settings\n");
  expect(stderr).toContain('left 1 object standing, in no state file:\n  time_rotating.key, id "2020-01-01T00:00:00Z"');
});

describe("with a scripted build", () => {
  const scripted = (calls: object[], script: string) => {
    const made = project();
    made.write("fixture.json", fixtureText([calls]));
    const binary = overrideWith(made, script);
    return [
      made,
      (...flags: string[]) => made.tfwire("verify", "fixture.json", "--provider", binary, ...flags),
    ] as const;
  };

  test.each([
    ["exits at once", "exit 0"],
    ["exits after its handshake", 'echo "1|6|unix|$PLUGIN_UNIX_SOCKET_DIR/none|grpc|"'],
  ])("one that %s fails, even on a fixture with no call", async (_name, script) => {
    const [, verifyWith] = scripted([], script);
    expect(await verifyWith()).toMatchObject({ status: 2, stderr: expect.stringContaining("tfwire doctor") });
  });

  test("--isolate gives an empty environment and home, and the preview is masked and escaped", async () => {
    const calls = [configure({ region: "\x1b[2J", api_key: secret(1) }), ...creation()];
    const [made, verifyWith] = scripted(calls, `/usr/bin/env > seen; /bin/ls -A "$HOME" > files; ${fakePlugin()}`);
    made.env.TFWIRE_SET_API_KEY = "CANARY-key";
    const { status, stderr } = await verifyWith("--isolate", "--apply");
    expect(status).toBe(0);
    expect(stderr).toContain('  api_key = "‹secret:1›"\n  region = "\\u001b[2J"\n');
    expect(made.read("seen")).not.toMatch(/SANDBOX|CANARY/);
    expect(made.read("files")).toBe("");
    expect(existsSync(/^HOME=(.*)/m.exec(made.read("seen"))[1])).toBe(false);

    await verifyWith();
    expect(made.read("seen")).toContain(`HOME=${made.env.HOME}\n`);
  });
});

test("with --read, an object that was never made and a stand-in that is refused are not checked, and do not fail", async () => {
  const resources = `resource "local_file" "a" {\n filename = "out/a"\n content = "x"\n}
resource "tls_private_key" "a" {\n algorithm = "ED25519"\n}
data "tls_public_key" "a" {\n private_key_pem = tls_private_key.a.private_key_pem\n}\n`;
  const made = await configured(requiring({ local: "2.9.0", tls: "4.3.0" }) + resources);
  const fixture = await exported(await (await made.record(...APPLY)).record("plan"));
  expect(await verify(project(), fixture, "tls 4.3.0", "--read")).toMatchObject({ status: 0, findings: [] });
  // Without its shape, the stand-in for a key is no key.
  made.write("fixture.json", JSON.stringify({ ...JSON.parse(made.read("fixture.json")), secrets: {} }));
  for (const [provider, reason] of [
    ["local 2.9.0", "does not exist here"],
    ["tls 4.3.0", "TFWIRE_SECRET_"],
  ]) {
    expect(await verify(project(), fixture, provider, "--read")).toMatchObject({
      status: 0,
      findings: [{ rule: "not-checked", message: expect.stringContaining(reason) }],
    });
  }
});

test("the provider reads the stand-in for a key of each algorithm, in PEM and in OpenSSH form", async () => {
  const resources = `resource "tls_private_key" "a" {\n for_each = toset(["RSA", "ECDSA", "ED25519"])\n algorithm = each.key\n ecdsa_curve = "P384"\n}
data "tls_public_key" "pem" {\n for_each = tls_private_key.a\n private_key_pem = each.value.private_key_pem\n}
data "tls_public_key" "ssh" {\n for_each = tls_private_key.a\n private_key_openssh = each.value.private_key_openssh\n}\n`;
  const made = await configured(requiring({ tls: "4.3.0" }) + resources);
  await made.must([made.coreName, ...APPLY]);
  const fixture = await exported(await made.record("plan"), "--stable");
  expect(await verify(project(), fixture, "tls 4.3.0", "--read", "--strict")).toMatchObject({
    status: 0,
    findings: [],
  });
});

test("an inconsistent final plan is found again without applying anything", async () => {
  const [made, fixture] = await failing("bug-final-plan", APPLY, [...APPLY, "-var", "days=40"]);
  const { status, findings } = await verify(made, fixture, "time 0.14.0");
  expect(status).toBe(1);
  expect(findings.filter(({ rule }) => rule === "inconsistent-final-plan").map(({ path }) => path)).toEqual([
    ".day",
    ".month",
    ".rfc3339",
    ".unix",
  ]);
});

test.each([
  [
    "lifecycle",
    [APPLY, [...APPLY, "-var", "step=2"], [...DESTROY, "-var", "step=2"]],
    ["random 3.9.0", "local 2.9.0", "null 3.3.0", "time 0.14.0"],
  ],
  ["values", [APPLY, ["plan"]], ["random 3.9.0", "tls 4.3.0", "archive 2.8.0", "cloudinit 2.4.0", "kubernetes 3.1.0"]],
  ["modern", [APPLY], ["random 3.9.0", "tls 4.3.0", "local 2.9.0", "time 0.14.0"]],
])(
  "a healthy fixture of %s passes on its own providers, and by default changes nothing",
  async (name, steps, providers) => {
    const [, fixture] = await failing(name, ...steps);
    const elsewhere = project();
    for (const flags of [[], ["--apply"]]) {
      for (const provider of providers)
        expect(await verify(elsewhere, fixture, provider, ...flags), `${provider} ${flags}`).toMatchObject({
          status: 0,
          findings: [],
        });
      expect(elsewhere.has("out")).toBe(flags.length > 0);
    }
    expect(elsewhere.processes()).toEqual([]);
  },
);
