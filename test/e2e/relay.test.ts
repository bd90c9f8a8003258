/** `attach` between a bare HTTP/2 client and server, for what no core or provider sends. */
import { once } from "node:events";
import { connect, constants, createServer } from "node:http2";
import { buffer } from "node:stream/consumers";
import { expect, test } from "vitest";
import { providerBinary } from "../../scripts/toolbox.js";
import { Channel } from "../../src/plugin/channel.js";
import { launchPlugin } from "../../src/plugin/launch.js";
import { ANY_LOOPBACK_PORT, listen } from "../../src/plugin/sockets.js";
import { frame } from "../../src/protocol/framing.js";
import { writeFields } from "../../src/protocol/protobuf.js";
import { attach } from "../../src/record/attach.js";
import { parseReattach } from "../../src/terraform/reattach.js";
import { APPLY, atEnd, configured, eventually, project, requiring } from "../support/harness.js";

async function relayTo(endpoint) {
  const made = project();
  const attachment = await attach([{ provider: "a/b", protocol: 5, endpoint }], {
    recording: made.path(".tfwire/recording.db"),
    tcp: true,
    onSession: () => {},
    warn: expect.unreachable,
  });
  atEnd(attachment.close);
  return { made, endpoint: parseReattach(attachment.value)[0].endpoint };
}

async function relayed(serve) {
  const server = createServer({ maxSessionMemory: 1024 }).on("stream", (stream, headers) =>
    serve(
      stream.on("error", () => {}),
      headers,
    ),
  );
  atEnd(() => server.close());
  const { made, endpoint } = await relayTo(await listen(server, ANY_LOOPBACK_PORT));
  const client = connect(`http://${endpoint.address}`, { maxSessionMemory: 1024 }).on("error", () => {});
  atEnd(() => client.destroy());
  return {
    made,
    client,
    request: (headers = {}) =>
      client.request({ ":method": "POST", ":path": "/future.Service/Chat", ...headers }).on("error", () => {}),
  };
}

function echo(stream, headers) {
  stream.respond({ ":status": 200, "x-seen": headers["x-custom"] }, { waitForTrailers: true });
  stream
    .on("wantTrailers", () => stream.sendTrailers({ "grpc-status": "9", "grpc-message": "caf%C3%A9", "x-last": "yes" }))
    .pipe(stream);
}

test("a method that we have never heard of streams both ways, with its headers and trailers", async () => {
  const { made, request } = await relayed(echo);
  const stream = request({ "x-custom": "1" });
  const [response, trailers] = [once(stream, "response"), once(stream, "trailers")];
  for (const text of ["one", "two"]) {
    stream.write(frame(Buffer.from(text)));
    expect((await once(stream, "data"))[0]).toEqual(frame(Buffer.from(text)));
  }
  const messages = ["one", "two"].map((text) => ({ $bytes: btoa(text) }));
  await eventually(async () =>
    expect(await made.calls()).toMatchObject([
      { method: "Chat", status: "PENDING", request: messages, response: messages },
    ]),
  );
  stream.end();
  expect([(await response)[0]["x-seen"], (await trailers)[0]["x-last"]]).toEqual(["1", "yes"]);
  await eventually(async () =>
    expect(await made.calls()).toMatchObject([{ status: "FAILED_PRECONDITION", status_message: "café" }]),
  );
});

test("a trailers-only answer stays one", async () => {
  const { request } = await relayed((stream) =>
    stream.respond({ ":status": 200, "grpc-status": "12" }, { endStream: true }),
  );
  const [headers, flags] = await once(request().end(), "response");
  expect([headers["grpc-status"], flags & constants.NGHTTP2_FLAG_END_STREAM]).toEqual(["12", 1]);
});

test("resets pass in both directions", async () => {
  const seen = [];
  const { made, request } = await relayed((stream, headers) =>
    headers["x-refuse"] ? stream.close(constants.NGHTTP2_REFUSED_STREAM) : seen.push(stream),
  );
  const refused = request({ "x-refuse": "1" });
  await new Promise((resolve) => refused.on("close", resolve).resume());
  const cancelled = request();
  await eventually(() => expect(seen).toHaveLength(1));
  cancelled.close(constants.NGHTTP2_CANCEL);
  await eventually(() =>
    expect([refused.rstCode, seen[0].rstCode]).toEqual([constants.NGHTTP2_REFUSED_STREAM, constants.NGHTTP2_CANCEL]),
  );
  await eventually(async () =>
    expect((await made.calls()).map(({ status }) => status)).toEqual(["UNAVAILABLE", "CANCELLED"]),
  );
});

test("a message of 256 MiB passes, and is kept", async () => {
  const size = 256 * 1024 * 1024;
  const { made, request } = await relayed(async (stream) => {
    const { length } = await buffer(stream);
    stream.respond({ ":status": 200, "grpc-status": "0", "x-length": length }, { endStream: true });
  });
  const [headers] = await once(request().end(frame(Buffer.alloc(size, 7))), "response");
  expect(Number(headers["x-length"])).toBe(size + 5);
  await eventually(async () => expect((await made.tfwire("show", "1")).stdout).toMatch(/bytes\(0707.*256MiB in all/));
});

test("a session that carries no schema has it fetched, and Shutdown does not reach an attached provider", async () => {
  const plugin = launchPlugin(providerBinary("time", "0.14.0"), { socketDirectory: project().root });
  atEnd(() => plugin.stop());
  const { made, endpoint } = await relayTo((await plugin.started).handshake);
  const channel = new Channel({ ...endpoint, protocol: 5 }, undefined);
  atEnd(() => channel.close());
  expect((await channel.send("/plugin.GRPCController/Shutdown", [Buffer.alloc(0)])).status).toBe("OK");
  await channel.send("/tfplugin5.Provider/CallFunction", [
    writeFields([
      [1, Buffer.from("duration_parse")],
      [2, writeFields([[1, Buffer.from("\xa22h", "latin1")]])],
    ]),
  ]);
  await eventually(async () =>
    expect(await made.calls("method:function")).toMatchObject([
      { request: { arguments: ["2h"] }, response: { result: { hours: 2 } } },
    ]),
  );
});

test("a message too large for an old provider is explained by its size and heaviest attribute", async () => {
  const big =
    'locals {\n kib = join("", [for i in range(1024) : "x"])\n mib = join("", [for i in range(1024) : local.kib])\n}\n';
  const made = await configured(
    `${requiring({ null: "2.1.2" })}${big}resource "null_resource" "a" {\n triggers = { a = join("", [for i in range(9) : local.mib]) }\n}\n`,
  );
  expect((await made.run(...APPLY)).stderr.replace(/\s+/g, " ")).toContain("received message larger than max");
  const [finding] = await made.findings();
  expect(finding).toMatchObject({ rule: "rpc-error", status: "RESOURCE_EXHAUSTED", type: "null_resource" });
  expect([finding.heaviest[0].path, finding.size > 9 * 2 ** 20]).toEqual(["config.triggers", true]);
});
