/** For each rule that `analyse` can raise: calls that break it, and similar calls that do not. */
import { describe, expect, test } from "vitest";
import { CANCELLED_BY_CORE, DROPPED_BY } from "../../../src/model/records.js";
import {
  apply,
  call,
  command,
  findingsIn,
  findingsOf,
  launch,
  plan,
  read,
  session,
  THING_TYPE,
  upgrade,
} from "../../support/analysis.js";
import { attribute, raw, SCHEMA, schemaOf, thing, UNKNOWN } from "../../support/scripted.js";

describe("crash", () => {
  const PANIC =
    "panic: nil map\n\ngoroutine 7 [running]:\nmain.(*otherResource).Read()\n\ngoroutine 8:\nmain.resourceThing()\n";
  const cutOff = (typeName: string) =>
    call("ReadResource", { type_name: typeName }, undefined, { status: "DROPPED", statusMessage: DROPPED_BY.provider });
  const findingsOfLaunch = (calls, fields) => findingsOf(session("plan", [launch(calls, fields)]));

  test("a panic is one finding for all calls in flight, led by the one in the stack that crashed", () => {
    const calls = [cutOff("scripted_thing"), cutOff("scripted_other"), cutOff("scripted_thing")];
    expect(findingsOfLaunch(calls, { exitCode: 2, stderr: PANIC })).toMatchObject([
      { rule: "crash", blame: "provider", calls: [2, 1, 3], culprit: 2, panic: PANIC, exit_status: 2 },
    ]);
  });

  test("a call that core cancelled was cut off only if the provider died, and if it is not a query", () => {
    const cancelled = (method: string, statusMessage = CANCELLED_BY_CORE) =>
      call(method, THING_TYPE, undefined, { status: "CANCELLED", statusMessage });
    const calls = [cancelled("ListResource"), cancelled("ReadResource"), cancelled("ReadResource", "context canceled")];
    const inFlight = (fields) =>
      findingsOfLaunch(calls, fields).flatMap((finding) => (finding.rule === "crash" ? finding.calls : []));
    expect([inFlight({ exitCode: 2 }), inFlight({ exitCode: 0 })]).toEqual([[2], []]);
    expect(findingsOfLaunch([cancelled("ReadResource")], { exitCode: 2 })).toMatchObject([{ rule: "crash" }]);
  });

  test("a signal is not blamed on the provider", () => {
    expect(findingsOfLaunch([], { exitCode: null, signal: "SIGKILL" })).toMatchObject([
      { rule: "crash", blame: "unknown", signal: "SIGKILL", panic: null, stderr: "", culprit: null },
    ]);
  });

  test("a traceback is the cause of an exit, but not of a kill from outside", () => {
    const stderr = "Traceback (most recent call last):\n  frame\nKeyError: 7\n";
    expect(findingsOfLaunch([], { exitCode: 1, stderr })).toMatchObject([{ blame: "provider", panic: stderr }]);
    expect(findingsOfLaunch([], { exitCode: null, signal: "SIGKILL", stderr })).toMatchObject([
      { rule: "crash", blame: "unknown", panic: null, stderr },
    ]);
  });

  test("being killed after Shutdown is no crash", () => {
    expect(findingsOfLaunch([call("Shutdown", {}, {})], { exitCode: null, signal: "SIGKILL" })).toEqual([]);
  });
});

