import { describe, expect, test } from "vitest";
import { DROPPED_BY } from "../../../src/model/records.js";
import { call, findingsOf, launch, session, THING_TYPE } from "../../support/analysis.js";
import { timed } from "../addresses/logged-core.js";

const UNSEEN = { exitCode: null, signal: null };
const killedBy = (signal: string) => ({ exitCode: null, signal });
const PANIC = "panic: no settings\n\ngoroutine 1 [running]:\nmain.init()\n";
const droppedBy = (side: string, method = "ApplyResourceChange") =>
  call(method, method === "ApplyResourceChange" ? THING_TYPE : {}, undefined, {
    status: "DROPPED",
    statusMessage: DROPPED_BY[side],
  });
const findings = (calls, provider, core) => findingsOf(session("apply", [launch(calls, provider)], core));

describe("a provider that dies while it starts", () => {
  const SILENT = { handshake: null, readyAt: null };
  const LOGGED = '{"@level":"error","@message":"cannot listen","error":"denied","@timestamp":"2026-01-02T03:04:05Z"}\n';
  test.each([
    ["panics", { ...SILENT, exitCode: 2, stderr: PANIC }, "exited with status 2 while it started: panic: no settings."],
    [
      "prints an error",
      { ...SILENT, exitCode: 1, stderr: "No token.\n" },
      "exited with status 1 while it started: No token.",
    ],
    [
      "logs an error",
      { ...SILENT, exitCode: 0, stderr: LOGGED },
      "exited with status 0 while it started: cannot listen: denied.",
    ],
    ["faults", { ...SILENT, ...killedBy("SIGILL") }, "was killed by SIGILL while it started."],
    [
      "panics after a stray line",
      { handshake: "loading", exitCode: 2, stderr: PANIC },
      "exited with status 2 while it started: panic: no settings.",
    ],
    [
      "panics after its handshake",
      { error: "connection refused", exitCode: 2, stderr: PANIC },
      "exited with status 2 while it started: panic: no settings.",
    ],
  ])("has crashed if it %s", (_name, provider, rest) => {
    const calls = provider.error ? [droppedBy("provider", "GetProviderSchema")] : [];
    expect(findings(calls, provider, { exitCode: 1 })).toMatchObject([
      { rule: "crash", blame: "provider", message: `The provider ${rest}`, culprit: null },
    ]);
  });

  test("is not at fault if the system kills it", () => {
    expect(findings([], { ...SILENT, ...killedBy("SIGKILL") }, { exitCode: 1 })).toMatchObject([
      { rule: "crash", blame: "unknown" },
    ]);
  });

  test.each([
    ["before its handshake", { ...SILENT, ...UNSEEN }, "SIGKILL"],
    ["with the terminal", { ...SILENT, ...killedBy("SIGHUP") }, "SIGHUP"],
    ["before its first data", { ...killedBy("SIGHUP"), error: "it closed the connection" }, "SIGHUP"],
  ])("has no finding if it is ended with core: %s", (_name, provider, signal) => {
    expect(findings([], provider, killedBy(signal))).toEqual([]);
  });
});

describe("a call that is cut off", () => {
  const QUIT = { exitCode: 2, stderr: "SIGQUIT: quit\nPC=0x1\n" };
  test.each([
    ["core's death", "core", UNSEEN, killedBy("SIGPIPE"), "SIGPIPE"],
    ["core's death, after which the provider fails", "core", { exitCode: 1 }, killedBy("SIGKILL"), "SIGKILL"],
    ["core's death, after which tfwire kills the provider", "provider", UNSEEN, killedBy("SIGPIPE"), "SIGPIPE"],
    ["a closed terminal", "provider", killedBy("SIGHUP"), killedBy("SIGHUP"), "SIGHUP"],
    ["a closed terminal, under wrap", "provider", killedBy("SIGHUP"), UNSEEN, "SIGHUP"],
    ["the terminal's quit key", "provider", QUIT, { exitCode: 2 }, "SIGQUIT"],
    ["a debugger", "provider", { ...UNSEEN, binary: null, handshake: null }, UNSEEN, "disconnect"],
  ])("by %s is no crash, and no fault of the provider", (_name, side, provider, core, by) => {
    expect(findings([droppedBy(side)], provider, core)).toMatchObject([
      { rule: "unfinished-call", blame: "unknown", cut_off_by: by, advice: expect.not.stringContaining("retry loop") },
    ]);
  });

  test.each([
    ["panics, and core then dies", { exitCode: 2, stderr: PANIC }, killedBy("SIGPIPE"), "provider"],
    ["exits, and core then dies", { exitCode: 1 }, killedBy("SIGPIPE"), "provider"],
    ["exits with 0", { exitCode: 0 }, { exitCode: 1 }, "provider"],
    ["panics, although its exit is not seen", { ...UNSEEN, stderr: PANIC }, { exitCode: 1 }, "provider"],
    ["alone is sent SIGHUP", killedBy("SIGHUP"), { exitCode: 1 }, "unknown"],
    ["alone is sent SIGQUIT", QUIT, { exitCode: 1 }, "unknown"],
  ])("by a provider that %s is a crash", (_name, provider, core, blame) => {
    expect(findings([droppedBy("provider")], provider, core)).toMatchObject([{ rule: "crash", blame, calls: [1] }]);
  });
});

describe("a call that core gives up on, before it shuts the provider down", () => {
  test.each(["core", "provider"])("was never answered, if the %s is the first to close", (side) => {
    const calls = [timed(droppedBy(side), 10, 60), timed(droppedBy(side, "Shutdown"), 50, 60)];
    expect(findings(calls, { exitCode: 0 }, { exitCode: 1 })).toMatchObject([
      { rule: "unfinished-call", message: expect.stringContaining("was never answered") },
    ]);
  });

  test.each([
    ["exited before that", 40, { exitCode: 0 }],
    ["panics", 60, { exitCode: 2, stderr: PANIC }],
  ])("is a crash if the provider %s", (_name, droppedAt, provider) => {
    const calls = [timed(droppedBy("provider"), 10, droppedAt), timed(droppedBy("provider", "Shutdown"), 50, 60)];
    expect(findings(calls, provider, { exitCode: 1 })).toMatchObject([{ rule: "crash", calls: [1] }]);
  });
});
