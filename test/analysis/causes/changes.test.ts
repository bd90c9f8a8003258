/** Why a plan changes an object. */
import { describe, expect, test } from "vitest";
import { apply, call, command, launch, plan, read, session, THING_TYPE, upgrade } from "../../support/analysis.js";
import { created, explainedJson, of, planned } from "../../support/planning.js";
import { thing, UNKNOWN } from "../../support/scripted.js";

const A = "scripted_thing.a";
const B = "scripted_thing.b";
const INFO = "data.scripted_info.i";
const WEB = { name: "web" };
const STORED = { id: "thing-1", name: "web" };

const applied = (config = WEB, stored?) => command("apply", ...of(A, created(config, stored)));
const planOfA = (values) => command("plan", ...of(A, planned({ stored: STORED, config: WEB, ...values })));
const readInfo = (value, name = "x") =>
  of(
    INFO,
    call("ReadDataSource", { type_name: "scripted_info", config: { name, value: null } }, { state: { name, value } }),
  );

describe("one plan alone", () => {
  test("sets the four values side by side, blames nobody, and names the commands that would tell", () => {
    const [finding, ...others] = explainedJson([planOfA({ config: { name: "db" } })]);
    expect(others).toEqual([]);
    expect(finding).toMatchObject({
      rule: "planned-change",
      blame: "unknown",
      values: { config: "db", stored: "web", read: "web", planned: "db" },
      advice: expect.stringContaining("`terraform apply` and then another `terraform plan`"),
    });
    expect(finding.cause).toBeUndefined();
    expect(finding.message).not.toMatch(/changed in the configuration/);
  });

  test("another spelling is only a guess", () => {
    expect(explainedJson([planOfA({ config: { name: "WEB" } })])).toMatchObject([
      { rule: "planned-change", blame: "unknown", cause: { kind: "respelled", certain: false } },
    ]);
  });

  test("an object that the read did not find", () => {
    expect(explainedJson([planOfA({ returned: null, result: WEB })])).toMatchObject([
      { rule: "planned-change", path: "", values: { read: null }, cause: { kind: "vanished", call: 2 } },
    ]);
  });

  test("a computed value that only turns unknown is left out", () => {
    const result = { id: UNKNOWN, name: "db" };
    expect(explainedJson([planOfA({ config: { name: "db" }, result })]).map(({ path }) => path)).toEqual([".name"]);
  });
});

