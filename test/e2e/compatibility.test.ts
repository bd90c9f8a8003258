import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { MIRROR, providerBinary, ROOT } from "../../scripts/toolbox.js";
import { MIGRATIONS, migrate } from "../../src/store/format.js";
import { APPLY, configured, errorTitles, eventually, project, requiring } from "../support/harness.js";

function copyOf(name: string) {
  const made = project();
  copyFileSync(join(ROOT, "test/compatibility", name), made.path(name));
  return made;
}

// These two files were written by the release with format version 1. They must never be regenerated.
test.each(["v1.db", "v1.json"])("%s opens with its sessions, calls and findings", async (name) => {
  const made = copyOf(name);
  expect(await made.json("sessions", "--db", name)).toMatchObject([
    {
      command: ["terraform", "apply", "-auto-approve"],
      core_version: "1.15.5",
      exit_status: 1,
      launches: { length: 4 },
    },
  ]);
  expect(await made.calls("--db", name, "method:apply")).toMatchObject([
    {
      address: "random_password.db",
      response: { new_state: { length: 12, result: expect.stringMatching(/^‹secret:\d+›$/) } },
    },
    { address: "random_shuffle.none", response: { new_state: { result_count: 3 } } },
  ]);
  expect(await made.findings("--db", name)).toMatchObject([
    { rule: "inconsistent-result", path: ".result_count", expected: 0, actual: 3 },
  ]);
});

// These two were written with format version 2, and must not be regenerated either.
test.each(["v2.db", "v2.json"])("%s opens with its addresses, tests and core's verdict", async (name) => {
  const made = copyOf(name);
  expect(await made.json("sessions", "--db", name)).toMatchObject([{ core_name: "terraform", exit_status: 1 }]);
  expect((await made.json("resources", "--db", name)).map((story) => story.address ?? story.likely_address)).toEqual([
    "random_pet.twin[0]",
    "random_pet.twin[1]",
    "random_shuffle.none",
  ]);
  expect(await made.findings("--db", name)).toMatchObject([
    {
      rule: "inconsistent-result",
      address: "random_shuffle.none",
      source: { file: "main.tf", line: 7 },
      test: { name: "tests/a.tftest.hcl", step: "first" },
      confirmed: true,
    },
  ]);
});

// This one was written with recording format 3. Its plan was not saved, so only the configuration marks its values.
test("v3.db opens with its marked places, its sensitive variables and its public values", async () => {
  const made = copyOf("v3.db");
  const [{ request }] = await made.calls("--db", "v3.db", "method:plan");
  expect(request.config.keepers).toEqual({ conn: "pwd=‹secret:1›", loud: "‹secret:2›", shared: "Declared-Public" });
  expect((await made.tfwire("export", "--db", "v3.db", "--require-marks", "-o", "f.json")).status).toBe(0);
});

// This one was written with recording format 4.
test("v4.db opens with what its providers used, and with what its values are made from", async () => {
  const made = copyOf("v4.db");
  const [{ launches }] = await made.json("sessions", "--db", "v4.db");
  expect(launches.some(({ peak_memory_bytes: bytes }) => bytes > 2 ** 20)).toBe(true);
  expect(await made.findings("--db", "v4.db")).toMatchObject([
    { address: "random_id.stamp", cause: { kind: "volatile-input", certain: true } },
  ]);
});

// These were written with recording format 5 and with --stable, from the second apply of v2-stable.tf.
test("v2-stable.json replays from its own state, and v5.db exports that state", async () => {
  const made = copyOf("v2-stable.json");
  copyFileSync(join(ROOT, "test/compatibility/v2-stable.tf"), made.path("main.tf"));
  const { stdout } = await made.must([
    "tfwire",
    "replay",
    "v2-stable.json",
    "--strict",
    "--",
    made.coreName,
    ...APPLY,
    "-var=words=2",
  ]);
  expect(stdout).toContain("1 added, 0 changed, 1 destroyed");
  const { stderr } = await copyOf("v5.db").must(["tfwire", "export", "--db", "v5.db", "-o", "f.json"]);
  expect(stderr).toContain("from a state of 3 objects");
});

