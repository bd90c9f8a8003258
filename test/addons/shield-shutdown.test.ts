import { buffer } from "node:stream/consumers";
import { expect, test } from "vitest";
import shieldShutdown from "../../src/addons/shield-shutdown.js";
import { frame } from "../../src/protocol/framing.js";
import { answer, proxied } from "../support/proxying.js";

test.each([
  ["was already running", null, 0],
  ["was launched for core", "/bin/provider", 1],
])(
  "core gets an answer to Shutdown, which reaches only a launched provider: one that %s",
  async (_name, binary, expected) => {
    let received = 0;
    const empty = frame(Buffer.alloc(0));
    const serve = (stream) => {
      received++;
      answer(stream, empty);
    };
    const { seen, request, listener } = await proxied("interceptor", serve, {
      addons: { shieldShutdown },
      details: { binary },
    });
    expect(await buffer(request("/plugin.GRPCController/Shutdown").end(empty))).toEqual(empty);
    await listener.close();
    expect([received, seen.calls]).toMatchObject([expected, [{ status: "OK", request: [""], response: [""] }]]);
  },
);
