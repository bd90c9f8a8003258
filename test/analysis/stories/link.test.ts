/** Scripted calls in, stories and addresses out. */
import { describe, expect, test } from "vitest";
import { storyName } from "../../../src/model/findings.js";
import {
  apply,
  call,
  creation,
  forceReplacement,
  plan,
  planFile,
  read,
  ScriptedRecording,
  stateFile,
  upgrade,
  VALIDATE_WALK,
  validate,
} from "../../store/scripted-recording.js";
import { thing, UNKNOWN } from "../../support/scripted.js";

const X = { name: "x" };
const Y = { name: "y" };
const X1 = { ...X, id: "object-1" };
const X2 = { ...X, id: "object-2" };
const Y2 = { ...Y, id: "object-2" };

const record = (...sessions: object[]) => new ScriptedRecording().record(...sessions);
const refresh = (state) => [upgrade(state), read(state)];
const create = (config, result) => [plan(null, config), apply(null, config, result)];

/** Each story's name, with the steps of its calls. A `?` marks an ambiguous call. */
function storiesOf(recording: ScriptedRecording) {
  const { stories, calls } = recording.results();
  const stepsOf = ({ id }) =>
    calls.filter(({ story }) => story === id).map(({ step, ambiguous }) => (ambiguous ? `${step}?` : step));
  return Object.fromEntries(stories.map((story) => [storyName(story), stepsOf(story).join(", ")]));
}

/** The ids of each story's calls, by the story's name. */
function callsOf(recording: ScriptedRecording) {
  const { stories } = recording.results();
  return Object.fromEntries(stories.map((story) => [storyName(story), recording.stored.callIds({ story: story.id })]));
}

describe("following an object by its state", () => {
  test("from its creation through an update to its deletion", () => {
    const resized = { ...X1, size: 2 };
    const config = { ...X, size: 2 };
    const update = [plan(X1, config), apply(X1, config, resized)];
    const recording = record(
      creation("p", X, X1),
      { launches: [[...refresh(X1), validate(config), plan(X1, config)], update] },
      { command: "destroy", launches: [[...refresh(resized), plan(resized, null)], [apply(resized, null, null)]] },
    );
    expect(storiesOf(recording)).toEqual({
      "scripted_thing.p":
        "plan, re-plan, create, upgrade, read, validate, plan, re-plan, update, upgrade, read, plan, delete",
    });
  });

  test("with no state file, a story is named by its type and its first call", () => {
    expect(storiesOf(record({ ...creation("p", X, X1), end: [] }))).toEqual({
      "scripted_thing#2": "plan, re-plan, create",
    });
  });

  test("never into another directory or workspace", () => {
    const launches = [refresh(X1)];
    const recording = record(
      { launches },
      { launches, directory: "/b" },
      { launches, workspace: "test" },
      { launches },
    );
    expect(recording.results().stories.map(({ sessions }) => sessions)).toEqual([[1, 4], [2], [3]]);
  });

  test.each([
    ["a long id", "object-1", [[1, 2]]],
    ["not a short id", "none", [[1], [2]]],
  ])("after a change that was not recorded, by %s", (_name, id, sessions) => {
    const recording = record(creation("p", X, { ...X, id }), { launches: [refresh({ ...Y, id })] });
    expect(
      recording
        .results()
        .stories.map((story) => story.sessions)
        .sort(),
    ).toEqual(sessions);
  });

  test("from an import", () => {
    const imported = { imported_resources: [{ type_name: "scripted_thing", state: thing(X1) }] };
    const launch = [call("ImportResourceState", { type_name: "scripted_thing", id: X1.id }, imported), read(X1)];
    const recording = record({ command: "import", launches: [launch], end: [stateFile({ p: X1 })] });
    expect(storiesOf(recording)).toEqual({ "scripted_thing.p": "import, read" });
  });

  test("from an import, while its former resource is forgotten", () => {
    const imported = { imported_resources: [{ type_name: "scripted_thing", state: thing(X1) }] };
    const importing = call("ImportResourceState", { type_name: "scripted_thing", id: X1.id }, imported);
    const recording = record(creation("p", X, X1), {
      launches: [[upgrade(X1), importing, read(X1), plan(X1, X)]],
      start: [stateFile({ p: X1 })],
      end: [stateFile({ q: X1 })],
    });
    expect(storiesOf(recording)).toEqual({
      "scripted_thing.p": "plan, re-plan, create, upgrade",
      "scripted_thing.q": "import, read, plan",
    });
  });

  test("through a move to another type", () => {
    const request = {
      source_type_name: "scripted_thing",
      target_type_name: "scripted_other",
      source_state: { json: thing(X1) },
    };
    const move = call("MoveResourceState", request, { target_state: thing(X1) });
    expect(record(creation("p", X, X1), { launches: [[move]] }).results().stories).toMatchObject([
      { typeName: "scripted_other", lastStep: "move", callCount: 4 },
    ]);
  });
});

