/** The causes of an answer that core refuses, and of a provider's error. */
import { describe, expect, test } from "vitest";
import { apply, call, command, launch, plan, read, session, THING_TYPE } from "../../support/analysis.js";
import { created, explainedJson, of } from "../../support/planning.js";
import { thing, UNKNOWN } from "../../support/scripted.js";

const A = "scripted_thing.a";
const STORED = { id: "thing-1", name: "web" };

const error = (summary: string) => ({ diagnostics: [{ severity: "ERROR", summary }] });
const configure = (region) => call("ConfigureProvider", { config: { region, api_key: null } }, {});
const errorsOf = (...sessions) => explainedJson(sessions).filter(({ severity }) => severity === "error");
const errorsIn = (...calls) => errorsOf(command("apply", ...calls));

describe("an inconsistent result", () => {
  test("a computed value that the plan kept", () => {
    const prior = { ...STORED, size: 1 };
    expect(
      errorsIn(apply({ prior, config: { name: "web" }, planned: prior, applied: { ...prior, size: 2 } })),
    ).toMatchObject([{ path: ".size", cause: { kind: "stale-computed", certain: true } }]);
  });

  test("a configured value has no such cause, and then no advice", () => {
    const prior = { ...STORED, size: 1 };
    const [finding] = errorsIn(apply({ prior, config: prior, planned: prior, applied: { ...prior, size: 2 } }));
    expect([finding.path, finding.cause, finding.advice]).toEqual([".size", undefined, ""]);
  });

  test("an object that is not there", () => {
    expect(errorsIn(apply({ planned: STORED, applied: null }))).toMatchObject([{ cause: { kind: "vanished" } }]);
  });

  test("each element of a list in another order has the list as its cause", () => {
    const rules = (...ports) => ({ id: "thing-1", rule: ports.map((port) => ({ port })) });
    expect(errorsIn(apply({ planned: rules(1, 2), applied: rules(2, 1) }))).toMatchObject(
      Array(2).fill({ cause: { kind: "reordered", path: ".rule" } }),
    );
  });
});

describe("a re-plan that contradicts its plan", () => {
  const twoPlans = (firstSetting, firstName) => [
    command(
      "plan",
      configure(firstSetting),
      plan({ config: { name: firstName }, planned: { name: firstName, size: 1 } }),
    ),
    command("apply", configure("7"), plan({ config: { name: "web" }, planned: { name: "web", size: 7 } })),
  ];

  test("a setting that was unknown, and whose value then appears", () => {
    expect(errorsOf(...twoPlans(UNKNOWN, "web"))).toMatchObject([
      { rule: "inconsistent-final-plan", cause: { kind: "unknown-setting", certain: true, path: ".region", call: 1 } },
    ]);
  });

  test("an argument that was unknown", () => {
    expect(errorsOf(...twoPlans("7", UNKNOWN))).toMatchObject([
      { cause: { kind: "unknown-input", certain: true, path: ".name" } },
    ]);
  });
});