describe("diagnostic", () => {
  const validate = (...diagnostics) =>
    call("ValidateResourceConfig", { ...THING_TYPE, config: thing({}) }, { diagnostics });

  test("an error from validation is blamed on the input", () => {
    const error = { severity: "ERROR", summary: "Too long", detail: "At most 3.", attribute: ".name" };
    expect(findingsIn(validate(error))).toMatchObject([
      {
        rule: "diagnostic",
        severity: "error",
        blame: "input",
        message: "Too long: At most 3.",
        path: ".name",
        summary: "Too long",
      },
    ]);
  });

  test("a warning is a note", () => {
    const diagnostics = [{ severity: "WARNING", summary: "Deprecated" }];
    expect(findingsIn(read({ sent: {}, returned: {}, diagnostics }))).toMatchObject([
      { rule: "diagnostic", severity: "note", blame: "unknown", message: "Deprecated", path: null },
    ]);
  });

  test("the values of a failed plan are not checked", () => {
    const diagnostics = [{ severity: "ERROR", summary: "No" }];
    expect(findingsIn(plan({ config: { name: "a" }, planned: null, diagnostics }))).toMatchObject([
      { rule: "diagnostic" },
    ]);
  });

  test("a response with no diagnostics has no finding", () => {
    expect(findingsIn(validate())).toEqual([]);
  });
});

describe("handshake", () => {
  const findingsOfLaunch = (fields, sessionFields = { exitCode: 1 }) =>
    findingsOf(session("plan", [launch([], { readyAt: null, ...fields })], sessionFields));

  test("a wrong first line is reported, and the exit that follows is not also a crash", () => {
    const findings = findingsOfLaunch({ handshake: "usage: thing", exitCode: 2, stderr: "oops\n" });
    expect(findings).toMatchObject([
      { rule: "handshake", field: "line", printed: "usage: thing", stderr: "oops\n", exit_status: 2, calls: [] },
    ]);
    expect(findings[0].message).toMatch(/^The provider exited with status 2 while it started: oops\./);
  });

  test("a good handshake whose address takes no connection", () => {
    expect(findingsOfLaunch({ error: "connection refused" })).toMatchObject([
      { rule: "handshake", field: "connection" },
    ]);
  });

  test("a missing handshake is a finding only once it is due", () => {
    expect(findingsOfLaunch({ handshake: null })).toMatchObject([{ rule: "handshake", printed: null }]);
    expect(
      findingsOfLaunch({ handshake: null, exitCode: null, endedAt: null }, { live: true, exitCode: null }),
    ).toEqual([]);
    expect(findingsOfLaunch({ handshake: null, binary: null })).toEqual([]);
  });
});

describe("inconsistent-final-plan", () => {
  /** The findings of a saved plan and of the calls that apply it. */
  const planThenApply = (planned, ...applying) =>
    findingsOf(command("plan", planned), command("apply", ...applying)).filter(({ rule }) => rule !== "planned-change");

  test("a re-plan that changes a known value", () => {
    const config = { name: "a" };
    const first = plan({ config, planned: { name: "a", size: 1 } });
    expect(planThenApply(first, plan({ config, planned: { name: "a", size: 2 } }))).toMatchObject([
      { rule: "inconsistent-final-plan", blame: "provider", path: ".size", expected: 1, actual: 2, calls: [1, 2] },
    ]);
  });

  test("a re-plan may fill in unknowns, and an update may become a no-op", () => {
    const prior = { name: "a" };
    const first = plan({ prior, config: { name: UNKNOWN }, planned: { name: UNKNOWN } });
    expect(planThenApply(first, plan({ prior, config: prior, planned: prior }))).toEqual([]);
  });

  test("an update may not become a replacement", () => {
    const values = { prior: { name: "a" }, config: { name: "b" }, planned: { name: "b" } };
    expect(planThenApply(plan(values), plan({ ...values, requires_replace: [".name"] }))).toMatchObject([
      { rule: "inconsistent-final-plan", planned_action: "update", replanned_action: "replace" },
    ]);
  });

  test("a changed configuration is blamed on the input, and traced to the result that changed it", () => {
    const first = plan({ config: { name: "disk-1" }, planned: { name: "disk-1" } });
    const upstream = apply({
      prior: { id: "u" },
      planned: { id: "u", size: 1 },
      applied: { id: "u", size: 2 },
      legacy_type_system: true,
    });
    const second = plan({ config: { name: "disk-2" }, planned: { name: "disk-2" } });
    expect(planThenApply(first, upstream, second)).toMatchObject([
      { rule: "inconsistent-result", severity: "tolerated" },
      {
        rule: "inconsistent-final-plan",
        blame: "input",
        changed_config: [".name"],
        upstream: { resource: "scripted_thing", path: ".size", call: 2 },
        advice: expect.stringContaining("Plan again"),
      },
    ]);
  });
});

