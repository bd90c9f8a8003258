import { expect, test } from "vitest";
import { explanationOf } from "../../src/errors.js";
import { scratch } from "../support/scratch.js";
import { apply, launchOf, loaded, plan, read } from "./support.js";

const withAddon = (code: string, options = {}) =>
  loaded({ addons: [scratch().write("my addon.mjs", code)], ...options });

test.each([
  ["export default {}", "it has no hooks"],
  ["export default { request: 1 }", "its request is not a function"],
  ['throw new Error("boom")', "it cannot be loaded: boom"],
])("the addon %j is refused", async (code, reason) => {
  expect(await withAddon(code).catch(explanationOf)).toContain(reason);
});

test("hooks read and change decoded values, with exact numbers", async () => {
  const injector = await withAddon(`
    export async function request(call) { await call.delay(0); call.set("request.config.size", 2n ** 64n + 1n); }
    export function response(call) { call.set("response.planned_state.name", call.get("request.config.size").value); }`);
  const { toCore, notes } = await launchOf(injector)(plan());
  expect([toCore.planned_state.name, notes]).toEqual(["18446744073709551617", ["delay", "set", "set"]]);
});

test("an error in the response hook keeps what the apply made", async () => {
  const injector = await withAddon('export default { response: (call) => call.fail("Late") }', { protectsState: true });
  const { toCore } = await launchOf(injector)(apply(null, {}));
  expect(toCore).toMatchObject({ new_state: { id: "made" }, diagnostics: [{ summary: "Late" }] });
});

test.each([
  [
    "response: (call) => call.crash()",
    apply(null, {}),
    "a crash after the provider has done ApplyResourceChange would",
  ],
  [
    "response: (call) => call.fail()",
    apply({}, null),
    "an error after the provider has done ApplyResourceChange would",
  ],
  ["response: (call) => call.vanish()", read(), "an object that vanishes would"],
  [
    'request: (call) => call.set("request.planned_state.name", "x")',
    apply(null, {}),
    "editing ApplyResourceChange would",
  ],
  ['response: (call) => call.set("request.config.name", "x")', plan(), "the provider has the request already"],
  ["request: (call) => call.delay(NaN)", plan(), "a delay must be from 0"],
  ["request: () => { throw new Error('oops'); }", plan(), "in the request hook of PlanResourceChange: oops"],
])("on a live run, %s is reported, and the call goes on untouched", async (hook, call, reason) => {
  const injector = await withAddon(`export default { ${hook} }`, { protectsState: true });
  expect(await launchOf(injector)(call)).toEqual({ toProvider: call[1], toCore: call[2], notes: [] });
  expect(await injector.finish()).toEqual({ hasWorked: false, messages: [expect.stringContaining(reason)] });
});

test("a hook that never resolves is given up when the call is released", async () => {
  const send = launchOf(await withAddon("export default { request: () => new Promise(() => {}) }"));
  const released = new AbortController();
  const result = send(plan(), { released: released.signal });
  released.abort();
  expect((await result).toProvider).toBeDefined();
});

test("a breakpoint holds its call until it is resumed, and none is held once they are turned off", async () => {
  const injector = await loaded({ breaks: ["method:plan", "type:absent"] });
  const send = launchOf(injector);
  const { stopped } = injector.breakpoints;
  const results = [send(plan({ name: "a" })), send(plan({ name: "b" }))];
  await send(read());
  expect(stopped.value.map(({ call }) => call.get("request.config.name").value)).toEqual(["a", "b"]);
  stopped.value[0].resume({ untilResponse: true });
  await new Promise(setImmediate);
  expect(stopped.value.map(({ side }) => side)).toEqual(["request", "response"]);
  injector.breakpoints.turnOff();
  expect((await Promise.all([...results, send(plan())])).map(({ notes }) => notes.length)).toEqual([2, 1, 0]);
  expect((await injector.finish()).messages).toEqual(["--break 'type:absent' matched no call"]);
});