describe("after an apply", () => {
  test("a change of the configuration is shown by that apply, or by an empty plan", () => {
    for (const earlier of [applied(), planOfA({})]) {
      expect(explainedJson([earlier, planOfA({ config: { name: "db" } })])).toMatchObject([
        { rule: "planned-change", blame: "input", cause: { kind: "configuration", certain: true } },
      ]);
    }
  });

  test("a value that the apply respelled is the provider's", () => {
    const stored = { id: "thing-1", name: "WEB" };
    expect(explainedJson([applied(WEB, stored), planOfA({ stored })])).toMatchObject([
      { rule: "perpetual-diff", blame: "provider", origin: "apply", cause: { kind: "respelled", certain: true } },
    ]);
  });

  test("a value that a command which was not recorded has stored is nobody's", () => {
    expect(explainedJson([applied(), planOfA({ stored: { id: "thing-1", name: "db" } })])).toMatchObject([
      { rule: "planned-change", blame: "unknown" },
    ]);
  });

  test("a key that the read adds is a guess, until it has come back after an update", () => {
    const config = { tags: { a: "1" } };
    const stored = { id: "thing-1", ...config };
    const returned = { id: "thing-1", tags: { a: "1", by: "api" } };
    const again = planOfA({ stored, returned, config });
    const update = command("apply", ...of(A, apply({ prior: returned, config, planned: stored, applied: stored })));
    expect(explainedJson([applied(config), again])).toMatchObject([
      { rule: "perpetual-diff", blame: "unknown", cause: { kind: "server-added", certain: false } },
    ]);
    expect(explainedJson([applied(config), again, update, again])).toMatchObject([
      { rule: "perpetual-diff", blame: "provider", cause: { kind: "server-added", certain: true } },
    ]);
  });

  test("a value that moves after a read has agreed was changed outside, and is not perpetual", () => {
    expect(explainedJson([applied(), planOfA({}), planOfA({ returned: { id: "thing-1", name: "db" } })])).toMatchObject(
      [{ rule: "planned-change", blame: "unknown", cause: { kind: "outside-change", certain: true } }],
    );
  });

  test("so was one in another spelling, and both still are in the next plan or once they are in the state", () => {
    for (const name of ["db", "WEB"]) {
      const returned = { id: "thing-1", name };
      const seen = [applied(), planOfA({}), planOfA({ returned })];
      for (const next of [planOfA({ returned }), planOfA({ stored: returned })]) {
        expect(explainedJson([...seen, next])).toMatchObject([
          { rule: "planned-change", cause: { kind: "outside-change", certain: true } },
        ]);
      }
    }
  });

  test("an object that is gone after a read has found it may also have expired", () => {
    const [{ cause }] = explainedJson([applied(), planOfA({}), planOfA({ returned: null, result: WEB })]);
    expect(cause).toMatchObject({ kind: "vanished", cause: { kind: "outside-change", certain: false } });
  });

  test("a replacement by way of a computed attribute is not the provider's fault", () => {
    const stored = { ...STORED, size: 1 };
    const renewal = planned({ stored, config: WEB, result: { ...stored, size: UNKNOWN }, requires_replace: [".size"] });
    const successor = plan({ config: WEB, planned: { id: UNKNOWN, size: UNKNOWN, ...WEB } });
    expect(explainedJson([applied(WEB, stored), command("plan", ...of(A, renewal, successor))])).toMatchObject([
      { rule: "replacement", path: ".size", blame: "unknown" },
    ]);
  });

  test("a computed value that the plan changes once is not called perpetual", () => {
    const stored = { ...STORED, size: 1 };
    expect(explainedJson([applied(WEB, stored), planOfA({ stored, result: { ...stored, size: 2 } })])).toMatchObject([
      { rule: "planned-change", blame: "unknown", path: ".size" },
    ]);
  });

  test("a computed value that moved in the read stands for the one that turns unknown", () => {
    const stored = { ...STORED, size: 1 };
    const returned = { ...stored, id: "digest-2" };
    const findings = explainedJson([
      applied(WEB, stored),
      planOfA({ stored, returned, result: { ...returned, size: UNKNOWN } }),
    ]);
    expect(findings).toMatchObject([
      { rule: "planned-change", path: ".id", cause: { kind: "outside-change", certain: false } },
    ]);
  });

  test("two versions of the provider are named", () => {
    const withVersion = (subcommand, calls, version) => session(subcommand, [launch(of(A, calls), { version })]);
    const upgraded = { id: "thing-1", name: "db" };
    const calls = [upgrade({ stored: STORED, upgraded }), plan({ prior: upgraded, config: WEB, planned: STORED })];
    expect(
      explainedJson([withVersion("apply", created(WEB), "1.0.0"), withVersion("plan", calls, "2.0.0")]),
    ).toMatchObject([
      { blame: "provider", cause: { kind: "upgrade", message: expect.stringMatching(/2\.0\.0 .* 1\.0\.0 wrote/) } },
    ]);
  });
});

test.each([
  [
    "import",
    call("ImportResourceState", THING_TYPE, { imported_resources: [{ ...THING_TYPE, state: thing(STORED) }] }),
  ],
  [
    "move",
    call(
      "MoveResourceState",
      { target_type_name: "scripted_thing", source_type_name: "scripted_other", source_state: { json: STORED } },
      { target_state: thing(STORED) },
    ),
  ],
])("a stored value that came from the %s", (kind, adoption) => {
  expect(explainedJson([command("import", ...of(A, adoption)), planOfA({ config: { name: "db" } })])).toMatchObject([
    { blame: "unknown", cause: { kind, certain: true, call: 1 } },
  ]);
});

