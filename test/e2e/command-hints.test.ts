/** What the commands make of arguments that are short, misspelt or meant for something else. */
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { configured, eventually, project, requiring, shared } from "../support/harness.js";

/** Longer than the shortest pause that `stats` takes for a prompt. */
const THINKING_MS = 1200;

/** An apply that waits for approval, a plan, and a fixture of both. The resource is named like a file. */
const recorded = shared(async () => {
  const made = await configured(`${requiring({ random: "3.9.0" })}resource "random_pet" "json" {}\n`);
  const apply = made.start(made.recorded("apply", "-no-color"));
  await eventually(() => expect(apply.output()).toContain("Enter a value"));
  await sleep(THINKING_MS);
  apply.child.stdin.end("yes\n");
  await apply.done;
  await made.record("plan");
  await made.must(["tfwire", "export", "--session", "all", "-o", "bug.json"]);
  return made;
});

const refused = (text: string) => ({ status: 2, stderr: expect.stringContaining(text) });

test("a reading command takes a fixture as an argument", async () => {
  const fixture = (await recorded()).path("bug.json");
  const elsewhere = project();
  const [{ id }] = await elsewhere.json("calls", fixture, "method:apply");
  expect(await elsewhere.json("show", fixture, String(id))).toMatchObject([{ address: "random_pet.json" }]);
  expect((await elsewhere.tfwire("export", fixture, "-o", "-")).stdout).toContain("random_pet.json");
  expect(await elsewhere.tfwire("explain", "nosuch.json")).toMatchObject(refused("there is no file nosuch.json"));
});

test("an address that looks like a file is still an address, and a missing file is an error", async () => {
  const made = await recorded();
  expect(await made.json("show", "random_pet.json")).toMatchObject([{ address: "random_pet.json" }]);
  expect(await made.tfwire("calls", "bgu.json")).toMatchObject(refused("Did you mean bug.json?"));
});

test("diff suggests --sessions for the ids of sessions", async () => {
  const made = await recorded();
  expect(await made.tfwire("diff", "1", "2")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("add --sessions"),
  });
  expect(await made.tfwire("diff", "bug.json", "1", "2")).toMatchObject(refused("add --sessions"));
  expect(await made.tfwire("diff", "--session", "1", "2")).toMatchObject(refused("write --sessions"));
});

test("a misspelt type gets the nearest one", async () => {
  const made = await recorded();
  expect(await made.tfwire("explain", "random_pett")).toMatchObject(refused("Did you mean random_pet?"));
  expect(await made.tfwire("schema", "random", "random_pett")).toMatchObject(refused("Did you mean random_pet?"));
  expect((await made.tfwire("calls", "type:random_pett")).stderr).toContain("Did you mean type:random_pet?");
});

test("doctor and call find the installed provider, and call takes a short method and names a missing field", async () => {
  const made = await recorded();
  expect(await made.tfwire("doctor", "hashicorp/random")).toMatchObject({
    status: 0,
    stderr: expect.stringContaining("hashicorp/random 3.9.0"),
  });
  const request = '{"type_name":"random_pet"}';
  expect(await made.json("call", "random", "plan", request)).toMatchObject([{ method: "PlanResourceChange" }]);
  expect(await made.tfwire("call", "random", "read", request)).toMatchObject(refused("lacks current_state"));
});

test("stats shows the wait for approval apart from core's work", async () => {
  const { stdout } = await (await recorded()).tfwire("stats", "--session", "1");
  expect(stdout).toMatch(/Core's own work .*\n[\s\S]*After the plan .*approval/);
});
