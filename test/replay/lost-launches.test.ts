import { expect, test } from "vitest";
import { DROPPED_BY } from "../../src/model/records.js";
import { describeLostLaunches } from "../../src/replay/lost-launches.js";
import { create, fixtureOf } from "../fixture/scripted-fixture.js";
import { SCRIPTED } from "../support/scripted.js";

const DROPPED = { ...create({}), response: undefined, status: "DROPPED", status_message: DROPPED_BY.provider };
const PANIC = "panic: boom\n\ngoroutine 1 [running]:\nmain.create()";

test.each([
  ["a panic", { exitCode: 2, stderr: `starting\n${PANIC}\n` }, `crashed here when it was recorded (exit 2):\n${PANIC}`],
  ["a silent exit", { exitCode: 1 }, "crashed here when it was recorded (exit 1)"],
  ["a closed terminal", { exitCode: null, signal: "SIGHUP" }, "stopped answering here when it was recorded (SIGHUP)"],
  ["a debugger", { exitCode: null, binary: null }, "stopped answering here when it was recorded (ended)"],
])("a connection that was ended by %s is described as explain would", (_name, ending, expected) => {
  const fixture = fixtureOf([[DROPPED]]);
  const launches = [{ ...fixture.launches[0], ...ending }];
  expect(describeLostLaunches({ ...fixture, launches }, launches)).toEqual([`${SCRIPTED} ${expected}`]);
});