describe("a provider's error", () => {
  const failingRead = (summary: string) => of(A, read({ sent: STORED, returned: STORED, ...error(summary) }));

  test("an unknown setting is certain only if the same has worked with it known", () => {
    const failing = command("plan", configure(UNKNOWN), ...failingRead("forbidden"));
    const working = command("apply", configure("north"), ...of(A, created({ name: "web" })));
    expect(errorsOf(failing)).toMatchObject([{ blame: "unknown", cause: { kind: "unknown-setting", certain: false } }]);
    expect(errorsOf(working, failing)).toMatchObject([
      { blame: "input", cause: { kind: "unknown-setting", certain: true } },
    ]);
  });

  test("an unknown setting stays a guess if the provider can read another object without it", () => {
    const other = { id: "thing-2", name: "db" };
    const reading = of("scripted_thing.b", read({ sent: other, returned: other }));
    const failing = command("plan", configure(UNKNOWN), ...reading, ...failingRead("forbidden"));
    const working = command("apply", configure("north"), ...of(A, created({ name: "web" })));
    expect(errorsOf(working, failing)).toMatchObject([{ blame: "unknown", cause: { certain: false } }]);
  });

  test("an error about a user's identity is not one about the object's", () => {
    const request = { ...THING_TYPE, current_state: thing(STORED), current_identity: { identity_data: { id: "1" } } };
    const [finding] = errorsIn(call("ReadResource", request, error("no identity-based policy allows this action")));
    expect([finding.rule, finding.cause]).toEqual(["diagnostic", undefined]);
  });

  test("one that the evidence does not explain has no cause and no advice", () => {
    const [finding] = errorsIn(configure("north"), ...failingRead("forbidden"));
    expect([finding.blame, finding.cause, finding.advice]).toEqual(["unknown", undefined, ""]);
  });

  test("a failed upgrade has the stored value that it names", () => {
    const request = { ...THING_TYPE, version: 1, raw_state: { json: { name: ["a"] } } };
    expect(
      errorsIn(call("UpgradeResourceState", request, error('AttributeName("name"): unsupported type'))),
    ).toMatchObject([
      {
        blame: "provider",
        path: ".name",
        actual: ["a"],
        cause: { kind: "upgrade", message: expect.stringContaining("schema version 1") },
      },
    ]);
  });

  test("an identity of nulls is traced to the call that returned it", () => {
    const identity = { identity_data: { id: null } };
    const create = apply({ planned: STORED, applied: STORED, new_identity: identity, ...error("timed out") });
    const refused = call(
      "ReadResource",
      { ...THING_TYPE, current_state: thing(STORED), current_identity: identity },
      error("Unexpected Identity Change"),
    );
    expect(errorsOf(command("apply", ...of(A, create)), command("plan", ...of(A, refused)))).toMatchObject([
      { blame: "provider", cause: { kind: "identity", call: 1, message: expect.stringContaining("failed create") } },
    ]);
  });

  test("a value that cannot be converted is the API's only if the request has none of its type", () => {
    const causeWith = (sent) =>
      errorsIn(read({ sent, returned: sent, ...error("can't unmarshal tftypes.Number into *string") }))[0].cause;
    expect([causeWith(STORED)?.kind, causeWith({ ...STORED, size: 1 })]).toEqual(["api-answer", undefined]);
  });

  test("a name that is taken is traced to the resource that has it, or had it", () => {
    const refused = of(
      "scripted_thing.b",
      apply({ config: { name: "web" }, planned: { name: "web" }, applied: null, ...error("web already exists") }),
    );
    const holder = of(A, created({ name: "web" }));
    const destroy = of(A, apply({ prior: STORED, planned: null, applied: null }));
    expect(errorsIn(...holder, ...refused)).toMatchObject([
      { blame: "input", cause: { kind: "other-object", certain: true, address: A, path: ".name" } },
    ]);
    expect(errorsIn(...holder, ...destroy, ...refused)).toMatchObject([
      { cause: { kind: "other-object", certain: false, call: 2 } },
    ]);
    expect(errorsIn(...of(A, created({ name: "db" })), ...refused)[0].cause).toBeUndefined();
  });
});

describe("slow and stuck", () => {
  const reading = (startedAt: number, endedAt: number, response = {}, type_name = "scripted_info") =>
    call(
      "ReadDataSource",
      { type_name, config: { name: `n${startedAt}`, value: null } },
      { state: { name: `n${startedAt}`, value: "" }, ...response },
      { startedAt, endedAt },
    );
  const findingsOfLaunch = (calls, fields = {}) =>
    explainedJson([session("plan", [launch(calls, { endedAt: 10_000, ...fields })], { endedAt: 10_000 })]);

  test("the time that goes to one method and type, with what the provider used", () => {
    const usage = { cpuMs: 8500, peakMemoryBytes: 2 ** 30 };
    expect(findingsOfLaunch([reading(0, 4000), reading(4000, 9000)], { usage })).toMatchObject([
      {
        rule: "slow-calls",
        severity: "note",
        type: "scripted_info",
        method: "ReadDataSource",
        count: 2,
        median_ms: 5000,
        busy_percent: 90,
        cpu_ms: 8500,
        message: expect.stringContaining("1024 MiB"),
      },
    ]);
  });

  test("many quick calls are not slow", () => {
    expect(findingsOfLaunch(Array.from({ length: 10 }, (_, index) => reading(index * 900, index * 900 + 900)))).toEqual(
      [],
    );
  });

  test("slow calls of several types are a note only if the provider logs that it waits", () => {
    const calls = ["a", "b", "c"]
      .map((type, index) => ({ ...reading(index * 3000, index * 3000 + 3000), type }))
      .map(({ type, ...decoded }) => ({ ...decoded, call: { ...decoded.call, typeName: type } }));
    expect(findingsOfLaunch(calls)).toEqual([]);
    expect(findingsOfLaunch(calls, { stderr: "[DEBUG] asking\n[WARN] request throttled\n" })).toMatchObject([
      { rule: "slow-calls", count: 3, waits: 1, log_line: "[WARN] request throttled" },
    ]);
  });

  test("a call that hung until an interrupt, but not one that had only just begun", () => {
    const stop = call("StopProvider", {}, {}, { startedAt: 8000, endedAt: 8001 });
    const findings = findingsOfLaunch([
      reading(0, 8002, error("context canceled")),
      reading(7500, 8002, error("context canceled")),
      stop,
    ]);
    expect(findings.filter(({ rule }) => rule !== "diagnostic")).toMatchObject([
      { rule: "unfinished-call", severity: "error", calls: [1], waited_ms: 8000, values: { request: { name: "n0" } } },
    ]);
  });
});
