/** `verify` on the scenarios' broken and fixed releases, with each flag, and with all commands or only the last. */
import { expect, test } from "vitest";
import { KUBERNETES_TOKEN, startKubernetes, startObjectStore, startVault, VAULT_TOKEN } from "../../scripts/servers.js";
import { providerBinary } from "../../scripts/toolbox.js";
import { CASES, caseProject, PLAN, recordCase, sql, startTrustingPostgres } from "../support/causes.js";
import { APPLY, DESTROY, jsonLines, type Project, scenario } from "../support/harness.js";

/** The verdicts with no flag, with --read and with --apply. */
const FAILS = ["failed", "failed", "failed"];
const FIXED = ["fixed", "fixed", "fixed"];
const UNKNOWN = ["inconclusive", "inconclusive", "inconclusive"];
const withApply = (verdict: string) => ["inconclusive", "inconclusive", verdict];

async function exportBoth(made: Project) {
  const last = String((await made.json("sessions")).at(-1).id);
  await made.must(["tfwire", "export", "--session", "all", "-o", "all.json"]);
  await made.must(["tfwire", "export", "--session", last, "-o", "last.json"]);
}

/** The summary's verdict, or `fixed` for one that passed with a fix. Only a build that passes may have a fix. */
async function verdict(made: Project, fixture: string, build: string, ...flags: string[]) {
  const args = ["verify", fixture, "--provider", providerBinary(...build.split(" ")), "--json", "--isolate", ...flags];
  const { status, stdout, stderr } = await made.tfwire(...args);
  const [, word] = /^tfwire: (passed|failed|inconclusive): /m.exec(stderr) ?? [];
  expect(status, stderr).toBe(word === "failed" ? 1 : 0);
  const hasFix = jsonLines(stdout).some(({ rule }) => rule === "fixed");
  if (hasFix) expect(word, `${build} ${flags}: ${stderr}`).toBe("passed");
  return hasFix ? "fixed" : word;
}

async function verdicts(made: Project, fixture: string, build: string, ...settings: string[]) {
  const found = [];
  for (const flags of [[], ["--read"], ["--apply"]])
    found.push(await verdict(made, fixture, build, ...flags, ...settings));
  return found;
}

const set = (...settings: string[]) => settings.flatMap((setting) => ["--set", setting]);
const helmSettings = ({ env }: Project) =>
  set(`kubernetes.host=https://127.0.0.1:${env.TF_VAR_port}`, `kubernetes.token=${KUBERNETES_TOKEN}`);
const vaultSettings = ({ env }: Project) => set(`address=http://127.0.0.1:${env.TF_VAR_port}`, `token=${VAULT_TOKEN}`);

async function upgradeRandom(made: Project) {
  made.edit("main.tf", "3.1.0", "3.4.1");
  await made.init("-upgrade");
}

test.each([
  ["bug-inconsistent-result", [APPLY], { "random 3.6.0": withApply("failed"), "random 3.6.1": withApply("fixed") }],
  ["bug-crash", [APPLY], { "random 3.6.0": withApply("failed"), "random 3.6.1": FIXED }],
  ["bug-upgrade-replaces", [APPLY, upgradeRandom, PLAN], { "random 3.4.1": FAILS, "random 3.4.2": FIXED }],
  ["bug-final-plan", [APPLY, [...APPLY, "-var", "days=40"]], { "time 0.14.0": FAILS }],
  ["bug-invalid-plan", [APPLY, [...APPLY, "-var", "deadline=2091-01-01T00:00:00Z"]], { "time 0.14.0": FAILS }],
])("%s", async (name, steps, expected) => {
  const made = await scenario(name);
  for (const step of steps) await (typeof step === "function" ? step(made) : made.run(...step));
  await exportBoth(made);
  for (const [build, ofBuild] of Object.entries(expected)) {
    for (const fixture of ["all.json", "last.json"])
      expect(await verdicts(made, fixture, build), `${build} ${fixture}`).toEqual(ofBuild);
  }
});

