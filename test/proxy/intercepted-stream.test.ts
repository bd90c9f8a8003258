import { PassThrough } from "node:stream";
import { expect, test } from "vitest";
import { frame } from "../../src/protocol/framing.js";
import { ProxiedCall } from "../../src/proxy/call.js";
import { InterceptedStream } from "../../src/proxy/intercepted-stream.js";
import { LAUNCH, watcher } from "../support/proxying.js";

test("an answer that comes in the moment in which core dies is recorded with its response", async () => {
  const { seen, addon } = watcher();
  const hooks = { emit: (event, ...args) => addon[event](...args) };
  const call = new ProxiedCall(hooks, LAUNCH, "/tfplugin6.Provider/ApplyResourceChange", 0);
  const core = new PassThrough();
  const provider = Object.assign(new PassThrough(), { close: () => {} });
  const forwarded = new InterceptedStream(core, {}, call).forward({ request: () => provider });

  core.destroy();
  provider.emit("response", { ":status": 200 }, 0);
  provider.emit("data", frame(Buffer.from("created")));
  provider.emit("trailers", { "grpc-status": "0" });
  provider.emit("end");
  await forwarded;
  expect(seen.calls).toMatchObject([{ status: "OK", response: ["created"] }]);
});
