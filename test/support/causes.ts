/** The commands that lead to each case in test/scenarios/causes. Its README says what must come of them. */

import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { request } from "node:https";
import { join } from "node:path";
import { expect } from "vitest";
import {
  KUBERNETES_TOKEN,
  startKubernetes,
  startMoto,
  startNullDroppingStore,
  startPostgres,
  startVault,
  VAULT_TOKEN,
} from "../../scripts/servers.js";
import { POSTGRESQL, program } from "../../scripts/toolbox.js";
import { APPLY, DESTROY, type Project, project } from "./harness.js";

export const PLAN = ["plan", "-no-color"];

/** A core command, or something that happens between two of them. */
type Step = readonly string[] | ((made: Project) => unknown);

export const startTrustingPostgres = () => startPostgres("trust");

const upgradeProvider = (from: string, to: string) => async (made: Project) => {
  made.edit("main.tf", from, to);
  await made.init("-upgrade");
};

export const sql = (statement: string) => (made: Project) =>
  made.must([
    program(POSTGRESQL, "psql"),
    `postgres://postgres@127.0.0.1:${made.env.TF_VAR_port}/postgres`,
    `--command=${statement}`,
  ]);

export const writeToVault = (name: string, data: object) => async (made: Project) => {
  const url = `http://127.0.0.1:${made.env.TF_VAR_port}/v1/secret/data/${name}`;
  const options = { method: "POST", headers: { "x-vault-token": VAULT_TOKEN }, body: JSON.stringify({ data }) };
  // The engine refuses writes for a moment while it upgrades itself.
  await expect.poll(async () => (await fetch(url, options)).status, { timeout: 30_000 }).toBe(200);
};

const patchInCluster = (path: string, patch: object) => async (made: Project) => {
  const sent = request(`https://127.0.0.1:${made.env.TF_VAR_port}${path}`, {
    method: "PATCH",
    headers: { authorization: `Bearer ${KUBERNETES_TOKEN}`, "content-type": "application/merge-patch+json" },
    rejectUnauthorized: false,
  });
  const [response] = await once(sent.end(JSON.stringify(patch)), "response");
  expect(response.resume().statusCode).toBe(200);
};