describe("inputs", () => {
  const unknownName = of(B, planned({ stored: { id: "thing-2", name: "thing-1" }, config: { name: UNKNOWN } }));
  const replacingA = of(
    A,
    planned({ stored: STORED, config: { name: "db" }, requires_replace: [".name"] }),
    plan({ config: { name: "db" }, planned: { id: UNKNOWN, name: "db" } }),
  );

  test("an unknown is followed to the resource that it comes from, and to the cause of that", () => {
    const blocks = { [A]: {}, [B]: { inputs: { name: `${A}.id` } } };
    const [, dependent] = explainedJson([applied(), command("plan", ...replacingA, ...unknownName)], { blocks });
    expect(dependent).toMatchObject({
      address: B,
      blame: "input",
      cause: { kind: "upstream", certain: true, address: A, path: ".id", cause: { kind: "configuration" } },
    });
  });

  test("without a configuration, that resource is guessed from the value that it had", () => {
    const [, dependent] = explainedJson([command("plan", ...replacingA, ...unknownName)]);
    expect(dependent.cause).toMatchObject({ kind: "upstream", certain: false, address: A, path: ".id" });
  });

  test("an input that does not change is not the cause", () => {
    const blocks = { [A]: {}, [B]: { inputs: { name: `${A}.size` } } };
    const [, dependent] = explainedJson([command("plan", ...replacingA, ...unknownName)], { blocks });
    expect(dependent.cause).toMatchObject({ kind: "unknown-input", path: ".name" });
  });

  test("a known value does not come from an input that is unknown", () => {
    const blocks = { [A]: {}, [B]: { inputs: { name: `${A}.id` } } };
    const first = command("apply", ...of(A, created(WEB)), ...of(B, created({ name: "s" }, { id: "2", name: "s" })));
    const edited = of(B, planned({ stored: { id: "2", name: "s" }, config: { name: "xl" } }));
    const [, dependent] = explainedJson([first, command("plan", ...replacingA, ...edited)], { blocks });
    expect(dependent).toMatchObject({ address: B, cause: { kind: "configuration" } });
  });

  test("a known value that does not show its input is a guess, unless its block refers to nothing else", () => {
    const isCertainWith = (...references) => {
      const blocks = { [INFO]: {}, [A]: { references, inputs: { name: `${INFO}.value` } } };
      const first = command("apply", ...readInfo("north"), ...of(A, created(WEB)));
      const edited = of(A, planned({ stored: STORED, config: { name: "db" } }));
      return explainedJson([first, command("plan", ...readInfo("south"), ...edited)], { blocks })[0].cause.certain;
    };
    expect([isCertainWith(INFO), isCertainWith(INFO, "var.size")]).toEqual([true, false]);
  });

  test("an input that an apply changed without this resource did not change in the configuration", () => {
    const blocks = { [A]: {}, [B]: { inputs: { name: `${A}.name` } } };
    const [north, south] = ["north", "south"].map((name) => ({ id: "thing-1", name }));
    const stored = { id: "thing-2", name: "in north" };
    const first = command(
      "apply",
      ...of(A, created({ name: "north" })),
      ...of(B, created({ name: "in north" }, stored)),
    );
    const update = apply({ prior: north, config: { name: "south" }, planned: south, applied: south });
    const next = command(
      "plan",
      ...of(A, planned({ stored: south, config: { name: "south" } })),
      ...of(B, planned({ stored, config: { name: "in south" } })),
    );
    expect(explainedJson([first, command("apply", ...of(A, update)), next], { blocks })).toMatchObject([
      { address: B, cause: { kind: "upstream", certain: true, address: A, path: ".name" } },
    ]);
  });

  test("a deferred data source is followed through its depends_on", () => {
    const blocks = { [A]: {}, [INFO]: { dependsOn: [A] }, [B]: { inputs: { name: `${INFO}.value` } } };
    const actions = { [A]: "DeleteThenCreate", [INFO]: "Read", [B]: "Update" };
    const [, dependent] = explainedJson([command("plan", ...replacingA, ...unknownName)], { blocks, actions });
    expect(dependent).toMatchObject({
      cause: {
        kind: "upstream",
        certain: true,
        address: INFO,
        cause: { address: A, message: expect.stringContaining("depends_on") },
      },
      advice: expect.stringContaining("depends_on"),
    });
  });

  test("a known value whose data source has another answer did not change in the configuration", () => {
    const blocks = { [INFO]: {}, [A]: { inputs: { name: `${INFO}.value` } } };
    const first = command("apply", ...readInfo("web"), ...of(A, created(WEB)));
    const second = command("plan", ...readInfo("db"), ...of(A, planned({ stored: STORED, config: { name: "db" } })));
    const [finding] = explainedJson([first, second], { blocks });
    expect(finding.cause).toMatchObject({ kind: "upstream", certain: true, address: INFO, path: ".value" });
    expect(finding.message).not.toContain("changed in the configuration");
  });

  test("a function that differs in every run is perpetual once it has been applied", () => {
    const evidence = { blocks: { [A]: { inputs: { name: "uuid()" } } } };
    const again = planOfA({ config: { name: UNKNOWN } });
    const cause = { kind: "volatile-input", certain: true, message: expect.stringContaining("uuid()") };
    expect(explainedJson([again], evidence)).toMatchObject([{ rule: "planned-change", blame: "input", cause }]);
    expect(explainedJson([applied(), again], evidence)).toMatchObject([{ rule: "perpetual-diff", cause }]);
    // A known value has it from a resource that keeps it.
    expect(explainedJson([planOfA({ config: { name: "db" } })], evidence)[0].cause).toBeUndefined();
  });

  test("a long chain keeps its first steps and its root", () => {
    const names = Array.from({ length: 30 }, (_, index) => `scripted_thing.n${index}`);
    const blocks = Object.fromEntries(
      names.map((name, index) => [name, { inputs: { name: index ? `${names[index - 1]}.name` : "uuid()" } }]),
    );
    const calls = names.flatMap((name) => of(name, planned({ stored: { id: name, name }, config: { name: UNKNOWN } })));
    const kinds = [];
    for (let { cause } = explainedJson([command("plan", ...calls)], { blocks }).at(-1); cause; cause = cause.cause)
      kinds.push(cause.kind);
    expect(kinds).toEqual([...Array(5).fill("upstream"), "volatile-input"]);
  });
});

