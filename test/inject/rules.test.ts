import { expect, test } from "vitest";
import { explanationOf } from "../../src/errors.js";
import { CORE_INTERRUPTED } from "../../src/proxy/addon.js";
import { Latch } from "../../src/system/timers.js";
import { fc } from "../support/arbitraries.js";
import { apply, launchOf, loaded, plan, read } from "./support.js";

const refusal = (rule: string, protectsState = false) =>
  loaded({ rules: [rule], protectsState }).then(() => "", explanationOf);
const sender = async (...rules: string[]) => launchOf(await loaded({ rules }));

test.each([
  ["method:plan error", "it lacks =>"],
  ["method:plan => eror", 'there is no action "eror". Did you mean error?'],
  ["method:plna => error", "Did you mean plan?"],
  ["method:shutdown => error", "matches no method that can be changed"],
  ["finding:error => error", "finding:error cannot be known while a call is on its way"],
  ["address:a.b => error", "No call holds an address"],
  ["step:re-plan => error", "a plan and its re-plan look alike"],
  ["step=plan => error", "a plan and its re-plan look alike"],
  ["nth=second => error", "is not an amount"],
  ["=> delay 5", '"5" is not a time'],
  ["=> delay 1000h", "longer than the limit"],
  ["=> crash now", "nothing may follow crash"],
  ["method:apply step:read => error", "matches no method"],
  ["step:plan => vanish", "vanish is not possible for PlanResourceChange"],
  ["=> set request.config.name", "set lacks a value"],
  ["=> set config.name=1", "names no field of the request or the response"],
  ["=> set request.config.name=web", "A string needs its double quotes"],
  ['=> set request.config.name="‹secret:1›"', "holds a masked secret"],
  ["=> set response.planed_state.id=1", "is not possible for any method"],
])("the rule %j is refused", async (rule, reason) => {
  expect(await refusal(rule)).toContain(reason);
});

test("no message repeats the value of a rule", async () => {
  const injector = await loaded({ rules: ['type:thing => set request.config.size="hunter2"'] });
  await launchOf(injector)(plan());
  const messages = [...(await injector.finish()).messages, await refusal("=> set request.config.name=hunter2")];
  expect(messages).toHaveLength(2);
  expect(messages.join()).not.toContain("hunter2");
});

test.each([
  ["=> vanish", true],
  ["=> set request.config.name=null", true],
  ["!method:apply => set request.config.name=null", true],
  ["method:plan or step:delete => set request.prior_state=null", true],
  ["=> set response.new_state.id=null", true],
  ["=> set response.upgraded_state.id=null", true],
  ["method:configure => set request.config.region=null", true],
  ["method:plan => set request.config.name=null", false],
  ["=> set response.planned_state.id=null", false],
  ["=> error", false],
  ["=> crash", false],
  ["=> delay 1m30s", false],
])("on a live run, %j needs --force: %s", async (rule, needsForce) => {
  expect(await refusal(rule, true)).toMatch(needsForce ? /differ from reality.*--force/ : /^$/);
});

test.each([
  ["step:create", [true, false, false, false]],
  ["step:update,delete", [false, true, true, false]],
  ["method:apply nth>1", [false, true, true, false]],
  ["step:create or method:apply nth=3", [true, false, true, false]],
  ['text:"a => b"', [false, true, false, false]],
  ["provider:scripted type=scripted_thing not step:read", [true, true, true, false]],
])("the filter %j picks %j of a create, an update, a delete and a read", async (filter, expected) => {
  const send = await sender(`${filter} => error`);
  const calls = [apply(null, {}), apply({}, { name: "a => b" }), apply({}, null), read()];
  const results = await Promise.all(calls.map((call) => send(call)));
  expect(results.map(({ toProvider }) => toProvider === undefined)).toEqual(expected);
});

test("nth counts only the calls that the action can change, also across launches", async () => {
  const injector = await loaded({ rules: ["nth=2 => vanish"] });
  const states = [];
  for (const call of [plan(), read(), plan(), read(), read()])
    states.push((await launchOf(injector)(call)).notes.join());
  expect(states).toEqual(["", "", "", "vanish", ""]);
});

test.each([
  ["type:thing", ["vanish", ""]],
  ["method:apply", ["", "vanish"]],
])("with the filter %j, vanish acts on %j of a read and a create", async (filter, expected) => {
  const send = await sender(`${filter} => vanish`);
  expect([(await send(read())).notes.join(), (await send(apply(null, {}))).notes.join()]).toEqual(expected);
});

