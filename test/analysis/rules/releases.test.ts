/** Answers whose verdict depends on how core reads values, or on its name and version. */
import { encode } from "@msgpack/msgpack";
import { describe, expect, test } from "vitest";
import { apply, call, findingsOf, launch, plan, read, session, THING_TYPE, upgrade } from "../../support/analysis.js";
import { attribute, raw, SCHEMA, schemaOf, thing, UNKNOWN } from "../../support/scripted.js";

const VALIDATE = call("ValidateResourceConfig", THING_TYPE, {});

/** `core` is such as `tofu 1.11.5`. Two launches are the plan and the apply of one command. */
function findingsUnder(core: string, launches, fields = {}) {
  const [program, coreVersion = null] = core.split(" ");
  const command = [program, launches.length > 1 ? "apply" : "plan"];
  const launched = [...(launches.length > 1 ? [[VALIDATE]] : []), ...launches].map((calls) => launch(calls));
  return findingsOf(session("", launched, { command, coreName: null, coreVersion, ...fields }));
}

const CORES = ["terraform 1.5.7", "terraform 1.15.5", "terraform 1.16.0", "tofu 1.11.5"];
const [OLD, CURRENT, NEXT, TOFU] = CORES;

const errorsUnder = (core: string, ...calls) =>
  findingsUnder(core, [calls]).filter(({ severity }) => severity === "error");
const refusing = (...calls) => CORES.filter((core) => errorsUnder(core, ...calls).length > 0);
const titlesUnder = (core: string, ...calls) => errorsUnder(core, ...calls).map((found) => found.core_title);

const typed = ($type: unknown, $value: unknown) => ({ anything: { $type, $value } });
const applied = (planned: object, result: Uint8Array) =>
  call("ApplyResourceChange", { ...THING_TYPE, planned_state: planned }, { new_state: raw(result) });

describe("a dynamic attribute", () => {
  const CHANGES = [
    ["a tuple as a list", typed(["tuple", ["string"]], ["a"]), typed(["list", "string"], ["a"])],
    ["an object as a map", typed(["object", { k: "bool" }], { k: true }), typed(["map", "bool"], { k: true })],
    ["an unknown string as an unknown number", typed("string", UNKNOWN), typed("number", UNKNOWN)],
    ["a null string as a null with no type", typed("string", null), { anything: null }],
  ];

  test.each(CHANGES)("may not be planned with another type: %s", (_name, config, planned) => {
    expect(refusing(plan({ config, planned }))).toEqual(CORES);
  });

  test.each(CHANGES)("may not be re-planned with another type: %s", (_name, first, second) => {
    const config = { anything: UNKNOWN };
    const legacyPlan = (planned) => [plan({ config, planned, legacy_type_system: true })];
    const errors = findingsUnder(CURRENT, [legacyPlan(first), legacyPlan(second)]).filter(
      ({ severity }) => severity === "error",
    );
    expect(errors).toMatchObject([{ rule: "inconsistent-final-plan", path: ".anything" }]);
  });

  test("may not be applied with another type, and the finding names both", () => {
    expect(errorsUnder(CURRENT, apply({ planned: typed("string", UNKNOWN), applied: { anything: 1 } }))).toMatchObject([
      { rule: "inconsistent-result", message: expect.stringContaining("changed its type from string to number") },
    ]);
    expect(refusing(apply({ planned: CHANGES[0][1], applied: CHANGES[0][2] }))).toEqual(CORES);
  });

  test("that is planned as a null with no type may be applied as any value, but a null string may not", () => {
    expect(refusing(apply({ planned: {}, applied: { anything: "a" } }))).toEqual([]);
    expect(refusing(apply({ planned: typed("string", null), applied: { anything: "a" } }))).toEqual(CORES);
  });

  test("may fill in a null with no type inside a set", () => {
    const setOf = (type, value) => typed(["set", ["object", { k: type }]], [{ k: value }]);
    expect(refusing(apply({ planned: setOf("dynamic", null), applied: setOf("string", "a") }))).toEqual([]);
  });
});

describe("core accepts", () => {
  test.each([
    ["a string that is not UTF-8", { id: UNKNOWN }, { id: "\udcff" }],
    ["a set with a duplicate", { ports: [1] }, { ports: [1, 1] }],
    ["a map key that is not in NFC", { tags: { "\u00e9": "a" } }, { tags: { "e\u0301": "a" } }],
  ])("%s", (_name, planned, result) => {
    expect(findingsUnder(CURRENT, [[apply({ planned, applied: result })]])).toEqual([]);
  });

  test("bytes after the value", () => {
    expect(refusing(applied(thing({}), Buffer.concat([encode(thing({})), Buffer.of(0xc1)])))).toEqual([]);
  });
});