test("tls-upgrade-empty-subject fails on both releases", async () => {
  const { made } = await recordCase("tls-upgrade-empty-subject");
  await exportBoth(made);
  for (const build of ["tls 4.0.4", "tls 4.3.0"]) {
    for (const fixture of ["all.json", "last.json"]) expect(await verdicts(made, fixture, build)).toEqual(FAILS);
  }
});

test.each([
  ["bug-perpetual-diff", "time 0.14.0", undefined],
  ["bug-v6-precision-diff", "restapi 3.0.0", startObjectStore],
])("%s fails with --apply, and is otherwise inconclusive", async (name, build, server) => {
  const made = await scenario(name);
  if (server) await made.serve(server);
  await (await made.record(...APPLY)).record(...PLAN);
  await exportBoth(made);
  expect(await verdicts(made, "last.json", build)).toEqual(UNKNOWN);
  expect(await verdicts(made, "all.json", build)).toEqual(withApply("failed"));
});

test.each(["pg-encoding-case", "pg-grant-all"])(
  "%s fails with --apply, and is otherwise inconclusive",
  async (name) => {
    const { made } = await recordCase(name);
    await exportBoth(made);
    await made.serve(startTrustingPostgres);
    await sql("create table things(n int)")(made);
    const settings = set(`port=${made.env.TF_VAR_port}`);
    expect(await verdicts(made, "all.json", "postgresql 1.26.0", ...settings)).toEqual(withApply("failed"));
    expect(await verdicts(made, "last.json", "postgresql 1.26.0", ...settings)).toEqual(UNKNOWN);
  },
);

// The provider's order is random, and a recording in which it is the configured one has no fault.
test("vault-vhost-order fails on 5.8.0, and is fixed by 5.9.0, which then destroys all", { retry: 5 }, async () => {
  const made = await (await caseProject("vault-vhost-order").init()).serve(startVault);
  for (const command of [APPLY, APPLY, PLAN, DESTROY]) await made.record(...command);
  await exportBoth(made);
  expect(await verdicts(made, "all.json", "vault 5.9.0", ...vaultSettings(made))).toEqual(withApply("fixed"));
  // This creates the same mount again, which Vault refuses unless the last run has deleted it.
  expect(await verdict(made, "all.json", "vault 5.9.0", "--apply", "--strict", ...vaultSettings(made))).toBe("fixed");
  expect(await verdicts(made, "all.json", "vault 5.8.0", ...vaultSettings(made))).toEqual(withApply("failed"));
});

test("helm-state-upgrade fails on 3.0.0, and is fixed by 3.0.2", async () => {
  const { made } = await recordCase("helm-state-upgrade");
  await exportBoth(made);
  await made.serve(startKubernetes);
  for (const fixture of ["all.json", "last.json"]) {
    expect(await verdicts(made, fixture, "helm 3.0.0", ...helmSettings(made))).toEqual(FAILS);
    expect(await verdicts(made, fixture, "helm 3.0.2", ...helmSettings(made))).toEqual(FIXED);
  }
});

test("helm-chart-bump fails on 3.0.2, and is fixed by 3.1.2, given a release of the earlier chart", async () => {
  const { made } = await recordCase("helm-chart-bump");
  await exportBoth(made);
  await made.must(["tfwire", "export", "--session", "1", "-o", "first.json"]);
  const [, bumpChart] = CASES["helm-chart-bump"].steps;
  for (const [build, expected] of [
    ["helm 3.0.2", "failed"],
    ["helm 3.1.2", "fixed"],
  ]) {
    await made.serve(startKubernetes);
    made.edit("chart/Chart.yaml", "0.2.0", "0.1.0");
    expect(await verdict(made, "first.json", "helm 3.0.2", "--apply", ...helmSettings(made))).toBe("passed");
    bumpChart(made);
    expect(await verdicts(made, "last.json", build, ...helmSettings(made))).toEqual(withApply(expected));
  }
});
