/** A standing shim is safe to forget. */
import { cpSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { MIRROR, OPENTOFU, providerBinary, TERRAFORM } from "../../scripts/toolbox.js";
import { comparableFiles } from "../support/differential.js";
import { APPLY, configured, eventually, ONE_PET, type Project, project, requiring } from "../support/harness.js";

const password = (version: string) =>
  `${requiring({ random: version })}resource "random_password" "a" { length = 12 }\n`;

/** Two projects that share a home, with different versions of one provider. */
async function twoProjects(core: string) {
  const made = project({ core });
  for (const [cwd, version] of Object.entries({ old: "3.1.0", new: "3.6.1" })) {
    made.write(`${cwd}/main.tf`, password(version));
    await made.must([made.coreName, "init"], { cwd });
    await made.must([made.coreName, ...APPLY], { cwd });
  }
  return made;
}

const versionsRun = async (made: Project) =>
  (await made.json("sessions", "--db", "new/.tfwire/recording.db")).map(({ launches }) => launches[0]?.version);

test.each([TERRAFORM, OPENTOFU])(
  "%s: each directory runs its own build, with or without the recording",
  async (core) => {
    const [direct, made] = await Promise.all([twoProjects(core), twoProjects(core)]);
    const inBoth = (cwd: string, ...args: string[]) =>
      Promise.all([direct, made].map((each) => each.must([each.coreName, ...args], { cwd })));
    const config = made.read("../home/.terraformrc");
    const { stderr } = await made.must(["tfwire", "wrap", "hashicorp/random", "--write"], { cwd: "new" });
    expect(stderr).toMatch(/warning: .*`init` .* may drop it from the lock file/);

    await inBoth("old", ...APPLY);
    for (const each of [direct, made]) each.edit("new/main.tf", "3.6.1", "3.9.0");
    await direct.must([direct.coreName, "init", "-upgrade"], { cwd: "new" });
    await made.must(made.recorded("init", "-upgrade"), { cwd: "new" });
    await inBoth("new", ...APPLY);
    await eventually(async () => expect(await versionsRun(made)).toEqual(["3.1.0", "3.9.0"]));
    await made.expectNothingLeft("--db", "new/.tfwire/recording.db");

    rmSync(made.path("new/.tfwire"), { recursive: true });
    await inBoth("old", ...APPLY);
    expect(made.has("new/.tfwire")).toBe(false);
    expect(comparableFiles(made)).toEqual(comparableFiles(direct));
    await made.must(["tfwire", "unwrap"], { cwd: ".." });
    expect(made.read("../home/.terraformrc")).toBe(config);
  },
);

test("if init has dropped the provider from a lock file, no other build runs, and core shows why", async () => {
  const made = await configured();
  await made.must(["tfwire", "wrap", "random", "--write"]);
  made.write("other/main.tf", password("3.1.0"));
  await made.must(["terraform", "init"], { cwd: "other" });
  const { status, stderr } = await made.exec(["terraform", ...APPLY], { cwd: "other" });
  expect([status, stderr.replace(/\s+/g, " ")]).toEqual([
    1,
    expect.stringContaining("Run `tfwire unwrap` and then init"),
  ]);
});

test("a second wrap replaces the first, follows `relocate`, and one unwrap undoes both", async () => {
  const made = await configured();
  const config = made.read("../home/.terraformrc");
  await made.must(["tfwire", "wrap", "random", providerBinary("random", "3.6.1"), "--write", "--db", "first/a.db"]);
  await made.must(["tfwire", "wrap", "random", "--write"]);
  await made.must(["tfwire", "relocate"]);
  await made.must(["terraform", "validate"]);
  await made.expectNothingLeft();
  expect([(await made.json("sessions"))[0].launches[0].version, made.has(".tfwire")]).toEqual(["3.9.0", false]);
  await made.must(["tfwire", "unwrap"]);
  expect(made.read("../home/.terraformrc")).toBe(config);
});

test.each([
  ["the first release's", ".tfwire/shims/registry.terraform.io_hashicorp_random"],
  ["one of today's", "../home/.local/share/tfwire/shims/any"],
])("unwrap takes out the entry of a shim that has been deleted: %s", async (_name, directory) => {
  const made = project();
  const config = made.read("../home/.terraformrc");
  const entry = `"registry.terraform.io/hashicorp/random" = "${made.path(directory)}"`;
  made.edit("../home/.terraformrc", "{", `{\n  dev_overrides { # added by tfwire\n    ${entry}\n  }`);
  await made.must(["tfwire", "unwrap"], { cwd: ".." });
  expect(made.read("../home/.terraformrc")).toBe(config);
});

test("--write keeps the mirrors that core finds by itself, and outlives the project's own", async () => {
  const made = project();
  const mirror = (name: string, version: string, to: string) => {
    const from = dirname(providerBinary(name, version));
    cpSync(from, made.path(from.replace(MIRROR, to)), { recursive: true });
  };
  rmSync(made.path("../home/.terraformrc"));
  mirror("random", "3.9.0", "first/terraform.d/plugins");
  mirror("null", "3.3.0", "../home/.local/share/terraform/plugins");
  mirror("time", "0.14.0", "third/terraform.d/plugins");
  made.write("first/main.tf", ONE_PET);
  made.write("second/main.tf", requiring({ null: "3.3.0" }));
  made.write("third/main.tf", requiring({ time: "0.14.0" }));
  await made.must(["terraform", "init"], { cwd: "first" });
  const { stderr } = await made.must(["tfwire", "wrap", "random", "--write"], { cwd: "first" });
  rmSync(made.path("first"), { recursive: true });

  await made.must(["terraform", "init"], { cwd: "second" });
  // No block can name the mirror of every project, but `run` leaves the block out.
  expect(stderr).toContain("no longer looks in each project's terraform.d/plugins");
  await made.must(made.recorded("init"), { cwd: "third" });
  await made.must(["tfwire", "unwrap"]);
  expect(made.has("../home/.terraformrc")).toBe(false);
});
