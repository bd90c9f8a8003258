/** Whatever goes wrong, the run ends as it would have or fails promptly, nothing is left, and the recording opens. */
import { X509Certificate } from "node:crypto";
import { chmodSync, readFileSync, rmSync, statSync } from "node:fs";
import { connect } from "node:http2";
import { dirname, join } from "node:path";
import Database from "better-sqlite3";
import { describe, expect, test } from "vitest";
import { Terminal } from "../../scripts/terminal.js";
import { providerBinary } from "../../scripts/toolbox.js";
import { createIdentity } from "../../src/plugin/certificate.js";
import { connectTo } from "../../src/plugin/sockets.js";
import { comparableOutput, expectDecodedState } from "../support/expectations.js";
import {
  APPLY,
  atEnd,
  configured,
  errorTitles,
  eventually,
  ONE_PET,
  type Project,
  project,
  requiring,
} from "../support/harness.js";
import { fakePlugin, overrideWith } from "../support/scripted-project.js";

const sleeping = (seconds: number) =>
  configured(`${requiring({ time: "0.14.0" })}resource "time_sleep" "slow" {\n create_duration = "${seconds}s"\n}\n`);

/** Starts a recorded apply, and returns once its call is in flight, with the pid of each party. */
async function midCall(made: Project, command = made.recorded(...APPLY), options = {}) {
  const started = made.start(command, options);
  await eventually(async () => expect(await made.calls("method:apply", "status:pending")).toHaveLength(1));
  const all = made.processes();
  const shim = all.find(({ command: each }) => /sh .*terraform-provider-\w+\S*$/.test(each));
  const recorder = all.find(
    ({ command: each }) => /tfwire run|main\.js \/tmp/.test(each) && !each.startsWith("/bin/bash"),
  );
  const pids = {
    shim: shim.pid,
    core: shim.parent,
    provider: all.find(({ parent }) => parent === shim.pid).pid,
    recorder: recorder.pid,
  };
  return { ...started, pids, directory: /\/tmp\/tfwire-[^/ ]+/.exec(`${shim.command} ${recorder.command}`)[0] };
}

