/** The cases of test/scenarios/causes that need Kubernetes, Vault or the aws provider. */
import { expect, test } from "vitest";
import { startVault } from "../../scripts/servers.js";
import { caseProject, recordCase } from "../support/causes.js";
import { expectNoSecrets } from "../support/expectations.js";
import { APPLY } from "../support/harness.js";
import { expectNoLeak } from "../support/leaks.js";

const containing = (text: string) => expect.stringContaining(text);
const HTTP_LOG = { TF_LOG: "trace", TF_LOG_PATH: "/dev/null", TERRAFORM_VAULT_LOG_BODY: "true" };

test("aws-deposed-detaches", async () => {
  const { made, output, whole, alone } = await recordCase("aws-deposed-detaches");
  // Unless both applies succeed, no object is deposed and there is nothing to explain.
  expect((await made.json("sessions")).map(({ exit_status }) => exit_status)).toEqual([0, 0, 0]);
  expect(output).toContain("job_logs will be created");
  const address = "aws_iam_role_policy_attachment.job_logs";
  expect(whole).toMatchObject([
    { rule: "perpetual-diff", address, cause: { kind: "other-object", certain: true, message: containing("deposed") } },
  ]);
  expect(alone).toMatchObject([{ rule: "planned-change", address, cause: { kind: "vanished" } }]);
});

test("aws-group-id-as-name", async () => {
  const { whole, alone } = await recordCase("aws-group-id-as-name");
  const replacement = {
    rule: "replacement",
    path: ".security_groups",
    cause: { kind: "not-returned", path: ".vpc_security_group_ids" },
  };
  expect([whole, alone]).toMatchObject([[replacement], [replacement]]);
});

test("aws-inline-rule-fight", async () => {
  const { made, whole, alone } = await recordCase("aws-inline-rule-fight");
  const fight = {
    address: "aws_security_group.app",
    path: ".ingress",
    blame: "input",
    cause: { kind: "other-object", certain: true, address: "aws_security_group_rule.metrics" },
    http: { operation: "EC2/DescribeSecurityGroups", status: 200, response_body: containing("9100") },
  };
  expect(whole).toMatchObject([{ ...fight, rule: "perpetual-diff" }]);
  expect(alone).toMatchObject([{ ...fight, rule: "planned-change" }]);
  const [create] = await made.calls("method:apply", "type=aws_security_group_rule");
  expect(create.http).toContainEqual({
    method: "POST",
    url: "/",
    operation: "EC2/AuthorizeSecurityGroupIngress",
    status: 200,
    duration_ms: expect.any(Number),
  });
});

test("aws-secret-name-held", async () => {
  const { whole, alone } = await recordCase("aws-secret-name-held");
  expect(whole).toMatchObject([
    { rule: "diagnostic", cause: { kind: "other-object", certain: false, path: ".name" }, http: { status: 400 } },
  ]);
  expect(alone).toMatchObject([{ cause: { kind: "api-answer", certain: true } }]);
});

test("aws-unknown-default-tag", async () => {
  const { whole } = await recordCase("aws-unknown-default-tag");
  expect(whole).toMatchObject([
    {
      rule: "inconsistent-final-plan",
      address: "aws_vpc.net",
      path: '.tags_all["stack"]',
      cause: {
        kind: "unknown-setting",
        certain: true,
        path: '.default_tags[0].tags["stack"]',
        address: "random_id.stack",
      },
    },
  ]);
});

test("helm-bcrypt-never-settles", async () => {
  const { made, whole, alone } = await recordCase("helm-bcrypt-never-settles");
  const change = {
    address: "helm_release.wiki",
    path: ".set_sensitive[0].value",
    blame: "input",
    cause: { kind: "volatile-input", certain: true },
  };
  expect(whole).toMatchObject([{ ...change, rule: "perpetual-diff" }]);
  expect(alone).toMatchObject([{ ...change, rule: "planned-change" }]);
  expect((await made.tfwire("explain", "--all", "--session", "all")).stdout).not.toContain("$2a$");
});

test("helm-chart-bump", async () => {
  const { whole } = await recordCase("helm-chart-bump");
  expect(whole.find(({ path }) => path === ".metadata.version")).toMatchObject({
    rule: "inconsistent-result",
    address: "helm_release.blog",
    expected: "0.1.0",
    actual: "0.2.0",
    cause: { kind: "stale-computed", certain: true },
  });
  expect(whole.map(({ rule }) => rule)).not.toContain("perpetual-diff");
});

test("helm-state-upgrade", async () => {
  const { whole } = await recordCase("helm-state-upgrade");
  const cause = { kind: "upgrade", message: expect.stringMatching(/3\.0\.0 .* 2\.17\.0 wrote \(schema version 1\)/) };
  expect(whole).toMatchObject([
    { address: "helm_release.shop", blame: "provider", path: ".values", actual: [expect.any(String)], cause },
  ]);
});

