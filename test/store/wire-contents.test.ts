import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { plainOf } from "../support/calls.js";
import { read, ScriptedRecording } from "./scripted-recording.js";

/** The response of a read, after `change` has turned its bytes into those of a compressed message. */
function compressedResponse(change: (data: Buffer) => Buffer | null) {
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
  ["was too large to keep", () => null, /bytes are over the/],
])("a message that %s is undecodable", (_name, change, reason) => {
  expect(compressedResponse(change)).toMatchObject({ kind: "undecodable", reason: expect.stringMatching(reason) });
});