describe("a signal in mid-call", () => {
  const LOST = { status: 1, rule: "crash" };
  const INTERRUPTED = { status: 1, rule: "diagnostic" };
  test.each([
    ["provider", "SIGKILL", LOST],
    ["provider", "SIGTERM", LOST],
    ["provider", "SIGHUP", LOST],
    ["shim", "SIGKILL", { status: 1, rule: expect.stringMatching(/crash|unfinished-call/) }],
    ["shim", "SIGTERM", LOST],
    ["shim", "SIGHUP", LOST],
    ["core", "SIGKILL", { status: 137, rule: "unfinished-call" }],
    ["core", "SIGTERM", INTERRUPTED],
    ["core", "SIGHUP", { status: 129, rule: "unfinished-call" }],
    ["recorder", "SIGKILL", { status: null, rule: "unfinished-call" }],
    ["recorder", "SIGTERM", INTERRUPTED],
    ["recorder", "SIGHUP", { status: 129, rule: "unfinished-call" }],
  ])("to the %s: %s", async (party, signal, { status, rule }) => {
    const made = await sleeping(200);
    const { pids, done } = await midCall(made);
    process.kill(pids[party], signal);
    const outcome = await done;
    await made.expectNothingLeft();

    expect(outcome.status, outcome.stderr).toBe(status);
    expect((await made.errors()).map((finding) => finding.rule)).toEqual([rule]);
    expect(await made.calls("method:apply")).toMatchObject([{ request: { config: { create_duration: "200s" } } }]);
    if (party === "provider") expect(await made.errors()).toMatchObject([{ signal }]);
    if (status === null)
      expect([errorTitles(outcome.stderr).join(), (await made.json("sessions"))[0].gap]).toEqual([
        expect.stringMatching(/Plugin did not respond|Request cancelled/),
        expect.stringContaining("recorder stopped"),
      ]);
  });

  test.each(["run", "wrap"])("SIGHUP from a closed terminal, under %s, is no crash", async (mode) => {
    const made = await sleeping(200);
    if (mode === "wrap") await made.must(["tfwire", "wrap", "time", "--write"]);
    const { child, done } = await midCall(made, mode === "wrap" ? ["terraform", ...APPLY] : undefined);
    process.kill(-child.pid, "SIGHUP");
    await done;
    await made.expectNothingLeft();
    expect(await made.errors()).toMatchObject([{ rule: "unfinished-call", blame: "unknown" }]);
  });

  test("to the provider, while the recorder is too slow to notice before core does", async () => {
    const made = await sleeping(200);
    const { pids, done } = await midCall(made);
    process.kill(pids.recorder, "SIGSTOP");
    try {
      process.kill(pids.provider, "SIGKILL");
      await eventually(() => expect(made.processes().map(({ pid }) => pid)).not.toContain(pids.shim));
    } finally {
      process.kill(pids.recorder, "SIGCONT");
    }
    expect((await done).status).toBe(1);
    const [apply] = await made.calls("method:apply");
    expect(await made.errors()).toMatchObject([{ rule: "crash", signal: "SIGKILL", culprit: apply.id }]);
  });

  test.each(["SIGKILL", "SIGTERM"])("to a standing shim's recorder: %s", async (signal) => {
    const made = await sleeping(4);
    await made.must(["tfwire", "wrap", "time", "--write"]);
    const { pids, done } = await midCall(made, ["terraform", ...APPLY]);
    process.kill(pids.recorder, signal);
    expect((await done).status).toBe(signal === "SIGKILL" ? 1 : 0);
    await made.expectNothingLeft();
  });

  test("SIGKILL to the shim while core is logging, when a helper holds core's stderr", async () => {
    const made = await sleeping(200);
    const { pids, done } = await midCall(made, undefined, { env: { TF_LOG_PROVIDER: "error" } });
    process.kill(pids.shim, "SIGKILL");
    expect((await done).status).toBe(1);
    await made.expectNothingLeft();
  });

  test.each([
    ["core", []],
    ["a script", ["sh", "-c", 'trap : INT; "$@"', "sh"]],
  ])("one Ctrl-C reaches %s once", async (_name, prefix) => {
    const made = await sleeping(200);
    const { child, done } = await midCall(made, ["tfwire", "run", "--", ...prefix, "terraform", ...APPLY]);
    process.kill(-child.pid, "SIGINT");
    const { status, stdout, stderr } = await done;
    expect([status, /Gracefully shutting down/.test(stdout), /Two interrupts/.test(stdout + stderr)]).toEqual([
      1,
      true,
      false,
    ]);
    expect(await made.calls("method:stop")).toMatchObject([{ status: "OK" }]);
    await made.expectNothingLeft();
  });

  test("a second Ctrl-C gives up on a provider that ignores Stop, and the finding says how long core waited", async () => {
    const made = project();
    overrideWith(made, fakePlugin("deaf"));
    const { child, done, output } = made.start(made.recorded(...APPLY));
    await eventually(async () => expect(await made.calls("method:apply", "status:pending")).toHaveLength(1));
    process.kill(-child.pid, "SIGINT");
    await eventually(() => expect(output()).toContain("Gracefully shutting down"));
    process.kill(-child.pid, "SIGINT");
    expect(await done).toMatchObject({ status: 1, stderr: expect.stringContaining("Two interrupts received") });
    expect(await made.errors()).toMatchObject([
      { rule: "unfinished-call", type: "scripted_thing", waited_ms: expect.any(Number) },
    ]);
    await made.expectNothingLeft();
  });

  test("with the recorder killed between two launches, the rest of the command runs unrecorded", async () => {
    const made = await configured();
    const { child, done, output } = made.start([
      "sh",
      "-c",
      `exec 3<&0; ${made.recorded("apply").join(" ")} <&3 & wait`,
    ]);
    await eventually(() => expect(output()).toContain("Enter a value"));
    process.kill(made.processes().find(({ command }) => /^\S*node .*tfwire run/.test(command)).pid, "SIGKILL");
    child.stdin.write("yes\n");
    expect((await done).stdout).toContain("Apply complete!");
    await made.expectNothingLeft();
  });
});

test("a closed stdout ends the run as it ends core, and ends a reading command quietly", async () => {
  const closed = async (made: Project, command: string[]) => {
    const { child, done } = made.start(command, { input: "" });
    child.stdout.destroy();
    return done;
  };
  const [direct, made] = await Promise.all([configured(), configured()]);
  expect((await closed(direct, ["terraform", ...APPLY])).signal).toBe("SIGPIPE");
  expect((await closed(made, made.recorded(...APPLY))).status).toBe(141);
  await made.expectNothingLeft();
  await made.record(...APPLY);
  expect(await closed(made, ["tfwire", "logs"])).toMatchObject({ status: 0, stderr: "" });
});