describe("two resources that manage one object, and have the same state after a refresh", () => {
  const ofP = { ...X, id: "shared" };
  const ofQ = { ...Y, id: "shared" };
  const start = [stateFile({ p: ofP, q: ofQ })];
  const calls = {
    p: [upgrade(ofP), read(ofP, ofQ), plan(ofQ, X)],
    q: [upgrade(ofQ), read(ofQ), plan(ofQ, Y)],
  };
  const ownersOf = (recording: ScriptedRecording) =>
    recording
      .results()
      .calls.map(({ address }) => address?.at(-1) ?? "?")
      .join("");

  // Each letter stands for the next call of that resource.
  const orders = Array.from({ length: 64 }, (_, bits) => bits.toString(2).padStart(6, "0"))
    .map((digits) => digits.replaceAll("0", "p").replaceAll("1", "q"))
    .filter((order) => order.split("p").length === 4);

  test.each(orders)("keep their own calls in the order %s", (order) => {
    const waiting = { p: [...calls.p], q: [...calls.q] };
    const launch = [...order].map((name) => waiting[name].shift());
    expect(ownersOf(record({ command: "plan", launches: [launch], start }))).toBe(order);
  });

  test.each([
    [X, ofP, "p"],
    [Y, ofQ, "q"],
  ])("get the re-plan and the apply that have their configuration, %j", (config, result, name) => {
    const other = { name: "z", id: "shared" };
    const planWalk = [upgrade(ofP), upgrade(ofQ), read(ofP, other), read(ofQ, other), plan(other, X), plan(other, Y)];
    const applyWalk = [plan(other, config), apply(other, config, result)];
    expect(ownersOf(record({ launches: [planWalk, applyWalk], start }))).toBe(`pqpqpq${name}${name}`);
  });

  test.each(orders)("keep their earlier calls once their stored states are the same, in the order %s", (order) => {
    const same = [stateFile({ p: ofQ, q: ofQ })];
    const creating = [
      [plan(null, X), plan(null, Y)],
      [...create(X, ofP), ...create(Y, ofQ)],
    ];
    const refreshing = [[upgrade(ofP), read(ofP, ofQ), ...refresh(ofQ)]];
    const waiting = { p: [...refresh(ofQ), plan(ofQ, X)], q: [...refresh(ofQ), plan(ofQ, Y)] };
    const planWalk = [...order].map((name) => waiting[name].shift());
    const { stories, calls } = record(
      { launches: creating, end: start },
      { command: "refresh", launches: refreshing, start, end: same },
      { launches: [planWalk, [plan(ofQ, X), apply(ofQ, X, ofP)]], start: same, end: start },
    ).results();

    const writes = calls.filter(({ step }) => step === "create" || step === "update");
    const addresses = writes.map(({ story }) => stories.find(({ id }) => id === story).address);
    expect(addresses).toEqual(["scripted_thing.p", "scripted_thing.q", "scripted_thing.p"]);
  });
});

describe("data sources and ephemeral resources", () => {
  const config = { name: "x", value: null };

  test("a data source is followed by its configuration, and two alike in one launch are two", () => {
    const readData = call(
      "ReadDataSource",
      { type_name: "scripted_info", config },
      { state: { ...config, value: "v" } },
    );
    expect(callsOf(record({ launches: [[readData]] }, { launches: [[readData, readData]] }))).toEqual({
      "data.scripted_info#1": [1, 2],
      "data.scripted_info#3": [3],
    });
  });

  test("an ephemeral resource is followed by its private data", () => {
    const lease = { type_name: "scripted_lease" };
    const privateData = (text: string) => ({ private: { $bytes: btoa(text) } });
    const launch = [
      call("OpenEphemeralResource", { ...lease, config }, privateData("first")),
      call("OpenEphemeralResource", { ...lease, config }, privateData("second")),
      call("RenewEphemeralResource", { ...lease, ...privateData("first") }, privateData("renewed")),
      call("CloseEphemeralResource", { ...lease, ...privateData("second") }, {}),
      call("CloseEphemeralResource", { ...lease, ...privateData("renewed") }, {}),
    ];
    expect(callsOf(record({ launches: [launch] }))).toEqual({
      "ephemeral.scripted_lease#1": [1, 3, 5],
      "ephemeral.scripted_lease#2": [2, 4],
    });
  });
});