test("k8s-identity-after-timeout", async () => {
  const { made, whole } = await recordCase("k8s-identity-after-timeout");
  const cause = { kind: "identity", message: expect.stringMatching(/failed create .* all 4 attributes null/) };
  expect(whole).toMatchObject([
    { rule: "diagnostic", address: "kubernetes_deployment_v1.slow", blame: "provider", cause },
  ]);
  expect((await made.tfwire("show", "kubernetes_deployment_v1.slow")).stdout).toMatch(
    /identity from create \d+ +\{api_version = null/,
  );
});

test("k8s-quantity-respelled, with the switch that it names, and then with the exchange", async () => {
  const result = {
    rule: "inconsistent-result",
    path: '.object.spec.hard["requests.cpu"]',
    expected: "2000m",
    actual: "2",
    cause: { kind: "respelled" },
  };
  expect((await recordCase("k8s-quantity-respelled")).whole).toMatchObject([
    { ...result, http_switch: containing("TF_LOG=trace") },
  ]);
  expect((await recordCase("k8s-quantity-respelled", { env: HTTP_LOG })).whole).toMatchObject([
    {
      ...result,
      http: { method: "PATCH", request_body: containing('"2000m"'), response_body: containing('"requests.cpu":"2"') },
    },
  ]);
});

test("k8s-secret-stringdata", async () => {
  const { made, whole } = await recordCase("k8s-secret-stringdata", { env: HTTP_LOG });
  expect(whole).toMatchObject([
    {
      rule: "inconsistent-result",
      path: ".object.stringData",
      actual: null,
      cause: { kind: "not-returned" },
      http: { status: 201 },
    },
  ]);
  await expectNoLeak(made, ["CANARY-db-password"]);
});

test("k8s-slow-manifests", async () => {
  const { made } = await recordCase("k8s-slow-manifests");
  const [note, ...others] = await made.findings();
  expect(others).toEqual([]);
  expect(note).toMatchObject({
    rule: "slow-calls",
    method: "PlanResourceChange",
    type: "kubernetes_manifest",
    count: 40,
    log_line: containing("client-side throttling"),
  });
});

test("k8s-unknown-provider-token", async () => {
  const { whole, alone } = await recordCase("k8s-unknown-provider-token");
  const error = (certain: boolean) => ({
    rule: "diagnostic",
    address: "kubernetes_config_map_v1.settings",
    cause: { kind: "unknown-setting", certain, path: ".token", address: "data.local_sensitive_file.token" },
  });
  expect([whole[0], alone[0]]).toMatchObject([error(true), error(false)]);
});

test("kubectl-hidden-drift", async () => {
  const { whole, alone } = await recordCase("kubectl-hidden-drift");
  const drift = {
    rule: "planned-change",
    path: ".live_manifest_incluster",
    blame: "unknown",
    cause: { kind: "outside-change" },
    log: { message: containing("spec.hard.requests.cpu, was: 2 now: 5") },
  };
  expect([whole, alone]).toMatchObject([[drift], [drift]]);
});

test("vault-ephemeral-number", async () => {
  const { made, whole } = await recordCase("vault-ephemeral-number", { env: HTTP_LOG });
  expect(whole).toMatchObject([
    {
      rule: "diagnostic",
      address: "ephemeral.vault_kv_secret_v2.app",
      blame: "provider",
      cause: { kind: "api-answer" },
      http: { url: "/v1/secret/data/mixed", response_body: containing('"pool"') },
    },
  ]);
  for (const command of [
    ["explain", "--format", "markdown"],
    ["explain", "--json"],
    ["show", String(whole[0].calls[0])],
  ]) {
    expectNoSecrets((await made.tfwire(...command)).stdout, ["CANARY-app", "test-root-token"]);
  }
});

test("vault-ttl-seconds", async () => {
  const { whole, alone } = await recordCase("vault-ttl-seconds");
  expect(whole).toMatchObject([
    { rule: "perpetual-diff", path: ".max_ttl", cause: { kind: "respelled", certain: true } },
  ]);
  expect(alone).toMatchObject([
    { rule: "planned-change", path: ".max_ttl", cause: { kind: "respelled", certain: false } },
  ]);
});

test("vault-two-owners", async () => {
  const { made, alone } = await recordCase("vault-two-owners");
  const fight = (own: string, other: string) => ({
    address: `vault_policy.${own}`,
    path: ".policy",
    cause: { kind: "other-object", certain: true, address: `vault_policy.${other}` },
  });
  expect(await made.findings()).toMatchObject(
    [fight("readers", "writers"), fight("writers", "readers")].map((each) => ({ ...each, rule: "perpetual-diff" })),
  );
  expect(alone).toMatchObject([fight("writers", "readers")]);
  const reads = await made.calls("method=ReadResource");
  expect(reads.map(({ address }) => address.split(".")[1]).sort()).toEqual([
    "readers",
    "readers",
    "writers",
    "writers",
  ]);
});

test("vault-two-owners without depends_on, so that core works on both at once", async () => {
  const made = await (await caseProject("vault-two-owners").init()).serve(startVault);
  made.edit("main.tf", /depends_on.*/, "");
  for (let round = 0; round < 5; round++) await made.record(...APPLY);

  const plans = await made.calls("method=PlanResourceChange");
  const ownerOf = ({ policy }) => (policy.includes("kv/a") ? "vault_policy.readers" : "vault_policy.writers");
  expect(plans.map(({ address }) => address)).toEqual(plans.map(({ request }) => ownerOf(request.config)));
  const findings = await made.findings();
  expect(findings.filter(({ rule }) => rule === "perpetual-diff")).toHaveLength(4);
  expect(new Set(findings.map(({ blame, cause }) => `${blame} ${cause?.kind}`))).toEqual(
    new Set(["input other-object"]),
  );
});

// The provider's order is random, and is now and then the configured one.
test("vault-vhost-order", { retry: 5 }, async () => {
  const { whole } = await recordCase("vault-vhost-order");
  expect(whole).toMatchObject([
    { rule: "perpetual-diff", path: ".vhost", cause: { kind: "reordered", certain: true } },
  ]);
});

test("waf-large-schema", async () => {
  const { made } = await recordCase("waf-large-schema");
  const [note] = await made.findings();
  expect(note).toMatchObject({
    rule: "slow-calls",
    method: "PlanResourceChange",
    type: "aws_wafv2_web_acl_rule",
    count: 6,
    message: expect.stringMatching(/CPU time.*schema is very large/),
  });
  expect(note.schema_members).toBeGreaterThan(40_000);
});