describe("a recording that cannot be written", () => {
  const DB = ".tfwire/recording.db";
  const expectRunUnharmed = async (made: Project, remark: RegExp, command = made.recorded(...APPLY), options = {}) => {
    expect(await made.exec(command, options)).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("Apply complete!"),
      stderr: expect.stringMatching(remark),
    });
    await eventually(() => expect(made.processes()).toEqual([]));
  };
  const sqlite = (made: Project, sql: string) => {
    made.write(".tfwire/.gitignore", "*\n");
    new Database(made.path(DB)).exec(sql).close();
  };

  test.each([
    [
      "a text file",
      (made: Project) => made.write(DB, "my notes, which are long enough to have a header\n".repeat(9)),
      /not a tfwire recording|neither a tfwire recording/,
    ],
    [
      "another program's database",
      (made: Project) => sqlite(made, "CREATE TABLE mine (x)"),
      /is a SQLite database, but not a tfwire recording/,
    ],
    [
      "a newer format",
      (made: Project) => sqlite(made, "PRAGMA application_id = 1952872306; PRAGMA user_version = 99"),
      /format version 99[\s\S]*Upgrade tfwire/,
    ],
    [
      "damaged",
      async (made: Project) =>
        made.write(DB, readFileSync((await made.record("plan")).path(DB)).fill(0xff, 100, 20_000)),
      /is damaged/,
    ],
  ])("is %s: it is left as it is", async (_name, spoil, reason) => {
    const made = await configured();
    await spoil(made);
    const before = readFileSync(made.path(DB));
    await expectRunUnharmed(made, reason);
    expect(await made.tfwire("calls")).toMatchObject({ status: 2, stderr: expect.stringMatching(reason) });
    expect(readFileSync(made.path(DB)).equals(before)).toBe(true);
  });

  test("is locked: for a while, nothing is lost; for good, the run goes on", async () => {
    const made = await (await configured()).record("plan");
    const holder = new Database(made.path(DB)).exec("BEGIN IMMEDIATE");
    const { done, output } = made.start(made.recorded(...APPLY));
    await eventually(() => expect(output()).toContain("Plan: 1 to add"));
    holder.exec("ROLLBACK");
    expect((await done).stderr).toMatch(/^tfwire: recorded 24 calls/);
    await expectDecodedState(made);

    holder.exec("BEGIN IMMEDIATE");
    await expectRunUnharmed(made, /nothing was recorded: .* is locked/);
    holder.close();
    expect(await made.json("sessions")).toHaveLength(2);
  });

  test("is deleted in mid-run: the user is told", async () => {
    const made = await sleeping(3);
    const { done } = await midCall(made);
    rmSync(made.path(".tfwire"), { recursive: true });
    expect(await done).toMatchObject({
      status: 0,
      stderr: expect.stringContaining("was deleted or replaced during the run"),
    });
  });

  test("reaches the limit on file size: what came before is kept, and the gap is marked", async () => {
    // A batch is written or dropped whole, so the large value waits until the first calls are in the file.
    const big = `resource "terraform_data" "first_calls" {
  provisioner "local-exec" {
    command = "until test -e recorded; do sleep 0.1; done"
  }
}
resource "random_pet" "b" {
  keepers = { a = join("", [for i in range(1000) : sha512("\${i}\${terraform_data.first_calls.id}")]) }
}
`;
    const made = await configured(ONE_PET + big);
    // Core's own files fit under the limit.
    const running = expectRunUnharmed(made, /not everything was recorded: .*limit on file size/, [
      "sh",
      "-c",
      `trap '' XFSZ; ulimit -f 1200; exec ${made.recorded(...APPLY).join(" ")}`,
    ]);
    await eventually(async () => expect((await made.tfwire("calls")).stdout).toContain("GetProviderSchema"));
    made.write("recorded", "");
    await running;
    expect(await made.json("sessions")).toMatchObject([{ gap: expect.stringContaining("Some traffic is missing") }]);
    expect(await made.tfwire("calls", "method:schema")).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("GetProviderSchema"),
      stderr: expect.stringContaining("session 1 has a gap"),
    });
  });

  test("is read-only, for a user who is not root: it can still be read", async () => {
    const made = await configured();
    const options = await made.handOver();
    await made.must(made.recorded("plan"), options);
    chmodSync(made.path(DB), 0o400);
    await expectRunUnharmed(made, /nothing was recorded: .*permission denied/, undefined, options);
    expect((await made.must(["tfwire", "calls", "--values", "method:plan"], options)).stdout).toContain(
      "planned_state",
    );
    expect(await made.exec(["tfwire", "prune", "--keep", "0"], options)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("read-only"),
    });
  });
});