describe("a large integer that comes back as a float", () => {
  // The library writes a bigint as an integer, and a number this large as a float.
  const asFloat = (digits: string) =>
    applied(
      raw(encode(thing({ size: BigInt(digits) }), { useBigInt64: true })),
      encode(thing({ size: Number(digits) })),
    );

  test("is accepted if the float is exactly that integer", () => {
    expect(refusing(asFloat("1152921504606846976"))).toEqual([]);
  });

  test("is refused if it is only the nearest float", () => {
    expect(refusing(asFloat("1152921504606847000"))).toEqual([CURRENT, NEXT, TOFU]);
  });
});

describe("an attribute that the legacy SDK moves between plan and re-plan", () => {
  const prior = { id: "a", name: "old", size: 1 };
  const config = { name: "new", size: 1 };
  const planOf = (size: number) =>
    plan({ prior, config, planned: { ...prior, name: "new", size }, legacy_type_system: true });
  const update = apply({ prior, config, planned: { ...prior, name: "new" }, applied: { ...prior, name: "new" } });
  const severities = (rest, exitCode: number) =>
    findingsUnder(CURRENT, [[planOf(1)], [planOf(2), ...rest]], { exitCode })
      .filter(({ rule }) => rule === "inconsistent-final-plan")
      .map(({ severity }) => severity);

  test("is a note if core went on, as it does under ignore_changes", () => {
    expect([severities([update], 1), severities([], 0)]).toEqual([["note"], ["note"]]);
  });

  test("is an error if core stopped there", () => {
    expect(severities([], 1)).toEqual(["error"]);
  });
});

test("the second plan of a re-plan that becomes a replacement is not held to the configuration", () => {
  const update = { prior: { name: "a" }, config: { name: "b" }, planned: { name: "b" } };
  const replans = [
    plan({ ...update, requires_replace: [".name"] }),
    plan({ config: update.config, planned: { name: "c" } }),
  ];
  expect(
    findingsUnder(CURRENT, [[plan(update)], replans]).filter(({ severity }) => severity === "error"),
  ).toMatchObject([{ rule: "inconsistent-final-plan", replanned_action: "replace" }]);
});

describe("only Terraform refuses", () => {
  test.each([
    ["an unknown from a read", read({ sent: {}, returned: { id: UNKNOWN } }), "1.7.5", "1.8.0"],
    ["an unknown from an upgrade", upgrade({ stored: {}, upgraded: { id: UNKNOWN } }), "1.7.5", "1.8.0"],
    ["a deferral unasked", plan({ config: {}, planned: {}, deferred: { reason: "ABSENT_PREREQ" } }), "1.8.5", "1.9.0"],
  ])("%s", (_name, faulty, lastToAccept, firstToRefuse) => {
    expect(refusing(faulty)).toEqual([CURRENT, NEXT]);
    const severities = [lastToAccept, firstToRefuse].map(
      (version) => findingsUnder(`terraform ${version}`, [[faulty]])[0].severity,
    );
    expect(severities).toEqual(["note", "error"]);
  });

  test.each([TOFU, "terraform", "deploy.sh 1.11.5"])("so under %s it is a note that quotes nothing", (core) => {
    const [note] = findingsUnder(core, [[read({ sent: {}, returned: { id: UNKNOWN } })]]);
    expect(note).toMatchObject({
      severity: "note",
      message: expect.stringContaining("an error in Terraform from 1.8."),
    });
    expect(note).not.toHaveProperty("core_title");
  });
});

describe("a deferral", () => {
  const deferred = { reason: "PROVIDER_CONFIG_UNKNOWN" };

  test("does not excuse an invalid plan from a core that ignores it", () => {
    const faulty = plan({ config: { name: "a" }, planned: { name: "b" }, deferred });
    expect([TOFU, CURRENT, "tofu 1.11.1"].map((core) => titlesUnder(core, faulty))).toEqual([
      ["Provider produced invalid plan"],
      ["Provider deferred changes when Terraform did not allow deferrals"],
      ["Provider configuration is incomplete"],
    ]);
  });

  test("in the re-plan alone is refused, although core allows deferral there", () => {
    const request = { ...THING_TYPE, config: thing({}), client_capabilities: { deferral_allowed: true } };
    const replan = call("PlanResourceChange", request, { planned_state: thing({}), deferred });
    expect(findingsUnder(CURRENT, [[plan({ config: {}, planned: {} })], [replan]])).toMatchObject([
      { rule: "unexpected-deferral", core_title: "Resource deferred during apply, but not during plan" },
    ]);
  });
});

describe("an ephemeral result", () => {
  const open = (result) =>
    call("OpenEphemeralResource", { type_name: "scripted_lease", config: { name: "a", value: null } }, { result });
  const titles = (result) => [CURRENT, TOFU].map((core) => titlesUnder(core, open(result)));

  test("that differs from its configuration is refused by Terraform only", () => {
    expect(titles({ name: "b", value: "v" })).toEqual([["Provider produced invalid ephemeral resource instance"], []]);
  });

  test("that is unknown is refused by OpenTofu only", () => {
    expect(titles({ name: "a", value: UNKNOWN })).toEqual([[], ["Provider produced invalid object"]]);
  });
});

