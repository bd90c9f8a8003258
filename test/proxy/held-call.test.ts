/** Calls that an addon holds in the interceptor. */
import { once } from "node:events";
import { buffer } from "node:stream/consumers";
import { expect, test } from "vitest";
import { loadAddons } from "../../src/addons/index.js";
import { frame } from "../../src/protocol/framing.js";
import { Backlog } from "../../src/proxy/backlog.js";
import { Hooks } from "../../src/proxy/hooks.js";
import { answer, LAUNCH, proxied, soon } from "../support/proxying.js";

const APPLY = "/tfplugin6.Provider/ApplyResourceChange";
const message = (text: string) => frame(Buffer.from(text));
const ok = (text: string) => ({ messages: [Buffer.from(text)], status: "OK", statusMessage: "" });

/** The provider answers each request with the same text after `re: `. */
async function holding(hooks) {
  const received = [];
  const providerSide = [];
  const serve = async (stream) => {
    const text = (await buffer(stream)).subarray(5).toString();
    received.push(text);
    answer(stream, message(`re: ${text}`));
  };
  const providerMessageSent = (_call, { side, data }) => providerSide.push(`${side} ${data}`);
  const addons = { holder: () => ({ holdRequest: async () => {}, providerMessageSent, ...hooks }) };
  const proxy = await proxied("interceptor", serve, { addons });
  const send = async (text, path = APPLY) =>
    (await buffer(proxy.request(path).end(message(text)))).subarray(5).toString();
  return { ...proxy, received, providerSide, send };
}

test("each side gets the changed message, and both versions are reported", async () => {
  const { send, received, providerSide, seen } = await holding({
    holdRequest: async (held) => {
      held.request = Buffer.from("edited");
    },
    holdResponse: async (held) => {
      held.answer = ok("changed");
    },
  });
  expect([await send("asked"), received]).toEqual(["changed", ["edited"]]);
  expect(seen.calls).toMatchObject([{ request: ["asked"], response: ["changed"], status: "OK" }]);
  expect(providerSide).toEqual(["request edited", "response re: edited"]);
});

test("a call that no addon changes has one version, even if a hook fails", async () => {
  const { send, providerSide, warnings } = await holding({ holdResponse: () => Promise.reject(new Error("oops")) });
  expect([await send("asked"), providerSide]).toEqual(["re: asked", []]);
  expect(warnings).toEqual([expect.stringContaining("failed in holdResponse")]);
});

test("an answer in the provider's place can be a gRPC error", async () => {
  const { send, received, seen } = await holding({
    holdRequest: async (held) => {
      held.answer = { messages: [], status: "UNAVAILABLE", statusMessage: "100% gone" };
    },
  });
  expect([await send("asked"), received]).toEqual(["", []]);
  expect(seen.calls).toMatchObject([{ status: "UNAVAILABLE", statusMessage: "100% gone" }]);
});

const untilReleased = (waiting) => async (held) => {
  waiting.push(held);
  await once(held.released, "abort");
};

test("a held call that core cancels never reaches the provider", async () => {
  const waiting = [];
  const { request, send, received, seen } = await holding({ holdRequest: untilReleased(waiting) });
  const stream = request(APPLY).end(message("asked"));
  await soon(() => expect(waiting).toHaveLength(1));
  stream.close(8);
  await soon(() => expect(seen.calls[0].status).toBe("CANCELLED"));
  await send("stop", "/tfplugin6.Provider/StopProvider");
  expect(received).toEqual(["stop"]);
});

test("Stop is never held, and releases the calls that are", async () => {
  const waiting = [];
  const { send } = await holding({ holdRequest: untilReleased(waiting) });
  const applied = send("asked");
  await soon(() => expect(waiting).toHaveLength(1));
  expect([await send("stop", "/tfplugin6.Provider/StopProvider"), await applied]).toEqual(["re: stop", "re: asked"]);
});

test("a held response still reaches core if the provider dies", async () => {
  const waiting = [];
  const { send, sockets } = await holding({ holdResponse: untilReleased(waiting) });
  const applied = send("asked");
  await soon(() => expect(waiting).toHaveLength(1));
  for (const socket of sockets) socket.destroy();
  expect(await applied).toBe("re: asked");
});

test("a held response is still recorded if core dies", async () => {
  const waiting = [];
  const { request, core, seen } = await holding({ holdResponse: untilReleased(waiting) });
  request(APPLY).end(message("asked"));
  await soon(() => expect(waiting).toHaveLength(1));
  core.destroy();
  await soon(() => expect(seen.calls).toMatchObject([{ response: ["re: asked"], status: "OK" }]));
});

test("with only tfwire's own addons a launch is spliced, and with one that holds calls it is intercepted", async () => {
  const hooks = new Hooks(new Backlog(), expect.unreachable);
  for (const [name, create] of await loadAddons()) hooks.add(name, () => create({}));
  expect(hooks.needsInterceptor(LAUNCH)).toBe(false);
  hooks.add("holder", () => ({ holdRequest: async () => {} }));
  expect(hooks.needsInterceptor(LAUNCH)).toBe(true);
});
