import { expect, test } from "vitest";
import { DROPPED_BY } from "../../src/model/records.js";
import { encodeMessage } from "../../src/protocol/encode.js";
import { ReplayProvider } from "../../src/replay/replay-provider.js";
import { Responder } from "../../src/replay/responder.js";
import { callOf, create, fixtureOf, read } from "../fixture/scripted-fixture.js";
import { SCRIPTED } from "../support/scripted.js";

const serve = (...calls: object[]) => serveFixture(fixtureOf([calls]));

function serveFixture(fixture) {
  const events: string[] = [];
  const provider = new ReplayProvider(SCRIPTED, new Responder(fixture), {
    onUnmatched: ({ method }) => events.push(`unmatched ${method}`),
    onCrash: ({ id }) => events.push(`crash of launch ${id}`),
  });
  return { provider, events };
}

async function send(handler, entry: object) {
  const { context, request } = callOf(entry);
  return handler(context.method, [Buffer.from(encodeMessage(context, "request", request[0]))]);
}

const dropped = (by: string) => ({ ...create({}), response: undefined, status: "DROPPED", status_message: by });

test("a recorded crash ends its own connection, and no other", async () => {
  const { provider, events } = serve(read({}), dropped(DROPPED_BY.provider));
  const connection = provider.connect();
  expect((await send(connection, create({}))).status).toBe("UNAVAILABLE");
  expect((await send(connection, read({}))).status).toBe("UNAVAILABLE");
  expect((await send(provider.connect(), read({}))).status).toBe("OK");
  expect(events).toEqual(["crash of launch 1"]);
});

test("a call that panicked is a crash, even if core's connection was the first to close", async () => {
  const fixture = fixtureOf([[dropped(DROPPED_BY.core)]]);
  const launches = [{ ...fixture.launches[0], culprit: { call: 1, guess: false } }];
  const { provider, events } = serveFixture({ ...fixture, launches });
  expect((await send(provider.connect(), create({}))).status).toBe("UNAVAILABLE");
  expect(events).toEqual(["crash of launch 1"]);
});

test("a call that core abandoned is no crash, and an unmatched one gets an error diagnostic", async () => {
  const { provider, events } = serve(dropped(DROPPED_BY.core));
  const connection = provider.connect();
  expect((await send(connection, create({}))).statusMessage).toContain("never answered");
  const { messages } = await send(connection, read({}));
  expect(Buffer.from(messages[0]).toString()).toContain("no answer for this ReadResource of scripted_thing");
  expect(events).toEqual(["unmatched ReadResource"]);
});
