/** The disk that holds the recording is full, read-only or limited in some other way. */
import { chmodSync, cpSync, statSync } from "node:fs";
import Database from "better-sqlite3";
import { describe, expect, test } from "vitest";
import { Terminal } from "../../scripts/terminal.js";
import { APPLY, atEnd, configured, jsonLines, ONE_PET, shared } from "../support/harness.js";
import { onSmallDisk, smallDiskCommand } from "../support/small-disk.js";

/** Its value has 128,000 characters, so each command records several hundred KiB. */
const BIG_PET = 'resource "random_pet" "b" {\n keepers = { a = join("", [for i in range(1000) : sha512(i)]) }\n}\n';

/**
 * Three forms of one recording of two plans, each in a directory: `plain`, `indexed`, and `logged`, whose second
 * session is only in its write-ahead log.
 */
const recorded = shared(async () => {
  const made = await (await configured(ONE_PET + BIG_PET)).record("plan");
  const saveAs = (name: string) =>
    cpSync(made.path(".tfwire"), made.path(name), { recursive: true, filter: (path) => !path.endsWith("-shm") });
  // While this connection is open, the recorder leaves its log as it is.
  const holder = new Database(made.path(".tfwire/recording.db"));
  holder.pragma("user_version");
  await made.record("plan");
  saveAs("logged");
  holder.close();
  saveAs("plain");
  const calls = await made.calls();
  saveAs("indexed");
  expect(statSync(made.path("logged/recording.db-wal")).size).toBeGreaterThan(500_000);
  return { made, calls };
});

const placing = (form: string, free: string) => `
  cp ${form}/* "$DISK"
  export TFWIRE_DB="$DISK/recording.db"
  fill ${free}`;

describe("a recording on a full disk", () => {
  test.each([
    ["plain", "0"],
    ["indexed", "0"],
    ["logged", "0"],
    ["logged", "40K"],
    // This is enough to open the file in place, but not to index it there or to VACUUM it.
    ["plain", "1200K"],
  ])("can be read and pruned: %s, with %s free", async (form, free) => {
    const { made, calls } = await recorded();
    const step = await onSmallDisk(
      made,
      `${placing(form, free)}
      step calls tfwire calls --session all --json
      step prune tfwire prune --keep 1
      step free stat -f -c %a "$DISK"
      mkdir -p pruned && rm -f pruned/* && cp "$TFWIRE_DB"* pruned`,
    );
    expect(step("calls")).toMatchObject({ status: 0, stderr: "" });
    expect(jsonLines(step("calls").stdout)).toEqual(calls);
    expect(step("prune")).toMatchObject({ status: 0, stderr: expect.stringContaining("removed 1 session (1)") });
    expect(Number(step("free").stdout) * 4096).toBeGreaterThan(500_000);

    const pruned = new Database(made.path("pruned/recording.db"));
    expect(pruned.pragma("integrity_check", { simple: true })).toBe("ok");
    pruned.close();
    expect(await made.calls("--db", "pruned/recording.db")).toEqual(calls.filter(({ session }) => session === 2));
  });

  test("can be exported, and given a state file", async () => {
    const { made } = await recorded();
    made.write("empty.tfstate", '{ "version": 4, "lineage": "a", "serial": 1, "resources": [] }');
    const step = await onSmallDisk(
      made,
      `${placing("plain", "0")}\nstep export tfwire export -o - --state empty.tfstate`,
    );
    expect(step("export")).toMatchObject({ status: 0, stdout: expect.stringContaining("PlanResourceChange") });
  });

  test.each(["0", "1200K"])("is shown by the UI with %s free, which notices a change to it", async (free) => {
    const { made } = await recorded();
    const script = `${placing("plain", free)}
      rm -f go-on
      (until [ -e go-on ]; do sleep 0.1; done; step prune tfwire prune --keep 1) &
      tfwire ui`;
    const terminal = new Terminal(made, 120);
    atEnd(() => terminal.close());
    terminal.type(smallDiskCommand(made, script).join(" "));
    await terminal.waitFor(/PlanResourceChange +random_pet/);
    await terminal.press("1");
    await terminal.waitFor(/Session 2 .* 1\/2\n/);
    made.write("go-on", "");
    await terminal.waitFor(/Session 2 .* 1\/1\n/);
  });
});

test("an apply that fits on a nearly full disk fits when it is recorded, and its session has a gap", async () => {
  const { made } = await recorded();
  const step = await onSmallDisk(
    made,
    `mkdir "$DISK/project"
    cp -R main.tf .terraform .terraform.lock.hcl "$DISK/project"
    cd "$DISK/project"
    fill 600K
    step apply ${made.recorded(...APPLY).join(" ")}
    step sessions tfwire sessions --json
    cp terraform.tfstate "$SANDBOX/applied.tfstate"`,
  );
  expect(step("apply")).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(/^tfwire: not everything was recorded: .*the disk is full or nearly so.*--db.*\n$/),
  });
  expect(made.instances("../applied.tfstate")["random_pet.b"].keepers.a).toHaveLength(128_000);
  const [session] = jsonLines(step("sessions").stdout);
  expect(session.gap).toMatch(/^Some traffic is missing: [^\n]*the disk is full or nearly so/);
  expect(session.launches.length).toBeGreaterThan(0);
});

describe("a recording that cannot be created", () => {
  const RUN = 'export TFWIRE_DB="$DISK/.tfwire/recording.db"\nstep run $PREFIX tfwire run -- terraform validate';
  const expectOneLine = ({ status, stderr }, reason: string) => {
    expect(status, stderr).toBe(0);
    expect(stderr).toMatch(/^tfwire: nothing was recorded: .* with --db or TFWIRE_DB\.\n$/);
    expect(stderr).toContain(reason);
    expect(stderr).not.toContain("prune");
  };

  test.each([
    ["a read-only mount", "size=8m,ro", "", "the file system is read-only"],
    ["a disk with no inodes", "size=8m,nr_inodes=4", "", "the disk has no free inodes"],
    ["a limit on file size", "size=8m", "PREFIX='prlimit --fsize=50000'", "(see ulimit -f)"],
  ])("on %s is explained in one line", async (_name, options, before, reason) => {
    const { made } = await recorded();
    expectOneLine((await onSmallDisk(made, `${before}\n${RUN}`, options))("run"), reason);
  });

  test("on a full disk is explained in one line, and by a reading command", async () => {
    const { made } = await recorded();
    const step = await onSmallDisk(made, `fill 48K\n${RUN}\nstep calls tfwire calls\nstep size wc -c "$TFWIRE_DB"`);
    expectOneLine(step("run"), "the disk is full");
    expect(step("size").stdout).toMatch(/^4096 /);
    expect(step("calls")).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/nothing has been recorded in .*\nIts disk is full/),
    });
  });

  test("in a read-only directory is explained in one line, to a user who is not root", async () => {
    const made = await configured();
    made.write("closed/.tfwire/.gitignore", "*\n");
    cpSync((await recorded()).made.path("plain/recording.db"), made.path("closed/.tfwire/recording.db"));
    const options = await made.handOver();
    const run = (db: string) => made.exec(["tfwire", "run", "--db", db, "--", "terraform", "validate"], options);
    const directories = [made.path("closed"), made.path("closed/.tfwire")];
    for (const directory of directories) chmodSync(directory, 0o500);
    atEnd(() => directories.map((directory) => chmodSync(directory, 0o700)));
    expectOneLine(await run("closed/new/recording.db"), "permission denied");
    expectOneLine(await run("closed/.tfwire/recording.db"), "is in a read-only directory");
  });
});
