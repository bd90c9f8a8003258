import { copyFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { ROOT } from "../../scripts/toolbox.js";
import { MIGRATIONS, migrate } from "../../src/store/format.js";
import { project } from "../support/harness.js";

function copyOf(name: string) {
  const made = project();
  copyFileSync(join(ROOT, "test/compatibility", name), made.path(name));
  return made;
}

// These two files were written by format version 1, and are never made again.
test.each(["v1.db", "v1.json"])("%s opens, whole", async (name) => {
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

test("migrations run in order from where a file is, all or none", () => {
  const db = new Database(copyOf("v1.db").path("v1.db"));
  const later = [...MIGRATIONS, "ALTER TABLE sessions ADD note TEXT"];
  expect(() => migrate(db, [...later, "NONSENSE"])).toThrow();
  expect(db.pragma("user_version", { simple: true })).toBe(MIGRATIONS.length);
  migrate(db, [...later, "UPDATE sessions SET note = 'migrated'"]);
  expect([db.pragma("user_version", { simple: true }), db.prepare("SELECT note FROM sessions").pluck().all()]).toEqual([
    MIGRATIONS.length + 2,
    ["migrated"],
  ]);
  db.close();
});

test("an index from another version of tfwire is built afresh", async () => {
  const made = copyOf("v1.db");
  const before = await made.findings("--db", "v1.db");
  new Database(made.path("v1.db"))
    .exec("UPDATE index_state SET version = -1; DELETE FROM index_findings; CREATE TABLE index_future (x)")
    .close();
  expect(await made.findings("--db", "v1.db")).toEqual(before);
});