// These were written with recording format 6 and with --stable, from an apply with two --inject rules.
test.each(["v6.db", "v2-injected.json"])("%s opens with what tfwire did to its calls", async (name) => {
  const made = copyOf(name);
  expect(await made.calls("--db", name, "injected:*")).toMatchObject([
    { injections: [{ kind: "set", path: "response.legacy_type_system" }], response: { legacy_type_system: true } },
    { injections: [{ kind: "error" }], address: "random_id.tag" },
  ]);
  expect(await made.errors("--db", name)).toMatchObject([{ blame: "injection", address: "random_id.tag" }]);
});

test("v1.json replays, and core gives the error that was recorded", async () => {
  const made = copyOf("v1.json");
  const resources =
    'resource "random_password" "db" {\n length = 12\n}\nresource "random_shuffle" "none" {\n input = ["a", "b", "c"]\n result_count = 0\n}\n';
  made.write("main.tf", requiring({ random: "3.6.0" }) + resources);
  const { status, stderr } = await made.tfwire("replay", "v1.json", "--strict", "--", made.coreName, ...APPLY);
  expect([status, errorTitles(stderr)]).toEqual([1, ["Provider produced inconsistent result after apply"]]);
  expect(made.instances()["random_password.db"].result).toMatch(/^TfwireStandIn/);
});

// v1-wrap holds what that release's `tfwire wrap random --write` left, with a name such as @NODE@ for each path.
test("a standing shim of the first release records, is not recorded twice under run, and can be unwrapped", async () => {
  const made = await configured();
  const config = "../home/.terraformrc";
  const originalConfig = made.read(config);
  const paths = {
    NODE: process.execPath,
    PACKAGE: ROOT,
    MIRROR,
    PROVIDER: providerBinary("random", "3.9.0"),
    PROJECT: made.directory,
    CONFIG: made.path(config),
  };
  const sample = (name: string) =>
    readFileSync(join(ROOT, "test/compatibility/v1-wrap", name), "utf8").replace(/@([A-Z]+)@/g, (_, key) => paths[key]);
  const shims = ".tfwire/shims/registry.terraform.io_hashicorp_random";
  made.write(`${shims}/terraform-provider-random`, sample("shim.txt"), 0o755);
  made.write(`${shims}/.terraform-provider-random.tfwire.json`, sample("record.txt"));
  made.write(config, sample("terraformrc.txt"));

  await made.must([made.coreName, ...APPLY]);
  const { id } = made.instances()["random_pet.a"];
  await eventually(async () => {
    expect(await made.calls("method:apply")).toMatchObject([
      { address: "random_pet.a", response: { new_state: { id } } },
    ]);
  });
  await made.record("plan");
  expect(await made.json("sessions")).toHaveLength(2);
  await made.expectNothingLeft();

  await made.must(["tfwire", "unwrap"]);
  expect(made.read(config)).toBe(originalConfig);
  expect(made.has(shims)).toBe(false);
});

test("migrations start from the file's version and run in order, and a failure undoes them all", () => {
  const db = new Database(copyOf("v1.db").path("v1.db"));
  const later = [...MIGRATIONS, "ALTER TABLE sessions ADD note TEXT"];
  expect(() => migrate(db, [...later, "NONSENSE"])).toThrow();
  expect(db.pragma("user_version", { simple: true })).toBe(1);
  migrate(db, [...later, "UPDATE sessions SET note = 'migrated'"]);
  expect([db.pragma("user_version", { simple: true }), db.prepare("SELECT note FROM sessions").pluck().all()]).toEqual([
    MIGRATIONS.length + 2,
    ["migrated"],
  ]);
  db.close();
});

test("an index from another version of tfwire is rebuilt", async () => {
  const made = copyOf("v1.db");
  const before = await made.findings("--db", "v1.db");
  new Database(made.path("v1.db"))
    .exec("UPDATE index_state SET version = -1; DELETE FROM index_findings; CREATE TABLE index_future (x)")
    .close();
  expect(await made.findings("--db", "v1.db")).toEqual(before);
});

test("another version would know that the index is not its own, and could drop all of it", async () => {
  const made = copyOf("v1.db");
  const db = new Database(made.path("v1.db"));
  migrate(db);
  const outsideIndex = db.prepare("SELECT sql FROM sqlite_schema WHERE tbl_name NOT GLOB 'index_[a-z]*'").pluck();
  const before = outsideIndex.all();
  await made.findings("--db", "v1.db");
  // Each version keeps only an index of its own version, and otherwise drops the tables of these names.
  expect(db.prepare("SELECT version FROM index_state").pluck().get()).toMatch(/^\d+\/\w+$/);
  expect(outsideIndex.all()).toEqual(before);
  db.close();
});
