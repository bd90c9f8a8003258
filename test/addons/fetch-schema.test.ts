import { buffer } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import fetchSchema from "../../src/addons/fetch-schema.js";
import { frame } from "../../src/protocol/framing.js";
import { wireName } from "../../src/protocol/methods.js";
import { UNKNOWN_EXIT } from "../../src/system/processes.js";
import { answer, ENGINES, proxied, soon } from "../support/proxying.js";

const EMPTY = frame(Buffer.alloc(0));

/** Makes calls one after the other. Returns what the provider was asked, and what addons were told. */
async function afterCalls(engine, paths) {
  const asked = [];
  const serve = (stream, headers) => {
    asked.push(wireName(headers[":path"]));
    answer(stream, frame(Buffer.from(`answer ${asked.at(-1)}`)));
  };
  const { seen, request, listener } = await proxied(engine, serve, { addons: { fetchSchema } });
  for (const path of paths) await buffer(request(path).end(EMPTY));
  await listener.close();
  return { asked, seen };
}

describe.each(Object.keys(ENGINES))("%s", (engine) => {
  test("a missing schema is fetched once, before core can shut the provider down, and is not among core's calls", async () => {
    const read = "/tfplugin5.Provider/ReadResource";
    const { asked, seen } = await afterCalls(engine, [read, read, "/plugin.GRPCController/Shutdown"]);
    expect(seen.fetched).toEqual([
      ["GetProviderSchema", "answer GetSchema"],
      ["GetResourceIdentitySchemas", "answer GetResourceIdentitySchemas"],
    ]);
    expect(asked.slice(3)).toEqual(["ReadResource", "Shutdown"]);
    expect(seen.calls.map(({ path }) => wireName(path))).toEqual(["ReadResource", "ReadResource", "Shutdown"]);
  });

  test("the connection of a fetch that gets no answer is closed when the launch ends", async () => {
    const asked = [];
    const neverAnswer = (_stream, headers) => asked.push(wireName(headers[":path"]));
    const { request, listener, launch, sockets } = await proxied(engine, neverAnswer, { addons: { fetchSchema } });
    request("/tfplugin5.Provider/ReadResource").end(EMPTY);
    await soon(() => expect(asked).toContain("GetSchema"));
    await listener.close();
    launch.end(UNKNOWN_EXIT);
    await soon(() => expect(sockets.filter(({ destroyed }) => !destroyed)).toEqual([]));
  });

  test("nothing is fetched if core has asked for the schema", async () => {
    const { asked } = await afterCalls(engine, [
      "/tfplugin6.Provider/GetProviderSchema",
      "/tfplugin6.Provider/ReadResource",
    ]);
    expect(asked).toEqual(["GetProviderSchema", "ReadResource"]);
  });
});