test("a write-only value has each core's own title, even if it is an empty collection", () => {
  const schema = {
    ...SCHEMA,
    resource_schemas: { scripted_thing: schemaOf([attribute("keys", ["list", "string"], "optional", "write_only")]) },
  };
  const faulty = call(
    "ReadResource",
    { ...THING_TYPE, current_state: { keys: null } },
    { new_state: { keys: [] } },
    { schema },
  );
  expect([OLD, CURRENT, TOFU].map((core) => titlesUnder(core, faulty))).toEqual([
    [],
    ["Provider produced invalid object"],
    ["Invalid provider response"],
  ]);
});

describe("a schema", () => {
  const NAME = attribute("name", "string", "optional");
  const block = (members: object) => schemaOf([NAME], [{ type_name: "rule", nesting: "LIST", block: {}, ...members }]);
  const nested = (nesting: string, type: string) => ({
    name: "n",
    optional: true,
    nested_type: { nesting, attributes: [attribute("x", type, "optional")] },
  });
  const fetched = (fields: object) => {
    const schema = { provider: schemaOf([]), ...fields };
    return call("GetProviderSchema", {}, schema, { schema });
  };

  test.each([
    ["a block name with a capital", block({ type_name: "Rule" }), CORES],
    ["min_items over max_items", block({ min_items: 2, max_items: 1 }), CORES],
    ["min_items with no max_items", block({ min_items: 2 }), []],
    ["a single block with max 1 and min 0", block({ nesting: "SINGLE", max_items: 1 }), CORES],
    ["a block with no nesting mode", block({ nesting: undefined }), CORES],
    ["a nested type with no nesting mode", schemaOf([nested("INVALID", "string")]), CORES],
    ["a deprecation message without deprecated", schemaOf([{ ...NAME, deprecation_message: "Old." }]), [CURRENT, NEXT]],
    ["a dynamic member in a nested set", schemaOf([nested("SET", "dynamic")]), CORES],
    ["a name that is both attribute and block", block({ type_name: "name" }), CORES],
    ["item limits on a map block", block({ nesting: "MAP", max_items: 1 }), CORES],
    ["item limits on a group block", block({ nesting: "GROUP", min_items: 1 }), CORES],
    ["both type and nested_type", schemaOf([{ ...nested("SINGLE", "string"), type: "string" }]), CORES],
    [
      "a computed block with an attribute that is not",
      block({ block: { computed: true, attributes: [NAME] } }),
      [NEXT],
    ],
    ["an attribute name with a capital", schemaOf([{ ...NAME, name: "Name" }]), []],
  ])("with %s", (_name, schema, cores) => {
    expect(refusing(fetched({ resource_schemas: { scripted_thing: schema } }))).toEqual(cores);
  });

  test("of the provider block is not validated", () => {
    expect(refusing(fetched({ provider: block({ type_name: "Rule" }) }))).toEqual([]);
  });

  test("of a function may not repeat a parameter's name", () => {
    const parameter = { name: "a", type: "string" };
    const echo = { parameters: [parameter], variadic_parameter: parameter, return: { type: "string" } };
    expect(refusing(fetched({ functions: { echo } }))).toEqual([CURRENT, NEXT]);
  });
});

describe("a computed block", () => {
  const options = (nesting: string) => {
    const rule = {
      type_name: "rule",
      nesting,
      block: { computed: true, attributes: [attribute("port", "number", "computed")] },
    };
    return { schema: { ...SCHEMA, resource_schemas: { scripted_thing: schemaOf([], [rule]) } } };
  };
  const planOf = (nesting: string, rule: unknown) =>
    call(
      "PlanResourceChange",
      { ...THING_TYPE, config: { rule: null } },
      { planned_state: { rule } },
      options(nesting),
    );

  test("may not be a null collection from Terraform 1.16, in a plan or a result", () => {
    const request = { ...THING_TYPE, planned_state: { rule: [] } };
    expect(refusing(planOf("LIST", null))).toEqual([NEXT]);
    expect(refusing(call("ApplyResourceChange", request, { new_state: { rule: null } }, options("SET")))).toEqual([
      NEXT,
    ]);
  });

  test("may be planned without being configured only from Terraform 1.16", () => {
    expect(refusing(planOf("SINGLE", { port: 1 }))).toEqual([OLD, CURRENT, TOFU]);
    expect(findingsUnder(NEXT, [[planOf("SINGLE", { port: 1 }), planOf("LIST", [{ port: 1 }])]])).toEqual([]);
  });
});
