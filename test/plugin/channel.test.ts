import { once } from "node:events";
import { createServer } from "node:http2";
import { expect, onTestFinished, test } from "vitest";
import { Channel, hasTimedOut } from "../../src/plugin/channel.js";
import { MAX_DELAY_MS } from "../../src/system/timers.js";

const PATH = "/tfplugin6.Provider/ApplyResourceChange";
const REQUESTS = [Buffer.alloc(0)];

/** A channel to a server that answers only when the test does. `nextCall` gives a call's stream and headers. */
async function connected() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const channel = new Channel({ network: "tcp", address: `127.0.0.1:${server.address().port}` }, undefined);
  onTestFinished(() => {
    channel.close();
    server.close();
  });
  return { channel, nextCall: () => once(server, "stream") };
}

function answerWith(stream, status: number, message = "") {
  const headers = {
    ":status": 200,
    "content-type": "application/grpc",
    "grpc-status": status,
    "grpc-message": message,
  };
  stream.respond(headers, { endStream: true });
}

test.each([600_000, MAX_DELAY_MS + 1, undefined])(
  "a time limit of %s ms is not sent to the provider, and lets it answer",
  async (timeoutMs) => {
    const { channel, nextCall } = await connected();
    const answer = channel.send(PATH, REQUESTS, timeoutMs);
    const [stream, headers] = await nextCall();
    expect(headers).not.toHaveProperty("grpc-timeout");
    answerWith(stream, 0);
    expect(await answer).toMatchObject({ status: "OK" });
  },
);

test("a call with no answer ends at its time limit", async () => {
  const { channel } = await connected();
  expect(hasTimedOut(await channel.send(PATH, REQUESTS, 1))).toBe(true);
});

test("a provider's own DEADLINE_EXCEEDED is an answer", async () => {
  const { channel, nextCall } = await connected();
  const answer = channel.send(PATH, REQUESTS, 600_000);
  const [stream] = await nextCall();
  answerWith(stream, 4, "the API timed out");
  expect(await answer).toMatchObject({ status: "DEADLINE_EXCEEDED", statusMessage: "the API timed out" });
  expect(hasTimedOut(await answer)).toBe(false);
});