test("an error has no state in it, so that core keeps what it had", async () => {
  const { toProvider, toCore } = await (await sender('=> error "No room"'))(apply({ id: "old" }, { name: "new" }));
  expect(toProvider).toBeUndefined();
  expect(toCore).toEqual({ diagnostics: [{ severity: "ERROR", summary: "No room", detail: expect.any(String) }] });
});

test("after a crash, a call that the provider has is completed, and one that waited or comes later never reaches it", async () => {
  const send = await sender("text:slow => delay 1h", "text:fatal => crash");
  const provided = new Latch();
  const released = new AbortController();
  const inProvider = send(apply(null, { name: "busy" }), { provide: () => provided.opened });
  const delayed = send(apply(null, { name: "slow" }), { released: released.signal });
  await new Promise(setImmediate);
  const crashed = await send(apply(null, { name: "fatal" }));
  provided.open();
  released.abort();
  for (const result of [crashed, await delayed, await send(read())]) {
    expect(result).toMatchObject({ toProvider: undefined, toCore: "UNAVAILABLE" });
  }
  expect((await inProvider).toCore.new_state.id).toBe("made");
});

test("a call that waits when core is interrupted fails, and never reaches the provider", async () => {
  const released = new AbortController();
  const result = (await sender("=> delay 1h"))(apply({ id: "real" }, null), { released: released.signal });
  released.abort(CORE_INTERRUPTED);
  expect(await result).toMatchObject({ toProvider: undefined, notes: ["delay", "error"] });
});

test.each([true, false])(
  "with state protection %s, only the update of an object whose plan was edited is refused",
  async (protectsState) => {
    const send = launchOf(
      await loaded({ rules: ['text:real or text:new => set response.planned_state.id="fake"'], protectsState }),
    );
    await send(plan({}, { id: "real" }));
    await send(plan({ name: "new" }));
    const applies = [
      apply({ id: "real" }, { id: "fake" }),
      apply({ id: "other" }, {}),
      apply(null, { id: "fake" }),
      apply({ id: "real" }, null),
    ];
    const results = await Promise.all(applies.map((call) => send(call)));
    expect(results.map(({ toProvider }) => toProvider === undefined)).toEqual([protectsState, false, false, false]);
  },
);

test.each([
  ['tags["team"]="a=b"', { tags: { team: "a=b" } }],
  ["ports[1]=8", { ports: [1, 8] }],
  ["rule[*].port=0", { rule: [{ port: 0 }, { port: 0 }] }],
  ['name={"$unknown":{}}', { name: { $unknown: {} } }],
  ['anything={"a":[true]}', { anything: { a: [true] } }],
])("set request.config.%s", async (assignment, expected) => {
  const send = await sender(`=> set request.config.${assignment}`);
  const { toProvider } = await send(plan({ size: 5, ports: [1, 2], rule: [{ port: 1 }, { port: 2 }] }));
  expect(toProvider.config).toMatchObject({ size: 5, ...expected });
});

test.each([
  ["nmae=1", ".config.nmae: the schema has no such attribute. Did you mean name?"],
  ["size=true", ".config.size: expected number, found bool."],
  ["rule[3].port=1", ".config.rule: it has no element [3]."],
  ["name.first=1", ".config.name: it is null, and so has no .first."],
])("set request.config.%s does not fit, and leaves the call unchanged", async (assignment, reason) => {
  const injector = await loaded({ rules: [`=> set request.config.${assignment}`] });
  const { toProvider, notes } = await launchOf(injector)(plan());
  expect([toProvider, notes]).toEqual([plan()[1], []]);
  expect(await injector.finish()).toEqual({
    hasWorked: false,
    messages: [expect.stringContaining(`left 1 unchanged: ${reason}`)],
  });
});

test("to set a value to what it is changes nothing", async () => {
  expect((await (await sender("=> set request.config.size=5.0"))(plan({ size: 5 }))).notes).toEqual([]);
});

test("any text is a rule, or is refused with a reason", async () => {
  const word = fc.constantFrom(
    "=>",
    '"',
    "or",
    "not",
    "nth=",
    "step:",
    "method:plan",
    "set",
    "delay",
    "request.",
    "[",
    "=",
    "1",
    " ",
  );
  await fc.assert(
    fc.asyncProperty(fc.array(word, { maxLength: 8 }), async (words) => {
      const outcome = await loaded({ rules: [words.join("")] }).catch((error) => error);
      expect(outcome.name ?? "TfwireError").toBe("TfwireError");
    }),
  );
});