describe("inconsistent-function", () => {
  const echo = (argument: string, result: string) =>
    call("CallFunction", { name: "echo", arguments: [argument] }, { result });

  test.each([
    [1, "error"],
    [0, "note"],
    [2, "note"],
  ])("two results for the same arguments, when Terraform exits with %i", (exitCode, severity) => {
    expect(findingsOf(session("plan", [launch([echo("a", "1"), echo("a", "2")])], { exitCode }))).toMatchObject([
      { rule: "inconsistent-function", severity, expected: "1", actual: "2", calls: [1, 2] },
    ]);
  });

  test("results may differ between arguments, and between separate plans", () => {
    expect(findingsIn(echo("a", "1"), echo("b", "2"))).toEqual([]);
    expect(findingsOf(command("plan", echo("a", "1")), command("plan", echo("a", "2")))).toEqual([]);
  });
});

describe("inconsistent-result", () => {
  test("an apply that changes a planned value", () => {
    expect(findingsIn(apply({ planned: { size: 0 }, applied: { size: 3 } }))).toMatchObject([
      {
        rule: "inconsistent-result",
        severity: "error",
        blame: "provider",
        path: ".size",
        expected: 0,
        actual: 3,
        message: ".size changed between the plan and the result of the apply.",
      },
    ]);
  });

  test("an apply may fill in unknowns, and unknown elements of a set may turn out equal", () => {
    const planned = { id: UNKNOWN, ports: [80, UNKNOWN] };
    expect(findingsIn(apply({ planned, applied: { id: "1", ports: [80] } }))).toEqual([]);
  });

  test("the legacy SDK's differences are tolerated, each with its category", () => {
    const applied = { name: "b", size: 5, tags: {} };
    const findings = findingsIn(apply({ planned: { name: "a" }, applied, legacy_type_system: true }));
    expect(findings.map(({ severity, path, category }) => `${severity} ${path} ${category}`).sort()).toEqual([
      "tolerated .name change",
      "tolerated .size default",
      "tolerated .tags empty",
    ]);
  });

  test("a result that failed or is invalid in itself is not compared with the plan", () => {
    const planned = { name: "a" };
    const diagnostics = [{ severity: "ERROR", summary: "Timed out" }];
    expect(findingsIn(apply({ planned, applied: {}, diagnostics }))).toMatchObject([{ rule: "diagnostic" }]);
    expect(findingsIn(apply({ planned, applied: { id: UNKNOWN } }))).toMatchObject([{ rule: "invalid-object" }]);
  });
});

describe("invalid-ephemeral", () => {
  const open = (result) =>
    call("OpenEphemeralResource", { type_name: "scripted_lease", config: { name: "a", value: null } }, { result });

  test("a result that changes a configured value", () => {
    expect(findingsIn(open({ name: "b", value: "v" }))).toMatchObject([
      { rule: "invalid-ephemeral", path: ".name", expected: "a", actual: "b" },
    ]);
  });

  test("a result may fill in computed attributes", () => {
    expect(findingsIn(open({ name: "a", value: "v" }))).toEqual([]);
  });
});

describe("invalid-identity", () => {
  const UNKNOWN_IDENTITY = { identity_data: { id: UNKNOWN } };

  test("an unknown identity in the plan for an existing object", () => {
    expect(findingsIn(plan({ prior: {}, config: {}, planned: {}, planned_identity: UNKNOWN_IDENTITY }))).toMatchObject([
      { rule: "invalid-identity", path: ".id", core_title: "Provider produced invalid identity" },
    ]);
  });

  test("the plan for a new object may leave its identity unknown", () => {
    expect(findingsIn(plan({ config: {}, planned: {}, planned_identity: UNKNOWN_IDENTITY }))).toEqual([]);
  });

  test("an identity that does not fit its schema does not stop the check of the state", () => {
    const identity = { identity_data: raw(Uint8Array.of(1)) };
    expect(findingsIn(read({ sent: {}, returned: { id: UNKNOWN }, new_identity: identity }))).toMatchObject([
      { rule: "invalid-identity", core_title: "an object is required" },
      { rule: "invalid-object", path: ".id" },
    ]);
  });
});

