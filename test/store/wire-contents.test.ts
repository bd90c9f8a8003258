import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { plainOf } from "../support/calls.js";
import { read, ScriptedRecording } from "./scripted-recording.js";

/** The response of a read, after `change` has turned its bytes into those of a compressed message. */
function compressedResponse(change: (data: Buffer) => Buffer) {
  const recording = new ScriptedRecording().record({ launches: [[read({ id: "object-1" })]] });
  const { stored } = recording;
  const data = stored.sql("SELECT data FROM messages WHERE side = 'response'").pluck().get();
  recording.write("UPDATE messages SET compressed = 1, data = ? WHERE side = 'response'", change(data));
  return stored.contents.decode(stored.call(1)).response[0];
}

test("a message that is compressed with gzip is decoded", () => {
  expect(plainOf(compressedResponse(gzipSync))).toMatchObject({ new_state: { id: "object-1" } });
});

test.each([
  ["is not gzip", (data) => data, /not with gzip/],
  ["is cut short", (data) => gzipSync(data).subarray(0, 20), /not with gzip/],
])("a message that %s is undecodable", (_name, change, reason) => {
  expect(compressedResponse(change)).toMatchObject({ kind: "undecodable", reason: expect.stringMatching(reason) });
});

test.each([
  [300_000_000, "its 300000000 bytes are over the 268435456 that are kept"],
  [5_000_000, "the provider refused it before all of its 5000000 bytes were sent"],
])("a request of %i bytes that was not kept says why", (size, reason) => {
  const recording = new ScriptedRecording().record({ launches: [[read({ id: "object-1" })]] });
  recording.write("UPDATE messages SET size = ?, data = NULL WHERE side = 'request'", size);
  const { stored } = recording;
  expect(stored.contents.decode(stored.call(1)).request).toMatchObject([{ kind: "undecodable", reason }]);
});