describe("plans for new objects", () => {
  const end = [stateFile({ p: X1, q: Y2 })];

  test.each([
    ["is the same", X, Y],
    ["had unknown values", { ...X, size: UNKNOWN }, { ...Y, size: UNKNOWN }],
    ["changed between the walks", { ...X, size: 7 }, { ...Y, size: 7 }],
  ])("go with their re-plans, in any order, if the configuration %s", (_name, plannedX, plannedY) => {
    const planWalk = [plan(null, plannedX), plan(null, plannedY)];
    const recording = record({ launches: [VALIDATE_WALK, planWalk, [...create(Y, Y2), ...create(X, X1)]], end });
    expect(callsOf(recording)).toEqual({ "scripted_thing.p": [2, 6, 7], "scripted_thing.q": [3, 4, 5] });
    expect(recording.results().stories.map(({ ambiguous }) => ambiguous)).toEqual([false, false]);
  });

  test("are ambiguous, and get no address, if instances have the same configuration", () => {
    const applyWalk = [...create(X, X1), ...create(X, X2)];
    const launches = [VALIDATE_WALK, [plan(null, X), plan(null, X)], applyWalk];
    const recording = record({ launches, end: [stateFile({ p: X1, q: X2 })] });
    expect(storiesOf(recording)).toEqual({
      "scripted_thing.p": "plan?, re-plan?, create",
      "scripted_thing.q": "plan?, re-plan?, create",
    });
    expect(recording.results().calls.flatMap(({ address }) => address ?? [])).toHaveLength(2);
  });

  test("join the replaced object's story", () => {
    const planWalk = [...refresh(X1), forceReplacement(X1, Y), plan(null, Y)];
    const launches = [planWalk, [apply(X1, null, null), ...create(Y, Y2)]];
    expect(storiesOf(record({ launches }))).toEqual({
      "scripted_thing#1": "upgrade, read, plan, replacement plan, delete, re-plan, create",
    });
  });

  test("join, as a guess, the story of an object that a read found gone", () => {
    const replanning = { command: "plan", launches: [[upgrade(X1), read(X1, null), plan(null, X)]] };
    expect(storiesOf(record(creation("p", X, X1), replanning))).toEqual({
      "scripted_thing.p": "plan, re-plan, create, upgrade, read, plan?",
    });
  });

  test("that were never applied join, as a guess, the next plan with their configuration", () => {
    const recording = record({ command: "plan", launches: [[plan(null, X)]] }, creation("p", X, X1));
    expect(storiesOf(recording)).toEqual({ "scripted_thing.p": "plan?, plan, re-plan, create" });
  });

  test("that were saved go with the apply of their own file, and not with that of a later one", () => {
    const saving = (digest: string) => ({ command: "plan", launches: [[plan(null, X)]], end: [planFile(digest)] });
    const applying = { directory: "/b", launches: [create(X, X1)], start: [planFile("first")] };
    const recording = record(saving("first"), saving("second"), applying);
    expect(callsOf(recording)).toEqual({ "scripted_thing#1": [1, 3, 4], "scripted_thing#2": [2] });
  });
});