describe("invalid-import", () => {
  function importing(...states) {
    const results = states.map((state) => ({ ...THING_TYPE, state: state && thing(state) }));
    return call("ImportResourceState", { ...THING_TYPE, id: "1" }, { imported_resources: results });
  }

  test.each([
    ["Import returned no resources", []],
    ["Multiple import states not supported", [{ id: "1" }, { id: "2" }]],
    ["Import returned null resource", [null]],
    ["Import returned a non-null value for a write-only attribute", [{ token: "t" }]],
  ])("%s", (title, states) => {
    expect(findingsIn(importing(...states))).toMatchObject([{ rule: "invalid-import", core_title: title }]);
  });

  test("the import command takes several results", () => {
    expect(findingsOf(command("import", importing({ id: "1" }, { id: "2" })))).toEqual([]);
  });

  test("the read after an import must find the object", () => {
    const state = { id: "1" };
    expect(findingsIn(importing(state), read({ sent: state, returned: state }))).toEqual([]);
    expect(findingsIn(importing(state), read({ sent: state, returned: null }))).toMatchObject([
      {
        rule: "invalid-import",
        blame: "unknown",
        calls: [1, 2],
        core_title: "Cannot import non-existent remote object",
      },
    ]);
  });
});

describe("invalid-list-result", () => {
  const listed = (event) => call("ListResource", THING_TYPE, event);

  test("a result with no identity", () => {
    expect(findingsIn(listed({ display_name: "a" }))).toMatchObject([{ rule: "invalid-list-result" }]);
  });

  test("a result with an identity, or with only a warning, is valid", () => {
    expect(findingsIn(listed({ identity: { identity_data: { id: "1" } } }))).toEqual([]);
    expect(findingsIn(listed({ diagnostic: [{ severity: "WARNING", summary: "Slow" }] }))).toMatchObject([
      { rule: "diagnostic" },
    ]);
  });
});

describe("invalid-move", () => {
  function move(moved) {
    const request = {
      source_type_name: "scripted_other",
      target_type_name: "scripted_thing",
      source_state: { json: { id: "1" } },
    };
    return call("MoveResourceState", request, { target_state: moved });
  }

  test("a moved state with a write-only value", () => {
    expect(findingsIn(move(thing({ token: "t" })))).toMatchObject([{ rule: "invalid-move", path: ".token" }]);
  });

  test("Terraform accepts a null state from a move", () => {
    expect(findingsIn(move(null))).toEqual([]);
  });
});

describe("invalid-object", () => {
  const AFTER_APPLY = "Provider returned invalid result object after apply";
  const INVALID_OBJECT = "Provider produced invalid object";
  const readData = (state) => call("ReadDataSource", { type_name: "scripted_info" }, { state });

  test.each([
    ["an unknown after apply", apply({ planned: { id: UNKNOWN }, applied: { id: UNKNOWN } }), ".id", AFTER_APPLY],
    ["an object after a delete", apply({ prior: {}, planned: null, applied: {} }), "", AFTER_APPLY],
    ["a write-only value from a read", read({ sent: {}, returned: { token: "t" } }), ".token", INVALID_OBJECT],
    [
      "several unknowns in one set",
      read({ sent: {}, returned: { ports: [UNKNOWN, UNKNOWN] } }),
      ".ports",
      INVALID_OBJECT,
    ],
    ["a null data source", readData(null), "", "Provider produced null object"],
    ["a data source that does not fit its schema", readData(raw(Uint8Array.of(1))), "", "an object is required"],
  ])("%s", (_name, faulty, path, title) => {
    expect(findingsIn(faulty)).toMatchObject([{ rule: "invalid-object", path, core_title: title }]);
  });

  test("the legacy SDK may not return null from a create", () => {
    expect(findingsIn(apply({ planned: {}, applied: null, legacy_type_system: true }))).toMatchObject([
      { rule: "inconsistent-result", severity: "tolerated" },
      { rule: "invalid-object", severity: "error", core_title: AFTER_APPLY },
    ]);
  });

  test("null is right after a delete, and from the read of an object that is gone", () => {
    expect(findingsIn(apply({ prior: {}, planned: null, applied: null }))).toEqual([]);
    expect(findingsIn(read({ sent: { id: "1" }, returned: null }))).toEqual([]);
  });
});