export const CASES: Record<string, { server?; steps: Step[] }> = {
  "aws-deposed-detaches": {
    server: startMoto,
    steps: [APPLY, [...APPLY, "-var", "release=2"], [...PLAN, "-var", "release=2"]],
  },
  "aws-group-id-as-name": { server: startMoto, steps: [APPLY, PLAN] },
  "aws-secret-name-held": { server: startMoto, steps: [APPLY, DESTROY, APPLY] },
  "vault-ttl-seconds": { server: startVault, steps: [APPLY, PLAN] },
  "vault-vhost-order": { server: startVault, steps: [APPLY, PLAN] },
  "aws-inline-rule-fight": { server: startMoto, steps: [APPLY, PLAN] },
  "aws-unknown-default-tag": { server: startMoto, steps: [APPLY] },
  "deferred-data-replaces": { steps: [APPLY, [...APPLY, "-var", "release=2"]] },
  "helm-bcrypt-never-settles": { server: startKubernetes, steps: [APPLY, APPLY, PLAN] },
  "helm-chart-bump": {
    server: startKubernetes,
    steps: [APPLY, (made) => made.edit("chart/Chart.yaml", "0.1.0", "0.2.0"), APPLY],
  },
  "helm-state-upgrade": {
    server: startKubernetes,
    steps: [
      APPLY,
      (made) => made.edit("main.tf", "kubernetes {", "kubernetes = {"),
      upgradeProvider("2.17.0", "3.0.0"),
      PLAN,
    ],
  },
  "k8s-identity-after-timeout": { server: startKubernetes, steps: [APPLY, PLAN] },
  "k8s-quantity-respelled": { server: startKubernetes, steps: [APPLY] },
  "k8s-secret-stringdata": { server: startKubernetes, steps: [APPLY] },
  "k8s-slow-manifests": { server: startKubernetes, steps: [PLAN] },
  "k8s-unknown-provider-token": { server: startKubernetes, steps: [APPLY, [...PLAN, "-var", "nodes=2"]] },
  "kubectl-hidden-drift": {
    server: startKubernetes,
    steps: [
      APPLY,
      patchInCluster("/api/v1/namespaces/kube-public/resourcequotas/yaml", { spec: { hard: { "requests.cpu": "5" } } }),
      PLAN,
    ],
  },
  "legacy-ignore-changes": { steps: [APPLY, PLAN] },
  "local-edited-vanishes": { steps: [APPLY, (made) => appendFileSync(made.path("starter.txt"), "more\n"), PLAN] },
  "pg-default-privileges-absent": { server: startTrustingPostgres, steps: [APPLY] },
  "pg-encoding-case": { server: startTrustingPostgres, steps: [APPLY, PLAN] },
  "pg-grant-all": { server: startTrustingPostgres, steps: [sql("create table things(n int)"), APPLY, PLAN] },
  "random-import-replaces": { steps: [["import", "random_password.db", "CANARYimported012345"], PLAN] },
  "replacement-cascade": {
    steps: [APPLY, (made) => made.must([made.coreName, "taint", "random_pet.tainted"]), [...PLAN, "-var", "rev=two"]],
  },
  "restapi-null-field-plan": { server: startNullDroppingStore, steps: [APPLY, [...APPLY, "-var", "colour=blue"]] },
  "tls-upgrade-empty-subject": {
    steps: [APPLY, (made) => made.edit("main.tf", /key_algorithm.*/, ""), upgradeProvider("3.1.0", "4.0.4"), PLAN],
  },
  "vault-ephemeral-number": {
    server: startVault,
    steps: [writeToVault("mixed", { user: "CANARY-app", pool: 5 }), PLAN],
  },
  "vault-two-owners": { server: startVault, steps: [APPLY, APPLY, PLAN] },
  "waf-large-schema": { steps: [(made) => Object.assign(made.env, { AWS_EC2_METADATA_DISABLED: "true" }), PLAN] },
};

/** A fresh copy of a case's configuration. */
export const caseProject = (name: string, core?: string) => project({ scenario: join("causes", name), name, core });

/** Records a case's commands in a project, and returns what the last one printed. */
export async function runSteps(made: Project, steps: readonly Step[]) {
  let output = "";
  for (const step of steps) {
    if (typeof step === "function") await step(made);
    else output = await made.run(...step).then(({ stdout, stderr }) => stdout + stderr);
  }
  return output;
}

/** Records all of a case's commands. The recording `last.db` then has only the last of them. */
export async function recordCase(name: string, { core = undefined, env = {} } = {}) {
  const { server, steps } = CASES[name];
  const made = await caseProject(name, core).init();
  const running = await server?.();
  Object.assign(made.env, running?.env, env);
  const output = await runSteps(made, steps).finally(() => running?.close());
  await keepLastCommand(made);
  const session = String((await made.json("sessions")).at(-1).id);
  return {
    made,
    /** What the last command printed. */
    output,
    /** The errors and notes of the last command, with all commands recorded. */
    whole: await problemsIn(made, "--session", session),
    /** The same, with only that command recorded. */
    alone: await problemsIn(made, "--db", "last.db"),
    text: (await made.tfwire("explain")).stdout,
  };
}

async function keepLastCommand(made: Project) {
  await made.must(["cp", ".tfwire/recording.db", "last.db"]);
  await made.must(["tfwire", "prune", "--db", "last.db", "--keep", "1"]);
}

/** On a busy machine any call can be slow, so only the cases that are about that look at such notes. */
export async function problemsIn(made: Project, ...args: string[]) {
  const findings = await made.json("explain", ...args);
  return findings.filter(({ severity, rule }) => severity !== "tolerated" && rule !== "slow-calls");
}
