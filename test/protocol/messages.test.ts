import { expect, test } from "vitest";
import { messagesOf, requestOf, responseOf } from "../../src/protocol/messages.js";
import { decodedCall, plainOf } from "../support/calls.js";
import { thing } from "../support/scripted.js";

const PLAN = decodedCall(
  "PlanResourceChange",
  { type_name: "scripted_thing", prior_state: null, client_capabilities: { deferral_allowed: true } },
  { planned_state: thing({ name: "a" }), requires_replace: [".name"], deferred: { reason: "ABSENT_PREREQ" } },
);

test("the messages of a call have a typed getter for each field", () => {
  const { request, response } = messagesOf(PLAN, "PlanResourceChange");
  expect(request.type_name).toBe("scripted_thing");
  expect(request.client_capabilities.deferral_allowed).toBe(true);
  expect(plainOf(response.planned_state).name).toBe("a");
  expect(response.requires_replace).toEqual([".name"]);
  expect(response.deferred.reason).toBe("ABSENT_PREREQ");
});

test("a call of any method can be read, and the fields of other methods are absent", () => {
  expect(requestOf(PLAN).type_name).toBe("scripted_thing");
  expect(responseOf(PLAN).hasField("planned_state")).toBe(true);
  expect(responseOf(PLAN).hasField("new_state")).toBe(false);
});

test("a call that was never answered has an absent response", () => {
  const { response } = messagesOf({ ...PLAN, response: [] }, "PlanResourceChange");
  expect(response.isPresent).toBe(false);
  expect(response.diagnostics).toEqual([]);
});