describe("invalid-plan", () => {
  test("a plan that changes a configured value names the leaf, and the path that Terraform reports", () => {
    expect(findingsIn(plan({ config: { tags: { team: "A" } }, planned: { tags: { team: "a" } } }))).toMatchObject([
      {
        rule: "invalid-plan",
        severity: "error",
        path: '.tags["team"]',
        core_path: ".tags",
        expected: "A",
        actual: "a",
        core_title: "Provider produced invalid plan",
      },
    ]);
  });

  test("a plan may keep the prior value, and fill in computed attributes", () => {
    const planned = { name: "a", id: UNKNOWN, size: 3 };
    expect(findingsIn(plan({ prior: { name: "a" }, config: { name: "A" }, planned }))).toMatchObject([
      { rule: "planned-change", path: ".size" },
    ]);
  });

  test("the legacy SDK may fill in a default, but may not return a write-only value", () => {
    const planned = { name: "default", token: "t" };
    expect(findingsIn(plan({ config: { token: "t" }, planned, legacy_type_system: true }))).toMatchObject([
      { rule: "invalid-plan", severity: "error", path: ".token" },
      {
        rule: "invalid-plan",
        severity: "tolerated",
        path: ".name",
        category: "default",
        advice: expect.stringContaining("legacy SDK"),
      },
    ]);
  });

  test.each([
    ["a destroy that is not null", { prior: {}, config: null, planned: {} }, ""],
    [
      "a missing path in requires_replace",
      { prior: {}, config: {}, planned: {}, requires_replace: [".nope"] },
      ".nope",
    ],
    ["a block that was dropped", { config: { rule: [{ port: 1 }] }, planned: {} }, ".rule"],
    ["a known value for an unknown one", { config: { name: UNKNOWN }, planned: { name: "a" } }, ".name"],
  ])("%s", (_name, values, path) => {
    expect(findingsIn(plan(values))).toMatchObject([{ rule: "invalid-plan", path }]);
  });

  test("a planned state that does not fit the schema", () => {
    const planned = call(
      "PlanResourceChange",
      { ...THING_TYPE, config: thing({}) },
      { planned_state: raw(Uint8Array.of(1)) },
    );
    expect(findingsIn(planned)).toMatchObject([
      { rule: "invalid-plan", message: expect.stringContaining("in planned_state does not fit the schema") },
    ]);
  });

  test("the second plan of a replacement is not compared with the configuration", () => {
    const first = plan({
      prior: { name: "a" },
      config: { name: "b" },
      planned: { name: "b" },
      requires_replace: [".name"],
    });
    const second = plan({ config: { name: "b" }, planned: { name: "B" } });
    expect(findingsIn(second)).toMatchObject([{ rule: "invalid-plan" }]);
    expect(findingsIn(first, second)).toMatchObject([{ rule: "replacement" }]);
  });
});

describe("invalid-schema", () => {
  function getSchema(...flags: string[]) {
    const schema = { ...SCHEMA, resource_schemas: { scripted_bad: schemaOf([attribute("name", "string", ...flags)]) } };
    return call("GetProviderSchema", {}, {}, { schema });
  }

  test("an attribute whose flags contradict each other", () => {
    expect(findingsIn(getSchema("required", "computed"))).toMatchObject([
      {
        rule: "invalid-schema",
        path: ".name",
        message: "The resource scripted_bad.name is both required and computed.",
      },
    ]);
  });

  test("optional and computed go together", () => {
    expect(findingsIn(getSchema("optional", "computed"))).toEqual([]);
  });

  test("a schema that Terraform went on to use is not checked", () => {
    expect(findingsIn(getSchema("required", "computed"), call("ConfigureProvider", {}, {}))).toEqual([]);
  });
});