describe("core's own decisions", () => {
  const successor = plan({ config: WEB, planned: { id: UNKNOWN, ...WEB } });

  test("a tainted object, and one that the command line names", () => {
    const tainted = command("plan", ...of(A, read({ sent: STORED, returned: STORED }), successor));
    const named = session("plan", [launch(of(A, planned({ stored: STORED, config: WEB }), successor))], {
      command: ["terraform", "plan", `-replace=${A}`],
    });
    const actions = { [A]: "DeleteThenCreate" };
    expect([tainted, named].flatMap((each) => explainedJson([each], { actions }))).toMatchObject([
      { rule: "replacement", cause: { kind: "requested", message: "The object is tainted." } },
      { rule: "replacement", cause: { kind: "requested", message: expect.stringContaining("-replace") } },
    ]);
  });

  test("what ignore_changes hides from a legacy plan is no change", () => {
    const values = {
      result: { id: "thing-1", name: "db", tags: { a: "1" } },
      config: { ...WEB, tags: { a: "1" } },
      legacy_type_system: true,
    };
    expect(explainedJson([planOfA(values)], { actions: { [A]: "NoOp" } })).toEqual([]);
    expect(explainedJson([planOfA({ ...values, requires_replace: [".name"] })])).toEqual([]);
    const blocks = { [A]: { lifecycle: { ignore_changes: "[name]" } } };
    expect(explainedJson([planOfA(values)], { blocks }).map(({ path }) => path)).toEqual([".tags"]);
  });
});

describe("other objects", () => {
  const otherType = (decoded) => ({ ...decoded, call: { ...decoded.call, typeName: "scripted_thing_port" } });

  test("a second resource with the same id, whose value the read returns", () => {
    const theirs = { id: "thing-1", name: "db" };
    const calls = [
      ...of(A, planned({ stored: STORED, returned: theirs, config: WEB })),
      ...of(B, planned({ stored: theirs, config: { name: "db" } })),
    ];
    expect(explainedJson([command("plan", ...calls)])).toMatchObject([
      { address: A, blame: "input", cause: { kind: "other-object", certain: true, address: B } },
    ]);
  });

  test("a second resource with the same id, whose value the apply has returned", () => {
    const theirs = { id: "thing-1", name: "db" };
    const findingsWith = (id) => {
      const creates = [...of(B, created({ name: "db" }, { ...theirs, id })), ...of(A, created(WEB, theirs))];
      return explainedJson([command("apply", ...creates), planOfA({ stored: theirs })]);
    };
    expect(findingsWith("thing-1")).toMatchObject([
      { rule: "perpetual-diff", blame: "input", cause: { kind: "other-object", certain: true, address: B } },
    ]);
    expect(findingsWith("thing-2").map(({ blame, cause }) => [blame, cause])).toEqual([["provider", undefined]]);
  });

  test("the inconsistent result of such an apply is not the provider's fault", () => {
    const theirs = { id: "thing-1", name: "db" };
    const overwritten = apply({ config: WEB, planned: { ...WEB, id: UNKNOWN }, applied: theirs });
    expect(explainedJson([command("apply", ...of(B, created({ name: "db" })), ...of(A, overwritten))])).toMatchObject([
      { rule: "inconsistent-result", address: A, blame: "input", cause: { kind: "other-object", address: B } },
    ]);
  });

  test("a resource that manages a part of this one, but not one that merely has the same value", () => {
    const own = of(
      A,
      planned({
        stored: { id: "thing-1", ports: [443] },
        returned: { id: "thing-1", ports: [443, 9100] },
        config: { ports: [443] },
      }),
    );
    const causeWith = (config) => {
      const part = of("scripted_thing_port.p", planned({ stored: { id: "port-1", ...config }, config }).map(otherType));
      return explainedJson([command("plan", ...own, ...part)])[0].cause;
    };
    expect(causeWith({ name: "thing-1", size: 9100 })).toMatchObject({
      kind: "other-object",
      certain: true,
      address: "scripted_thing_port.p",
    });
    expect(causeWith({ name: "thing-7", size: 9100 })).toMatchObject({ kind: "server-added" });
  });

  test("the destroy of a deposed object with the same id", () => {
    const destroy = apply({ prior: { id: "thing-1", name: "old" }, planned: null, applied: null });
    const gone = planOfA({ returned: null, result: WEB });
    expect(explainedJson([command("apply", ...of(A, created(WEB), destroy)), gone])).toMatchObject([
      { blame: "input", cause: { kind: "other-object", certain: true, call: 2 } },
    ]);
    expect(explainedJson([command("apply", ...of(A, destroy, created(WEB))), gone])[0].cause.kind).toBe("vanished");
  });
});
