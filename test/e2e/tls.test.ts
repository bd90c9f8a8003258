/** Recording does not change whether core accepts a provider's TLS. test/plugin/ has many more such providers. */
import { expect, test } from "vitest";
import { OPENTOFU, program, TERRAFORM } from "../../scripts/toolbox.js";
import { readGoBuild } from "../../src/plugin/go-build.js";
import { errorTitles, project } from "../support/harness.js";
import { fakePlugin, overrideWith } from "../support/scripted-project.js";

const OLD_TERRAFORM = "terraform=1.5.7";
const LEGACY_TERRAFORM = "terraform=0.12.31";
/** This command launches the provider only once. */
const SCHEMA = ["providers", "schema", "-json"];
/** The direct run and the recorded one share a directory, and run at the same time. */
const PLAN = ["plan", "-no-color", "-lock=false"];
const VALIDATE = ["validate", "-no-color"];

async function expectAccepted(made, command: string[]) {
  const [direct, recorded] = await Promise.all([made.core(...command), made.run(...command)]);
  expect([direct.status, recorded.status], direct.stderr + recorded.stderr).toEqual([0, 0]);
  expect(recorded.stderr).toMatch(/recorded [1-9]\d* calls/);
  expect(await made.findings()).toEqual([]);
}

test.each([
  [TERRAFORM, "no-alpn", "does not select h2 by ALPN"],
  [TERRAFORM, "cbc-only", "TLS_ECDHE_ECDSA_WITH_AES_256_CBC_SHA384"],
  [TERRAFORM, "client-eku", "lacks serverAuth"],
  [OPENTOFU, "cbc-sha1", "TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA"],
  [OLD_TERRAFORM, "common-name", "no SAN for localhost"],
])("%s refuses %s when recorded too, and a finding names the fault", async (core, quirk, fault) => {
  const made = project({ core });
  overrideWith(made, fakePlugin(quirk));
  const [direct, recorded] = await Promise.all([made.core(...PLAN), made.run(...PLAN)]);
  expect([direct.status, recorded.status]).toEqual([1, 1]);
  expect(errorTitles(recorded.stderr)).toEqual(errorTitles(direct.stderr));
  expect(await made.findings()).toMatchObject([{ rule: "handshake", message: expect.stringContaining(fault) }]);
});

test.each([
  [TERRAFORM, "no-alpn", { GRPC_ENFORCE_ALPN_ENABLED: "false" }],
  [OLD_TERRAFORM, "no-alpn", {}],
  [OLD_TERRAFORM, "cbc-sha1", {}],
])("%s accepts %s with the environment %j when recorded too", async (core, quirk, env) => {
  const made = project({ core });
  Object.assign(made.env, env);
  overrideWith(made, fakePlugin(quirk));
  await expectAccepted(made, VALIDATE);
});

test("Terraform 0.12 accepts a common name when recorded too", async () => {
  const made = project({ core: LEGACY_TERRAFORM });
  made.write("terraform-provider-scripted_v1.0.0", `#!/bin/sh\n${fakePlugin("common-name")}\n`, 0o755);
  made.write("main.tf", 'resource "scripted_thing" "a" {}\n');
  await expectAccepted(await made.init(), SCHEMA);
});

test.each([
  ["no-alpn", "ALPN", /does not select h2/, /Offer the application protocol h2/],
  ["cbc-only", "TLS", /none of core's cipher suites/, /AES-GCM/],
  ["client-eku", "TLS", /lacks serverAuth/, /Add serverAuth/],
])("doctor fails %s at %s", async (quirk, check, detail, advice) => {
  const made = project();
  const checks = await made.json("doctor", overrideWith(made, fakePlugin(quirk)));
  expect(checks.filter(({ status }) => status === "failed")).toMatchObject([
    { check, detail: expect.stringMatching(detail), advice: expect.stringMatching(advice) },
  ]);
});

test("doctor passes a provider that prints the certificate of its CA", async () => {
  const made = project();
  const checks = await made.json("doctor", overrideWith(made, fakePlugin("chain")));
  expect(new Set(checks.map(({ status }) => status))).toEqual(new Set(["ok"]));
});

test.each([
  [TERRAFORM, 80],
  [OPENTOFU, 76],
  [OLD_TERRAFORM, 53],
  [LEGACY_TERRAFORM, 27],
])("%s is built with grpc-go 1.%i", (core, grpcMinor) => {
  expect(readGoBuild(program(core))).toMatchObject({ grpcMinor, goMinor: expect.any(Number) });
});
