/** `repro` on the cases of test/scenarios/causes. The maintainer has only the fixture, and a new server. */
import { cpSync, readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { KUBERNETES_TOKEN, startKubernetes, startSilentServer, VAULT_TOKEN } from "../../scripts/servers.js";
import { providerBinary } from "../../scripts/toolbox.js";
import { CASES, caseProject, PLAN, runSteps, sql, writeToVault } from "../support/causes.js";
import { APPLY, eventually, type Project, project } from "../support/harness.js";
import { expectReproduced, readmeOf, runFirstSteps, runReproduction, startIn } from "../support/reproductions.js";

/** Records a case, and returns a new project that has its fixture. `session` is as for `export`. */
async function reported(reporter: Project, { server, steps }, session = "all") {
  const running = await server?.();
  Object.assign(reporter.env, running?.env);
  await runSteps(reporter, steps).finally(() => running?.close());
  const maintainer = project();
  const chosen = session === "last" ? [] : ["--session", session];
  await reporter.must(["tfwire", "export", ...chosen, "-o", maintainer.path("bug.json")]);
  return maintainer;
}

/** Writes the reproduction, and points it at a new server. */
async function writeFor(maintainer: Project, reporter: Project, server) {
  await maintainer.must(["tfwire", "repro", "bug.json", "-o", "repro"]);
  if (!server) return;
  await maintainer.serve(server);
  maintainer.env.TF_VAR_token = server === startKubernetes ? KUBERNETES_TOKEN : VAULT_TOKEN;
  for (const name of readdirSync(maintainer.path("repro"), { recursive: true, encoding: "utf8" })) {
    if (!name.endsWith(".tf")) continue;
    const text = maintainer.read(`repro/${name}`);
    maintainer.write(`repro/${name}`, text.replaceAll(reporter.env.TF_VAR_port, maintainer.env.TF_VAR_port));
  }
}

async function prepared(name: string, session?: string) {
  const reporter = await caseProject(name).init();
  const maintainer = await reported(reporter, CASES[name], session);
  await writeFor(maintainer, reporter, CASES[name].server);
  await PREPARATIONS[name]?.(maintainer, reporter);
  return maintainer;
}

async function copyChart(maintainer: Project, reporter: Project) {
  expect(readmeOf(maintainer, "repro").text).toContain("The configuration names `./chart`");
  cpSync(reporter.path("chart"), maintainer.path("repro/chart"), { recursive: true });
}

/** What a case needs that no call has: data in the API, or a file that the provider reads. */
const PREPARATIONS = {
  "pg-grant-all": sql("create table things(n int)"),
  "vault-ephemeral-number": writeToVault("mixed", { user: "app", pool: 5 }),
  "helm-bcrypt-never-settles": copyChart,
  "helm-state-upgrade": copyChart,
  "helm-chart-bump": copyChart,
};

/** What core prints in each case, beyond the line that the README expects. */
const SYMPTOMS = {
  "aws-inline-rule-fight": /- from_port += 9100/,
  "aws-unknown-default-tag": /\.tags_all: new\s+element "stack" has appeared/,
  "deferred-data-replaces": /keepers .*forces replacement/,
  "helm-bcrypt-never-settles": /set_sensitive/,
  "helm-state-upgrade": /unsupported type\s+json.Delim/,
  "k8s-identity-after-timeout": /Unexpected Identity Change/,
  "k8s-quantity-respelled": /"2000m"\), but\s+now\s+cty.StringVal\("2"\)/,
  "k8s-secret-stringdata": /\.object/,
  "k8s-unknown-provider-token": /system:anonymous/,
  "legacy-ignore-changes": /No changes.*\.private_key_pem: sensitive planned value/s,
  "pg-default-privileges-absent": /Root\s+object\s+was\s+present,\s+but\s+now\s+absent/,
  "pg-encoding-case": /"UTF8" -> "utf8" # forces replacement/,
  "pg-grant-all": /\+ "ALL"/,
  "random-import-replaces": /special += true -> false # forces replacement/,
  "replacement-cascade": /forces replacement/,
  "restapi-null-field-plan": /restapi_object\.lamp\.data/,
  "tls-upgrade-empty-subject": /must be replaced.*1 unchanged block hidden/s,
  "vault-ephemeral-number": /can't unmarshal tftypes.Number/,
  "vault-two-owners": /kv\/b.*->.*kv\/a|kv\/a.*->.*kv\/b/s,
};

