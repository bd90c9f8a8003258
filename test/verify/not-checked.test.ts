import { expect, test } from "vitest";
import { notCheckedNote } from "../../src/verify/not-checked.js";
import { callOf, ERROR, read, validate } from "../fixture/scripted-fixture.js";

const noteFor = (recorded: object, live: object, wasApplied = false) =>
  notCheckedNote(callOf(recorded), callOf(live), wasApplied);

test("an object that is not found is not checked, unless this run made it", () => {
  expect(noteFor(read({}), read({}, null))).toMatchObject({
    rule: "not-checked",
    severity: "note",
    blame: "unknown",
    message: "The rest of this story is not checked: the recorded object does not exist here.",
  });
  expect(noteFor(read({}), read({}, null), true)).toBeUndefined();
  expect(noteFor(read({}, null), read({}, null))).toBeUndefined();
});

test("an error is not held against the build if the request had a stand-in", () => {
  const config = { name: "TfwireStandIn00004" };
  expect(noteFor(validate(config), validate(config, ERROR)).message).toContain("TFWIRE_SECRET_4 would supply");
  expect(noteFor(validate(config), validate(config))).toBeUndefined();
  expect(noteFor(validate({}), validate({}, ERROR))).toBeUndefined();
});
