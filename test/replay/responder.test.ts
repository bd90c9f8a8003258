import { describe, expect, test } from "vitest";
import { parseIgnoreRule } from "../../src/fixture/ignore-rules.js";
import { parseFixture } from "../../src/fixture/read.js";
import { Responder } from "../../src/replay/responder.js";
import { formatPath } from "../../src/values/path.js";
import {
  callOf,
  configure,
  create,
  ERROR,
  fixtureOf,
  fixtureText,
  plan,
  read,
  readData,
  secret,
  validate,
} from "../fixture/scripted-fixture.js";
import { plainOf } from "../support/calls.js";
import { SCRIPTED, UNKNOWN } from "../support/scripted.js";

/** Sends the request of `entry`. Gives the id of the call that answered and its response, or else the miss. */
function ask(responder: Responder, entry: object, launches?: ReadonlySet<number>) {
  const { context, request } = callOf(entry);
  const { schemas } = responder.currentLaunch(SCRIPTED);
  const result = responder.answer(SCRIPTED, { context: { ...context, schemas }, request }, launches);
  if (result.kind === "answer") {
    return { id: result.call.id, launches: result.configuredLaunches, ...plainOf(result.response[0]) };
  }
  const paths = result.differences.map(({ path }) => formatPath(path));
  return { nearest: result.nearest?.id, reason: result.reason, paths };
}

const responderOf = (...sessions: object[][]) => new Responder(fixtureOf(sessions));

describe("matching", () => {
  test("calls match by content, in any order of calls and of set elements", () => {
    const responder = responderOf([create({ name: "a", ports: [1, 2] }), create({ name: "b" })]);
    expect(ask(responder, create({ name: "b" })).id).toBe(2);
    expect(responder.unusedApplies.map(({ id }) => id)).toEqual([1]);
    expect(ask(responder, create({ name: "a", ports: [2, 1] })).id).toBe(1);
    expect(responder.answeredCount).toBe(2);
  });

  test("private data and client capabilities are not compared", () => {
    const live = read({ id: "a" });
    Object.assign(live.request, { private: { $text: "x" }, client_capabilities: { deferral_allowed: true } });
    expect(ask(responderOf([read({ id: "a" })]), live).id).toBe(1);
  });

  test("raw state is compared by its schema, so its sets match in any order", () => {
    const upgrade = (ports: number[]) => ({
      method: "UpgradeResourceState",
      request: { type_name: "scripted_thing", raw_state: { json: { ports } } },
      response: {},
    });
    const responder = responderOf([upgrade([1, 2])]);
    expect(ask(responder, upgrade([2, 1])).id).toBe(1);
    expect(ask(responder, upgrade([2, 3])).paths).toEqual([".raw_state.ports[*]"]);
  });

  test("a miss names the nearest call and the paths that differ", () => {
    const responder = responderOf([validate({ name: "a", size: 1 }), validate({ name: "b", size: 2 })]);
    expect(ask(responder, validate({ name: "b", size: 3 }))).toEqual({ nearest: 2, paths: [".config.size"] });
    expect(ask(responder, read({}))).toEqual({ paths: [] });
  });

  test("a validation that passed matches with more or less known, and one that failed does not", () => {
    expect(ask(responderOf([validate({ name: "a" })]), validate({ name: UNKNOWN })).id).toBe(1);
    expect(ask(responderOf([validate({ name: "a" }, ERROR)]), validate({ name: UNKNOWN })).nearest).toBe(1);
  });

  test("only calls that had the same provider configuration answer", () => {
    const responder = responderOf(
      [configure({ region: "north" }), readData("n", "north"), readData("only north", "")],
      [configure({ region: "south" }), readData("n", "south")],
    );
    const { launches } = ask(responder, configure({ region: "south" }));
    expect(ask(responder, readData("n", ""), launches).state.value).toBe("south");
    expect(ask(responder, readData("only north", ""), launches).reason).toBe("other provider configuration");
  });
});

describe("order", () => {
  const sessions = [[readData("n", "before")], [create({ name: "a" })], [readData("n", "after")]];
  const valueRead = (responder: Responder) => ask(responder, readData("n", "")).state.value;

  test("an apply answers once, and a read answers again with what was true after the same applies", () => {
    const responder = responderOf(...sessions);
    expect([valueRead(responder), valueRead(responder)]).toEqual(["before", "before"]);
    expect(ask(responder, create({ name: "a" })).id).toBe(2);
    expect(valueRead(responder)).toBe("after");
    expect(ask(responder, create({ name: "a" }))).toEqual({ nearest: 2, reason: "already used", paths: [] });
  });

  test("equal reads answer in recorded order, and then the last one repeats", () => {
    const responder = responderOf([readData("n", "first"), readData("n", "second")]);
    expect([1, 2, 3].map(() => valueRead(responder))).toEqual(["first", "second", "second"]);
  });

  test("saved progress carries on in another process", () => {
    const first = responderOf(...sessions);
    ask(first, create({ name: "a" }));
    const second = new Responder(first.fixture, [], JSON.parse(JSON.stringify(first.progress)));
    expect(valueRead(second)).toBe("after");
    expect(second.unusedApplies).toEqual([]);
  });
});