describe("invalid-upgrade", () => {
  test("an upgraded state with an unknown", () => {
    expect(findingsIn(upgrade({ stored: { id: "1" }, upgraded: { id: "1", size: UNKNOWN } }))).toMatchObject([
      { rule: "invalid-upgrade", path: ".size" },
    ]);
  });

  test("an upgrade may change values", () => {
    expect(findingsIn(upgrade({ stored: { id: "1" }, upgraded: { id: "one", size: 1 } }))).toEqual([]);
  });
});

describe("perpetual-diff", () => {
  /** Applies `name`. Then plans `configured` after a read that returns `refreshed`, or nothing if that is null. */
  function applyThenPlan(name: string, refreshed: string | null, configured = name) {
    const stored = { id: "1", name };
    const prior = refreshed === null ? null : { id: "1", name: refreshed };
    return findingsOf(
      command("apply", apply({ config: { name }, planned: stored, applied: stored })),
      command(
        "plan",
        upgrade({ stored, upgraded: stored }),
        read({ sent: stored, returned: prior }),
        plan({ prior, config: { name: configured }, planned: { id: "1", name: configured } }),
      ),
    );
  }

  test("a value that the read changed", () => {
    expect(applyThenPlan("Web", "web")).toMatchObject([
      {
        rule: "perpetual-diff",
        severity: "note",
        blame: "unknown",
        origin: "read",
        path: ".name",
        expected: "Web",
        actual: "web",
        calls: [3, 4],
      },
    ]);
  });

  test("a change inside a JSON string names the key, and a respelling blames the provider", () => {
    expect(applyThenPlan('{"a":1}', '{"a":2}')).toMatchObject([
      { path: ".name", inner_path: ".a", expected: 1, actual: 2 },
    ]);
    expect(applyThenPlan('{"a": 1}', '{"a":1}')).toMatchObject([
      { blame: "provider", cause: { kind: "respelled", message: expect.stringContaining("JSON layout") } },
    ]);
  });

  test("an object that the read did not find", () => {
    expect(applyThenPlan("web", null)).toMatchObject([
      { rule: "perpetual-diff", path: "", actual: null, advice: expect.stringContaining("deleted outside Terraform") },
    ]);
  });

  test("an empty plan, or an update after the configuration changed, is no perpetual diff", () => {
    expect(applyThenPlan("web", "web")).toEqual([]);
    expect(applyThenPlan("web", "web", "db")).toMatchObject([
      { rule: "planned-change", blame: "input", cause: { kind: "configuration", certain: true } },
    ]);
  });
});

describe("replacement", () => {
  function upgradeThenPlan({ stored, upgraded, configured }) {
    const prior = { id: "1", name: upgraded };
    return findingsIn(
      upgrade({ stored: { id: "1", name: stored }, upgraded: prior }),
      plan({
        prior,
        config: { name: configured },
        planned: { id: "1", name: configured },
        requires_replace: [".name"],
      }),
    );
  }

  test("a replacement that a state upgrade caused", () => {
    expect(upgradeThenPlan({ stored: "a", upgraded: "A", configured: "a" })).toMatchObject([
      {
        rule: "replacement",
        severity: "note",
        blame: "provider",
        origin: "upgrade",
        calls: [1, 2],
        message: ".name forces replacement: .name first changed in the state upgrade (call 1).",
      },
    ]);
  });

  test("with no earlier configuration, nobody is blamed, and the advice is what to record", () => {
    expect(upgradeThenPlan({ stored: "a", upgraded: "a", configured: "b" })).toMatchObject([
      {
        rule: "replacement",
        blame: "unknown",
        calls: [2],
        advice: expect.stringContaining("record `terraform apply`"),
      },
    ]);
  });

  test("a path in requires_replace forces nothing if its value does not change", () => {
    expect(upgradeThenPlan({ stored: "a", upgraded: "a", configured: "a" })).toEqual([]);
  });
});

