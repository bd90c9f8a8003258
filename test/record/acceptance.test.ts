/** Test names and provider logs from the log of Go acceptance tests. test/go has the same with the real library. */
import { appendFileSync, readFileSync, rmSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { findMethod } from "../../src/protocol/methods.js";
import { writeFields } from "../../src/protocol/protobuf.js";
import { Backlog } from "../../src/proxy/backlog.js";
import { Hooks } from "../../src/proxy/hooks.js";
import { AcceptanceTests } from "../../src/record/acceptance/acceptance-tests.js";
import { testCommandOf } from "../../src/record/acceptance/test-command.js";
import { scratch } from "../support/scratch.js";

const NOTES = "registry.terraform.io/hashicorp/notes";

/** One run, with the log file that its tests share. */
function testRun({ isOwnLog = true } = {}) {
  const files = scratch({ log: "" });
  const tests = new AcceptanceTests();
  const write = (text: string) => appendFileSync(files.path("log"), `${text}\n`);
  const entry = (text: string, level = "TRACE", at = new Date()) => write(`${at.toISOString()} [${level}] ${text}`);
  const library = (message: string, name: string, directory: string, step?: number, level = "DEBUG", at?: Date) => {
    const fields = `test_name=${name} test_working_directory=/link/${directory}`;
    entry(`sdk.helper_resource: ${message}: ${fields}${step ? ` test_step_number=${step}` : ""}`, level, at);
  };
  const request = (message: string, id: string, type = "notes_note", module = "sdk.proto") =>
    entry(
      `${module}: ${message}: tf_req_id=${id} tf_rpc=ReadResource tf_resource_type=${type} tf_provider_addr=${NOTES}`,
    );

  function session(directory: string, { subcommand = "plan", pid = 1 } = {}) {
    files.write(`${directory}/main.tf`, "");
    const hooks = new Hooks(new Backlog(), expect.unreachable);
    hooks.add("collect", () => ({
      outputPrinted: (launch, _, lines) => {
        for (const line of lines.toString().trim().split("\n")) launch.messages.push(JSON.parse(line)["@message"]);
      },
    }));
    const opened = { test: undefined, launch, end: () => hooks.emit("sessionEnded") };
    const writer = { setTest: (step) => Object.assign(opened, { test: step }) };
    const command = { pid, cwd: files.path(directory), logPath: files.path("log"), isOwnLog };
    tests.follow({ hooks, writer }, command, subcommand);

    function launch(details = {}) {
      const started = { provider: NOTES, binary: null, messages: [], read, ...details };
      hooks.emit("launchStarted", started);
      /** Starts a call, and returns the function that ends it. */
      function read(type = "notes_note") {
        const call = { launch: started, method: findMethod("ReadResource", 6) };
        hooks.emit("callStarted", call);
        hooks.emit("messageSent", call, { side: "request", data: writeFields([[1, Buffer.from(type)]]) });
        return () => hooks.emit("callEnded", call, { status: "OK" });
      }
      return started;
    }
    return opened;
  }
  return { files, write, library, request, session };
}

describe("the test of a session", () => {
  test("is found by its directory, among parallel tests and tests of the same name", () => {
    const { library, session } = testRun();
    library("Starting TestStep", "TestA", "plugintest1", 1);
    library("Starting TestStep", "TestB/sub", "plugintest2", 3);
    library("Starting TestStep", "TestA", "plugintest3", 2);
    expect([1, 2, 3, 4].map((number) => session(`plugintest${number}/work9`).test)).toEqual([
      { name: "TestA", step: 1 },
      { name: "TestB/sub", step: 3 },
      { name: "TestA", step: 2 },
      undefined,
    ]);
  });

  test.each([
    ["Finished TestStep", "DEBUG", "show", undefined],
    ["Skipping TestStep due to SkipFunc", "WARN", "show", undefined],
    ["Unexpected error", "ERROR", "show", undefined],
    ["Error running Terraform CLI command", "WARN", "show", 2],
    ["Calling Terraform CLI destroy command", "TRACE", "destroy", undefined],
  ])("after %s at %s, %s has the step %s", (message, level, subcommand, step) => {
    const { library, session } = testRun();
    library("Starting TestStep", "TestA", "plugintest1", 2);
    library(message, "TestA", "plugintest1", 2, level);
    expect(session("plugintest1/work1", { subcommand }).test).toEqual({ name: "TestA", step });
  });

  test("is not guessed when tests share the parent of their directories", () => {
    const { library, session } = testRun();
    library("Starting TestStep", "TestA", "shared", 1);
    library("Starting TestStep", "TestB", "shared", 2);
    library("Symlinking source directories to work directory", "TestB", "shared/work2", undefined, "TRACE");
    expect([session("shared/work1").test, session("shared/work2").test]).toEqual([
      undefined,
      { name: "TestB", step: 2 },
    ]);
  });

  test("does not come from a warning, or from an earlier run", () => {
    const { library, session } = testRun();
    library("Starting TestStep", "TestOld", "shared", 1, "DEBUG", new Date("2020-01-01"));
    library("Error running Terraform CLI command", "TestOther", "shared", 1, "WARN");
    expect(session("shared/work1").test).toBeUndefined();
  });
});

describe("a provider's entries", () => {
  test("go to the launch whose call they are about, while calls of one kind overlap", () => {
    const { request, session } = testRun();
    const [a, b] = [session("t1/work1").launch(), session("t2/work2").launch()];
    const endA = a.read();
    request("a starts", "1");
    const endB = b.read();
    request("b starts", "2");
    request("a ends", "1");
    endA();
    request("b ends", "2");
    endB();
    expect([a.messages, b.messages]).toEqual([
      ["a starts", "a ends"],
      ["b starts", "b ends"],
    ]);
  });

  test.each([
    ["notes_folder", ["note"]],
    ["notes_note", []],
  ])("when another session starts to read a %s at the same moment, are %j", (type, expected) => {
    const { request, session } = testRun();
    const [a, b] = [session("t1/work1").launch(), session("t2/work2").launch()];
    const ends = [a.read(), b.read(type)];
    request("note", "1");
    for (const end of ends) end();
    expect([a.messages, b.messages]).toEqual([expected, []]);
  });

  test("of two aliases that start together are told apart by which is answered first", () => {
    const { request, session } = testRun();
    const { launch } = session("t1/work1");
    const [a, b] = [launch(), launch()];
    const [endA, endB] = [a.read(), b.read()];
    for (const id of ["slow", "quick"]) {
      request("Received request", id);
      request(id, id);
    }
    request("Served request", "quick");
    endB();
    request("Served request", "slow");
    endA();
    expect([a.messages, b.messages]).toEqual(["slow", "quick"].map((id) => ["Received request", id, "Served request"]));
  });

  test("go to no other provider, and to none that core launched", () => {
    const { request, session } = testRun();
    const { launch } = session("t1/work1");
    const launches = [launch(), launch({ provider: "hashicorp/echo" }), launch({ binary: "/bin/notes" })];
    const ends = launches.map(({ read }) => read());
    request("copied by core", "0", "notes_note", "provider.terraform-provider-notes_v1.0.0");
    request("in process", "1");
    for (const end of ends) end();
    expect(launches.map(({ messages }) => messages)).toEqual([["in process"], [], []]);
  });

  test("never go to another launch, in whatever order calls and entries come", () => {
    // Each pick of a number takes that call one step further: it is sent, received, served and answered.
    const picks = fc.array(fc.integer({ min: 0, max: 5 }), { minLength: 20, maxLength: 40 });
    let deliveredCount = 0;
    const property = fc.property(picks, (order) => {
      const { request, session } = testRun();
      const opened = session("t1/work1");
      const launches = [opened.launch(), opened.launch(), opened.launch()];
      function* stepsOf(number: number) {
        const end = launches[number % 3].read();
        yield;
        request("Received request", `r${number}`);
        request(`for launch ${number % 3}`, `r${number}`);
        yield;
        request("Served request", `r${number}`);
        yield;
        end();
      }
      const calls = [0, 1, 2, 3, 4, 5].map(stepsOf);
      for (const number of order) calls[number].next();
      opened.end();
      for (const [index, { messages }] of launches.entries()) {
        deliveredCount += messages.length;
        expect(messages.filter((message) => message.startsWith("for") && message !== `for launch ${index}`)).toEqual(
          [],
        );
      }
    });
    fc.assert(property, { seed: 1 });
    expect(deliveredCount).toBeGreaterThan(0);
  });

  test("of the standard logger are kept only while no other test could have written them", () => {
    const { files, write, session } = testRun();
    const logDuringCall = () => {
      const launch = session("t1/work1").launch();
      const end = launch.read();
      write("2026/01/02 03:04:05 [INFO] plain");
      end();
      return launch.messages;
    };
    expect(logDuringCall()).toEqual(["plain"]);
    session("t2/work2").end();
    expect(logDuringCall()).toEqual([]);
    rmSync(files.path("t2"), { recursive: true });
    expect(logDuringCall()).toEqual(["plain"]);
  });
});

test.each([
  ["tfwire's own log is emptied", true],
  ["the user's log is kept", false],
])("after a command, %s", (_, isOwnLog) => {
  const { files, library, session } = testRun({ isOwnLog });
  library("Starting TestStep", "TestA", "t1", 1);
  session("t1/work1").end();
  expect(readFileSync(files.path("log"), "utf8") === "").toBe(isOwnLog);
  library("Starting TestStep", "TestA", "t1", 2);
  expect(session("t1/work1").test).toEqual({ name: "TestA", step: 2 });
});

describe("a test's command", () => {
  const commandOf = (env, { cwd = "/tmp/plugintest1/work2", runEnv = {} } = {}) =>
    testCommandOf({ callerPid: process.pid, cwd, env }, runEnv, "/private");

  test("has the log that the library writes", () => {
    expect(commandOf({ TF_LOG_PATH: "/private/test-logs/54.log" })).toMatchObject({ isOwnLog: true });
    expect(commandOf({ TF_LOG_PATH: "a.log" })).toMatchObject({ logPath: `${process.cwd()}/a.log`, isOwnLog: false });
    expect(commandOf({ TF_LOG_PATH: "" }, { runEnv: { TF_LOG_PATH: "/b.log" } }).logPath).toBe("/b.log");
  });

  test("is no command without a log, or in another directory", () => {
    expect(commandOf({ TF_LOG_PATH: "" })).toBeUndefined();
    expect(commandOf({ TF_LOG_PATH: "/a.log" }, { cwd: "/home/network" })).toBeUndefined();
  });

  test.each([
    ["/logs/TestA_b.log", "TestA_b"],
    ["/logs/TestA__b.log", undefined],
    ["/other/TestA.log", undefined],
  ])("with the user's mask and the log %s has the name %s", (path, name) => {
    expect(commandOf({ TF_LOG_PATH: path, TF_LOG_PATH_MASK: "/logs/%s.log" }).nameFromPath).toBe(name);
  });
});