test("four runs at once into one new recording, with the UI open", async () => {
  const viewer = project();
  const db = viewer.path("shared/recording.db");
  const terminal = new Terminal(viewer);
  atEnd(() => terminal.close());
  terminal.type(`tfwire ui --db ${db}`);
  await terminal.waitFor(/Nothing is recorded yet/);
  const projects = await Promise.all(
    [1, 2, 3, 4].map(() => configured(ONE_PET.replace("{}\n", "{\n count = 20\n}\n"))),
  );
  await Promise.all(projects.map((made) => made.must(made.recorded(...APPLY), { env: { TFWIRE_DB: db } })));

  expect((await viewer.json("sessions", "--db", db)).map(({ gap, calls }) => [gap, calls])).toEqual(
    Array(4).fill([null, 119]),
  );
  expect(
    (await viewer.json("resources", "--db", db, "--session", "all")).filter(({ address }) => address),
  ).toHaveLength(80);
  await terminal.press("1");
  await terminal.waitFor(/(terraform apply.* 119 .*exit 0\n.*){4}/);
});

test.each(["run", "wrap"])("twenty aliases under %s make one session", async (mode) => {
  const aliases = Array.from(
    { length: 20 },
    (_, n) =>
      `provider "random" {\n alias = "a${n}"\n}\nresource "random_id" "a${n}" {\n provider = random.a${n}\n byte_length = ${n + 1}\n}\n`,
  );
  const made = await configured(requiring({ random: "3.9.0" }) + aliases.join(""));
  if (mode === "wrap") await made.must(["tfwire", "wrap", "random", "--write"]);
  await made.must(mode === "wrap" ? ["terraform", ...APPLY] : made.recorded(...APPLY));
  await made.expectNothingLeft();
  expect((await made.json("sessions")).map(({ launches }) => launches.length)).toEqual([61]);
  expect((await made.calls("method:plan")).map(({ address }) => address)).not.toContain(null);
  expect(await made.findings()).toEqual([]);
});

describe("a provider that", () => {
  test("is missing or not executable gets core's own error", async () => {
    const made = project();
    const binary = overrideWith(made, "exit 0", 0o644);
    for (const _ of ["not executable", "missing"]) {
      expect(comparableOutput(await made.run("plan", "-no-color"))).toEqual({
        ...comparableOutput(await made.core("plan", "-no-color")),
        status: 1,
      });
      rmSync(binary, { force: true });
    }
  });

  test("dies before its handshake has its words and status in the finding", async () => {
    const made = project();
    overrideWith(made, "echo 'usage: thing'; echo 'no such library' >&2; exit 9");
    const [direct, recorded] = [await made.core("plan", "-no-color"), await made.run("plan", "-no-color")];
    for (const { stderr } of [direct, recorded])
      expect(stderr.replace(/\s+/g, " ")).toContain("Unrecognized remote plugin message: usage: thing");
    expect(await made.findings()).toMatchObject([
      { rule: "handshake", field: "line", printed: "usage: thing", stderr: "no such library\n" },
    ]);
  });

  test("dies before it prints a line has crashed, and its own error leads the finding", async () => {
    const made = project();
    // The released provider gives up when it cannot make its socket.
    overrideWith(made, `PLUGIN_UNIX_SOCKET_DIR=${made.path("missing")} exec ${providerBinary("random", "3.9.0")}`);
    expect(errorTitles((await made.run("plan", "-no-color")).stderr)).toEqual(["Failed to load plugin schemas"]);
    expect(await made.findings()).toMatchObject([
      {
        rule: "crash",
        blame: "provider",
        message: expect.stringMatching(/^The provider exited .* while it started: .*missing/),
      },
    ]);
  });

  test("is silent is given up on by core as usual, and is not left behind", async () => {
    const made = project();
    overrideWith(made, "exec sleep 200");
    expect((await made.run("plan", "-no-color")).stderr.replace(/\s+/g, " ")).toContain(
      "timeout while waiting for plugin to start",
    );
    expect(await made.findings()).toMatchObject([{ rule: "handshake", printed: null }]);
    await made.expectNothingLeft();
  });

  test.each(["stdout", "stderr"])("floods %s does no harm, and all of it is kept", async (stream) => {
    const made = project();
    overrideWith(made, fakePlugin(`flood-${stream}`));
    await made.record("plan");
    expect(Number((await made.must(["sh", "-c", "tfwire logs | grep -c xxxx"])).stdout)).toBe(64 * 1024);
    expect(statSync(made.path(".tfwire/recording.db")).size).toBeLessThan(4 * 1024 * 1024);
  });

  test("is rebuilt with another schema has each session decoded by its own", async () => {
    const made = project();
    overrideWith(made, fakePlugin());
    await made.record(...APPLY);
    overrideWith(made, fakePlugin("rebuilt"));
    await made.record("plan");
    expect(
      (await made.calls("method:plan")).map(({ request, address }) => [
        address,
        "added" in request.config,
        request.config.name,
      ]),
    ).toEqual([false, false, true].map((isAdded) => ["scripted_thing.a", isAdded, "a"]));
  });
});