describe("rpc-error", () => {
  const failing = (method: string, status: string, statusMessage = "") =>
    call(method, {}, undefined, { status, statusMessage });

  test("a call that fails with a gRPC status", () => {
    expect(findingsIn(failing("ConfigureProvider", "INTERNAL", "broken"))).toMatchObject([
      {
        rule: "rpc-error",
        status: "INTERNAL",
        message: "ConfigureProvider failed with INTERNAL: broken",
        core_title: "Plugin error",
      },
    ]);
  });

  test("only some methods may be unimplemented", () => {
    expect(findingsIn(failing("GetMetadata", "UNIMPLEMENTED"))).toEqual([]);
    expect(findingsIn(failing("ConfigureProvider", "UNIMPLEMENTED"))).toMatchObject([
      { rule: "rpc-error", core_title: "Unsupported plugin method" },
    ]);
  });

  test("a message that is too large comes with its largest attributes", () => {
    const request = { ...THING_TYPE, config: thing({ name: "x".repeat(100) }) };
    const fields = { status: "RESOURCE_EXHAUSTED", statusMessage: "message larger than max", requestBytes: 5000 };
    const [finding] = findingsIn(call("ValidateResourceConfig", request, undefined, fields));
    expect(finding).toMatchObject({ rule: "rpc-error", blame: "unknown", size: 5000 });
    expect(finding.heaviest[0]).toEqual({ path: "config.name", size: 102 });
  });

  test("a schema may be 64 MiB and no more", () => {
    const schemaOfSize = (responseBytes: number) => call("GetProviderSchema", {}, {}, { responseBytes });
    expect(findingsIn(schemaOfSize(2 ** 26))).toEqual([]);
    expect(findingsIn(schemaOfSize(2 ** 26 + 1))).toMatchObject([{ rule: "rpc-error", size: 2 ** 26 + 1 }]);
  });
});

describe("unexpected-deferral", () => {
  function deferredRead(isAllowed: boolean) {
    const request = { ...THING_TYPE, current_state: thing({}), client_capabilities: { deferral_allowed: isAllowed } };
    return call("ReadResource", request, { new_state: thing({ id: UNKNOWN }), deferred: { reason: "ABSENT_PREREQ" } });
  }

  test("a deferral that the request did not allow", () => {
    expect(findingsIn(deferredRead(false))).toMatchObject([
      { rule: "unexpected-deferral", severity: "error", calls: [1] },
    ]);
  });

  test("an allowed deferral may even return unknowns", () => {
    expect(findingsIn(deferredRead(true))).toEqual([]);
  });
});

describe("unfinished-call", () => {
  const pending = call("ReadResource", THING_TYPE, undefined, { status: "PENDING", startedAt: 500, endedAt: null });

  test("a call that was still open when its launch ended", () => {
    expect(findingsOf(session("plan", [launch([pending], { endedAt: 3000 })]))).toMatchObject([
      { rule: "unfinished-call", blame: "unknown", waited_ms: 2500, message: expect.stringContaining("waited 2.5 s") },
    ]);
  });

  test("a call in a live session may still be answered", () => {
    expect(findingsOf(session("plan", [launch([pending])], { live: true }))).toEqual([]);
  });

  test("a call whose end was lost in a gap is not called unanswered", () => {
    expect(findingsOf(session("plan", [launch([pending])], { gap: "Some traffic is missing." }))).toEqual([]);
  });

  test("only a query may be cancelled", () => {
    const cancelled = (method: string) => call(method, THING_TYPE, undefined, { status: "CANCELLED" });
    expect(findingsIn(cancelled("ListResource"))).toEqual([]);
    expect(findingsIn(cancelled("ReadResource"))).toMatchObject([{ rule: "unfinished-call" }]);
  });
});
