import { expect, test } from "vitest";
import { Backlog } from "../../src/proxy/backlog.js";
import { Hooks } from "../../src/proxy/hooks.js";

test("tasks wait until the backlog holds more than its bound, and then run in order", () => {
  const backlog = new Backlog();
  const done = [];
  backlog.add(2 ** 19, () => done.push(1));
  backlog.add(2 ** 19, () => done.push(2));
  expect(done).toEqual([]);
  backlog.add(1, () => done.push(3));
  expect(done).toEqual([1, 2, 3]);
});

test("addons hear of waiting traffic before a later event, and of each event once", () => {
  const hooks = new Hooks(new Backlog(), expect.unreachable);
  const heard = [];
  hooks.add("listener", () => ({ trafficMissed: (text) => heard.push(text) }));
  for (const text of ["first", "second"]) hooks.backlog.add(1, () => hooks.emit("trafficMissed", text));
  hooks.emit("trafficMissed", "third");
  expect(heard).toEqual(["first", "second", "third"]);
});