describe("from a fixture of all commands", () => {
  test.each(Object.keys(SYMPTOMS))("%s", async (name) => {
    expect(await expectReproduced(await prepared(name), "repro")).toMatch(SYMPTOMS[name]);
  });

  test("k8s-empty-block-crash", async () => {
    const reporter = await project({ scenario: "k8s-empty-block-crash" }).init();
    const maintainer = await reported(reporter, { server: startKubernetes, steps: [APPLY] });
    await writeFor(maintainer, reporter, startKubernetes);
    expect(maintainer.read("repro/main.tf").match(/^resource .*/gm)).toEqual([
      'resource "kubernetes_deployment_v1" "worker" {',
    ]);
    expect(await expectReproduced(maintainer, "repro")).toContain("expandContainerEnvFrom");
  });

  test("http-hang", async () => {
    const reporter = await caseProject("http-hang").init();
    const interruptedPlan = async (made: Project) => {
      const { child, done } = made.start(made.recorded(...PLAN));
      await eventually(async () => expect(await made.findings()).toHaveLength(1));
      process.kill(-child.pid, "SIGINT");
      await done;
    };
    const maintainer = await reported(reporter, { server: startSilentServer, steps: [interruptedPlan] });
    await writeFor(maintainer, reporter, startSilentServer);
    const { text, commands } = readmeOf(maintainer, "repro");
    expect(text).toContain("The last command hangs");
    await runFirstSteps(maintainer, "repro");
    const { child, output } = startIn(maintainer, "repro", commands.at(-1));
    await eventually(() => expect(output()).toContain("data.http.probe: Still reading"));
    process.kill(-child.pid, "SIGKILL");
  });
});

describe("from a fixture of the last command alone", () => {
  const names = [
    "aws-inline-rule-fight",
    "deferred-data-replaces",
    "helm-state-upgrade",
    "k8s-unknown-provider-token",
    "pg-encoding-case",
    "pg-grant-all",
    "random-import-replaces",
    "restapi-null-field-plan",
    "tls-upgrade-empty-subject",
    "vault-two-owners",
  ];
  test.each(names)("%s", async (name) => {
    expect(await expectReproduced(await prepared(name, "last"), "repro")).toMatch(SYMPTOMS[name]);
  });
});

describe("a case that no configuration shows", () => {
  test.each([
    ["kubectl-hidden-drift", "something other than Terraform changed the object"],
    ["k8s-slow-manifests", "how long the calls take depends on"],
  ])("%s is refused with the reason", async (name, reason) => {
    const maintainer = await reported(await caseProject(name).init(), CASES[name]);
    const { status, stderr } = await maintainer.tfwire("repro", "bug.json", "-o", "repro");
    expect({ status, stderr, isWritten: maintainer.has("repro") }).toEqual({
      status: 2,
      stderr: expect.stringContaining(reason),
      isWritten: false,
    });
  });

  test("handshake-stdout-first is refused with the reason", async () => {
    const reporter = caseProject("handshake-stdout-first");
    Object.assign(reporter.env, {
      REAL_PROVIDER: providerBinary("null", "3.3.0"),
      TF_CLI_CONFIG_FILE: reporter.path("cli.tfrc"),
    });
    const maintainer = await reported(reporter, { server: undefined, steps: [PLAN] });
    expect((await maintainer.tfwire("repro", "bug.json", "-o", "repro")).stderr).toContain("tfwire doctor");
  });

  test.each([
    ["local-edited-vanishes", "If something other than Terraform removed or changed the object"],
    ["helm-chart-bump", "If a file that the provider reads changed between the steps"],
  ])("%s needs a file to be edited, and its README says so", async (name, caveat) => {
    const maintainer = await prepared(name);
    const { text, expected } = readmeOf(maintainer, "repro");
    expect(text).toContain(caveat);
    expect((await runReproduction(maintainer, "repro")).output).not.toContain(expected[0]);
  });
});