describe("replacements that core decides on", () => {
  const start = [stateFile({ p: X1 })];
  const twins = [stateFile({ p: X1, q: X2 })];
  const kept = (state, config = X) => [...refresh(state), validate(config), plan(state, config)];
  const added = (config) => [validate(config), plan(null, config)];
  const planning = (calls, fields = {}) => ({ command: "plan", start, launches: [calls], ...fields });
  const REPLACED = "upgrade, read, validate, plan, replacement plan";

  test.each([
    ["a no-op", X],
    ["an update", { ...X, size: 2 }],
  ])("a second plan, which has no validation of its own, joins a first one that is %s", (_name, config) => {
    const recording = record(planning([...kept(X1, config), plan(null, config)]));
    expect(storiesOf(recording)).toEqual({ "scripted_thing.p": REPLACED });
  });

  test("a new instance with the same configuration is no replacement", () => {
    expect(Object.keys(storiesOf(record(planning([...kept(X1), ...added(X)]))))).toHaveLength(2);
  });

  test("without validations, nothing shows a replacement", () => {
    expect(Object.keys(storiesOf(record(planning([plan(X1, X), plan(null, X)]))))).toHaveLength(2);
  });

  test("with no state file, the old object and the new one are still one story", () => {
    const launches = [
      [...kept(X1), plan(null, X)],
      [apply(X1, null, null), ...create(X, X2)],
    ];
    expect(storiesOf(record({ launches }))).toEqual({ "scripted_thing#1": `${REPLACED}, delete, re-plan, create` });
  });

  test("ignore_changes may alter the first plan's configuration", () => {
    const recording = record(planning([...refresh(X1), validate(Y), plan(X1, X), plan(null, Y)]));
    expect(storiesOf(recording)).toEqual({ "scripted_thing.p": REPLACED });
  });

  test("a new resource that has such an altered configuration is no replacement", () => {
    const recording = record(planning([...refresh(X1), validate(Y), plan(X1, X), ...added(X)]));
    expect(storiesOf(recording)["scripted_thing.p"]).not.toContain("replacement plan");
  });

  test.each([
    [["-replace", "scripted_thing.p"], "scripted_thing.p"],
    [["-replace=scripted_thing.q", "-replace=other.r"], "scripted_thing.q"],
    [[], undefined],
  ])("of two instances that are configured alike, the options %j replace %s", (options, expected) => {
    const recording = record(planning([...kept(X1), ...kept(X2), plan(null, X)], { start: twins, options }));
    const [name] = Object.entries(storiesOf(recording)).find(([, steps]) => steps.includes("replacement plan")) ?? [];
    expect(name).toBe(expected);
  });

  test("a saved plan also says which of the two is replaced", () => {
    const files = { start: twins, end: [planFile("saved", { p: X })] };
    const recording = record(planning([...kept(X1), ...kept(X2), plan(null, X)], files));
    expect(recording.results().calls.at(-1)).toMatchObject({ step: "replacement plan", address: "scripted_thing.p" });
  });

  test("if both are replaced, each gets a second plan as a guess", () => {
    const recording = record(planning([...kept(X1), ...kept(X2), plan(null, X), plan(null, X)], { start: twins }));
    const steps = "upgrade, read, validate, plan, replacement plan?";
    expect(storiesOf(recording)).toEqual({ "scripted_thing.p": steps, "scripted_thing.q": steps });
  });

  test.each([
    ["its recorded apply", [creation("p", X, X1)]],
    ["its state", []],
  ])("a tainted object gets its successor's plan as a guess, by %s", (_name, earlier) => {
    const stories = storiesOf(record(...earlier, planning([...refresh(X1), ...added(Y), ...added(X)])));
    expect(stories["scripted_thing.p"]).toMatch(/upgrade, read, validate\?, plan\?$/);
    expect(Object.keys(stories)).toHaveLength(2);
  });

  test("a renamed resource is not taken for a tainted one once its address is known", () => {
    const calls = [...refresh(X1), ...added(X)];
    const recording = record(planning(calls), planning(calls, { end: [planFile("saved", { q: X })] }));
    expect(storiesOf(recording)).toEqual({
      "scripted_thing.p": "upgrade, read, upgrade, read",
      "scripted_thing.q": "validate?, plan?, validate, plan",
    });
  });
});

describe("addresses", () => {
  const planning = { command: "plan", launches: [[plan(null, X), plan(null, Y)]] };

  test("come from a plan file, whether it was recorded or given later", () => {
    const file = planFile("saved", { q: Y, p: X });
    const expected = { "scripted_thing.p": [1], "scripted_thing.q": [2] };
    expect(callsOf(record({ ...planning, end: [file] }))).toEqual(expected);
    expect(callsOf(record(planning).give(file))).toEqual(expected);
  });

  test("from a given plan file go only to the newest session that matches it", () => {
    const recording = record(planning, { ...planning, directory: "/b" }).give(planFile("saved", { p: X }));
    expect(recording.results().calls.map(({ address }) => address)).toEqual([null, null, "scripted_thing.p", null]);
  });

  test("of identical objects are only candidates", () => {
    const recording = record({ start: [stateFile({ p: X1, q: X1 })], launches: [[...refresh(X1), ...refresh(X1)]] });
    const story = {
      address: null,
      candidates: ["scripted_thing.p", "scripted_thing.q"],
      ambiguous: true,
      callCount: 2,
    };
    expect(recording.results().stories).toMatchObject([story, story]);
  });

  test("follow a moved resource: each call keeps the one that it had then", () => {
    const moving = { start: [stateFile({ p: X1 })], launches: [[read(X1)]], end: [stateFile({ q: X1 })] };
    const { stories, calls } = record(creation("p", X, X1), moving).results();
    expect(stories).toMatchObject([{ address: "scripted_thing.q" }]);
    expect(calls.slice(3).map(({ address }) => address)).toEqual(["scripted_thing.p", "scripted_thing.q"]);
  });

  test("join the objects that had one of them in turn, within a workspace", () => {
    const recording = record(creation("p", X, X1), creation("p", Y, Y2), { ...creation("p", X, X1), directory: "/b" });
    expect(recording.results().stories.map(({ sessions }) => sessions)).toEqual([[1, 2], [3]]);
  });
});