describe("identical instances", () => {
  const twins = [create({}, { id: "aaaaaaaa1111" }), create({}, { id: "bbbbbbbb2222" })];

  test("get the recorded results in the order in which they ask", () => {
    const responder = responderOf(twins);
    expect([1, 2].map(() => ask(responder, create({}, { id: "" })).new_state.id)).toEqual([
      "aaaaaaaa1111",
      "bbbbbbbb2222",
    ]);
  });

  test.each([
    ["0-aaaaaaaa1111", "0-bbbbbbbb2222"],
    ["0-AAAAAAAA1111", "0-BBBBBBBB2222"],
    ["0-aaaaaa", "0-bbbbbb"],
  ])("a call that was recorded with %s answers for %s", (recorded, live) => {
    const responder = responderOf([...twins, readData(recorded, `about ${recorded}`)]);
    expect(ask(responder, readData(live, "")).state).toEqual({ name: live, value: `about ${live}` });
  });

  test("instances with different requests do not answer for each other", () => {
    const distinct = [create({ name: "a" }, { id: "aaaaaaaa1111" }), create({ name: "b" }, { id: "bbbbbbbb2222" })];
    const responder = responderOf([...distinct, readData("aaaaaaaa1111", "")]);
    expect(ask(responder, readData("bbbbbbbb2222", "")).paths).toEqual([".config.name"]);
  });
});

describe("ignore rules", () => {
  const recorded = [create({ name: "out/first", size: 1 }, { id: "id of out/first" })];
  const live = (size: number) => create({ name: "out/second", size }, { id: "" });

  test("the live value is given back, also inside other strings", () => {
    const responder = new Responder(fixtureOf([recorded], { ignore: [{ path: ".name" }] }));
    expect(ask(responder, live(2)).paths).toEqual([".planned_state.size", ".config.size"]);
    expect(ask(responder, live(1)).new_state).toMatchObject({ name: "out/second", id: "id of out/second" });
  });

  test.each([
    ["scripted_thing.name", 1],
    ["scripted_other.name", undefined],
  ])("a further rule %s applies only to its type", (rule, id) => {
    expect(ask(new Responder(fixtureOf([recorded]), [parseIgnoreRule(rule)]), live(1)).id).toBe(id);
  });
});

describe("secrets", () => {
  test("one that the configuration supplies is learned, and given back in later answers", () => {
    const responder = responderOf([
      plan(null, { name: secret(1) }, { name: secret(1) }),
      readData("url", { $template: ["db://", { encoding: "url", of: [{ secret: 1 }] }] }),
    ]);
    expect(ask(responder, plan(null, { name: "p@ss" }, {})).planned_state.name).toBe("p@ss");
    expect(ask(responder, readData("url", "")).state.value).toBe("db://p%40ss");
    expect(responder.liveSecretTexts).toEqual(["p@ss"]);
  });

  test("one that the provider generated becomes a stand-in, and only that matches it later", () => {
    const responder = responderOf([create({}, { id: secret(3) }), read({ id: secret(3) })]);
    expect(ask(responder, create({}, { id: "" })).new_state.id).toBe("TfwireStandIn00003");
    expect(ask(responder, read({ id: "other" })).paths).toEqual([".current_state.id"]);
    expect(ask(responder, read({ id: "TfwireStandIn00003" })).id).toBe(2);
  });

  test("the call that agrees with the secrets seen so far is preferred", () => {
    const responder = responderOf([readData(secret(1), "one"), readData(secret(2), "two")]);
    const values = ["x", "y", "x", "y"].map((name) => ask(responder, readData(name, "")).state.value);
    expect(values).toEqual(["one", "two", "one", "two"]);
  });
});

describe("what is known beyond the request", () => {
  const twins = ["a", "b"].map((id, index) => ({ ...create({}, { id }), address: `scripted_thing.t[${index}]` }));
  const answerFor = (responder: Responder, address?: string) => {
    const { context, request } = callOf(twins[0]);
    const { schemas } = responder.currentLaunch(SCRIPTED);
    return responder.answer(SCRIPTED, { context: { ...context, schemas }, request, address }, undefined).call.id;
  };

  test("an instance gets its own result, and a result that may be another's is noted", () => {
    const responder = new Responder(fixtureOf([twins]));
    expect([answerFor(responder, "scripted_thing.t[1]"), responder.progress.unorderedTypes]).toEqual([2, undefined]);
    expect([answerFor(responder), responder.progress.unorderedTypes]).toEqual([1, ["scripted_thing"]]);
  });

  test("a test file gets its own answers, whichever file ran before it", () => {
    const responder = new Responder(
      fixtureOf([twins.map((call, index) => ({ ...call, test: { name: `file ${index}` } }))]),
    );
    const answers = ["file 1", "file 0", "file 1"].map((name) => {
      responder.enterTestFile(name);
      return answerFor(responder);
    });
    expect(answers).toEqual([2, 1, 2]);
  });

  test("a secret that has its stand-in in a supplied state plans no change, and pairs with its own element", () => {
    const setOf = (...items: unknown[]) => ({ $type: ["set", "string"], $value: items });
    const stored = { id: "i", name: secret(1), anything: setOf(secret(2), secret(3)) };
    const file = JSON.parse(fixtureText([[plan(stored, { ...stored, id: null }, stored)]]));
    file.sessions[0].state = { objects: [{ address: "scripted_thing.a", provider: "p", value: stored }] };
    const responder = new Responder(parseFixture("f", JSON.stringify(file)));
    const prior = { id: "i", name: "TfwireStandIn00001", anything: setOf("TfwireStandIn00003", "TfwireStandIn00002") };
    for (const _ of [1, 2]) {
      const { planned_state } = ask(responder, plan(prior, { name: "live", anything: setOf("x", "y") }, prior));
      expect(planned_state).toMatchObject({ ...prior, anything: prior.anything.$value });
    }
  });
});
