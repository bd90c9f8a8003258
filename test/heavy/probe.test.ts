/** `probe` on released providers. The real CLI has to confirm each error that it reports. */
import { expect, test } from "vitest";
import { sql, startTrustingPostgres } from "../support/causes.js";
import { APPLY, configured, DESTROY, type Project, project, requiring } from "../support/harness.js";
import { expectReproduced, probed } from "../support/reproductions.js";

async function expectAllConfirmed(made: Project, args: string[], label: string) {
  const result = await probed(made, [...args, "--apply", "--time", "20m", "-o", "bugs"]);
  expect(result.summary).toMatch(/^tfwire: (passed|failed): /m);
  expect(result.summary).not.toContain("the time ran out");
  for (const { repro } of result.errors) await expectReproduced(made, repro);
  console.log(`${label}: ${result.summary.trim().split("\n").at(-1)}`);
  return result;
}

test.each([
  ["random@3.9.0", "random_id crash"],
  ["time@0.14.0", "time_offset inconsistent-final-plan"],
  ["tls@4.3.0", "tls_self_signed_cert inconsistent-final-plan"],
  ["local@2.9.0", undefined],
  ["null@3.3.0", "null_resource inconsistent-final-plan"],
  ["archive@2.8.0", "archive_file invalid-object"],
])("%s, with seeds from its schema", async (release, knownBug) => {
  const { errors } = await expectAllConfirmed(project(), ["--provider", `hashicorp/${release}`], release);
  const found = errors.map(({ type, rule }) => `${type} ${rule}`);
  expect(found).toEqual(knownBug ? expect.arrayContaining([knownBug]) : []);
});

const DATABASE_OBJECTS = `
variable "port" {}

provider "postgresql" {
  host     = "127.0.0.1"
  port     = var.port
  username = "postgres"
  sslmode  = "disable"
}

resource "postgresql_role" "app" {
  name     = "app"
  login    = true
  password = "CANARY-role-password"
}

resource "postgresql_database" "orders" {
  name     = "orders"
  encoding = "UTF8"
}

resource "postgresql_schema" "reports" {
  name = "reports"
}

resource "postgresql_grant" "tables" {
  database    = "postgres"
  schema      = "public"
  role        = "reader"
  object_type = "table"
  privileges  = ["SELECT"]
}
`;

test("postgresql, on a real server, with seeds from a healthy run", async () => {
  const made = await (await configured(requiring({ postgresql: "1.26.0" }) + DATABASE_OBJECTS)).serve(
    startTrustingPostgres,
  );
  await sql("create table things(n int); create role reader")(made);
  await made.record(...APPLY);

  const whileStanding = await probed(made, ["--provider", "postgresql", "--apply", "--type", "postgresql_role"]);
  expect(whileStanding.summary).toContain("postgresql_role: a recorded object may still exist");
  await made.must(["terraform", "plan", "-detailed-exitcode"]);

  await made.record(...DESTROY);
  const { errors, stdout, summary } = await expectAllConfirmed(made, ["--provider", "postgresql"], "postgresql");
  expect(errors).toContainEqual(
    expect.objectContaining({ type: "postgresql_database", rule: "replacement", path: ".encoding" }),
  );
  expect(stdout + summary).not.toContain("CANARY");
});