describe("an odd system", () => {
  const ODD = 'it\'s a "dir" $HOME `id` ${x} é語';

  test.each(["run", "wrap"])(
    "paths with quotes, $ and non-ASCII letters, and a long TMPDIR, under %s",
    async (mode) => {
      const made = await configured(ONE_PET, { name: ODD });
      made.env.TMPDIR = dirname(made.write(`${"long/".repeat(30)}keep`, ""));
      made.write(
        "build/terraform-provider-random",
        `#!/bin/sh\nexec "$PWD"/.terraform/providers/*/*/random/*/*/terraform-provider-random*\n`,
        0o755,
      );
      if (mode === "wrap") await made.must(["tfwire", "wrap", "random", "build/terraform-provider-random", "--write"]);
      await made.must(
        mode === "wrap" ? ["terraform", ...APPLY] : ["tfwire", "run", "--", "sh", "-c", `terraform ${APPLY.join(" ")}`],
      );
      await made.expectNothingLeft();
      await expectDecodedState(made);
    },
  );

  test("without bash, the shim runs under plain sh", async () => {
    const made = await sleeping(200);
    await made.must(["tfwire", "wrap", "time", "--write", "--dir", "shims"]);
    made.edit("shims/terraform-provider-time", /^#!.*/, "#!/bin/sh");
    const { child, done } = await midCall(made, ["terraform", ...APPLY], { env: { TF_LOG_PROVIDER: "error" } });
    process.kill(-child.pid, "SIGINT");
    expect((await done).stderr).toContain("context canceled");
    await made.expectNothingLeft();
    expect((await made.json("sessions"))[0].launches.map(({ exit_status }) => exit_status)).toEqual([0, 0, 0, 0]);
  });
});

test("a client without core's certificate is refused, and other users can reach neither sockets nor files", async () => {
  const made = await sleeping(200);
  const { child, done, pids, directory } = await midCall(made);
  const certificate = new X509Certificate(/-----BEGIN[^']*/.exec(readFileSync(join(directory, "ready"), "utf8"))[0])
    .raw;
  const endpoint = { network: "unix", address: join(directory, `${pids.shim}.sock`) };
  const before = (await made.calls()).length;
  for (const tls of [undefined, { identity: createIdentity(), certificate }]) {
    const socket = await connectTo(endpoint, tls);
    const stream = connect("http://localhost", { createConnection: () => socket })
      .on("error", () => {})
      .request({ ":path": "/tfplugin5.Provider/Stop", ":method": "POST" });
    expect(
      await new Promise((resolve) =>
        stream
          .on("error", () => {})
          .on("response", () => resolve("answered"))
          .on("close", () => resolve("refused")),
      ),
    ).toBe("refused");
  }
  expect(await made.calls()).toHaveLength(before);

  expect([directory, made.path(".tfwire")].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o700]);
  expect(
    ["db", "db-wal", "db-shm"].map((ending) => statSync(made.path(`.tfwire/recording.${ending}`)).mode & 0o777),
  ).toEqual([0o600, 0o600, 0o600]);
  child.kill("SIGINT");
  await done;
});
