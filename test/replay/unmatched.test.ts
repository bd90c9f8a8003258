import { expect, test } from "vitest";
import { Responder } from "../../src/replay/responder.js";
import { describeMiss } from "../../src/replay/unmatched.js";
import { create, fixtureOf } from "../fixture/scripted-fixture.js";
import { SCRIPTED } from "../support/scripted.js";

test("each differing path is listed once, and no live secret is shown", () => {
  const recorded = create({ size: 1, name: { $template: ["db://", { secret: 1 }] } });
  const asked = create({ size: 2, name: "CANARY-name", secrets: { key: "CANARY-sensitive" } });
  const fixture = fixtureOf([[{ ...recorded, address: "scripted_thing.a" }, asked]]);
  const live = { ...fixture.calls[1], response: [] };
  const miss = new Responder({ ...fixture, calls: [fixture.calls[0]] }).answer(SCRIPTED, live, undefined);

  const { nearest, paths, message } = describeMiss(live, miss, { records: [], areComplete: true }, fixture);
  expect({ nearest, paths }).toEqual({ nearest: 1, paths: [".name", ".secrets", ".size"] });
  expect(message).toContain("is call 1, for scripted_thing.a, in session 1. It differs at:\n");
  expect(message).toContain("\n  .size: recorded 1, now 2\n");
  expect(message).not.toContain("CANARY");
});
