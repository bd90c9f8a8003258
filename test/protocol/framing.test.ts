import { expect, test } from "vitest";
import { Deframer, frame } from "../../src/protocol/framing.js";
import { fc } from "../support/arbitraries.js";

test("messages come out whole however the stream is cut, and one over the limit is only measured", () => {
  fc.assert(
    fc.property(
      fc.array(fc.uint8Array({ maxLength: 40, size: "max" })),
      fc.integer({ min: 1, max: 50 }),
      (messages, step) => {
        const stream = Buffer.concat(messages.map(frame));
        const deframer = new Deframer(30);
        const frames = Array.from({ length: Math.ceil(stream.length / step) }, (_, at) =>
          deframer.push(stream.subarray(at * step, (at + 1) * step)),
        ).flat();
        expect(frames).toEqual(
          messages.map((each) => ({
            size: each.length,
            compressed: false,
            data: each.length > 30 ? undefined : Buffer.from(each),
          })),
        );
      },
    ),
  );
});

test("a message has a flag byte and a big-endian length before it", () => {
  expect(frame(Buffer.from("hi")).toString("hex")).toBe("00000000026869");
  expect(new Deframer().push(Buffer.from("01000000026869", "hex"))).toEqual([
    { compressed: true, size: 2, data: Buffer.from("hi") },
  ]);
});

test("an empty message is complete with its header, and a partial one waits for the rest", () => {
  const deframer = new Deframer();
  expect(deframer.push(Buffer.alloc(5))).toEqual([{ compressed: false, size: 0, data: Buffer.alloc(0) }]);
  expect(deframer.push(Buffer.from("000000000268", "hex"))).toEqual([]);
  expect(deframer.push(Buffer.alloc(0))).toEqual([]);
  expect(deframer.push(Buffer.from("i"))).toMatchObject([{ data: Buffer.from("hi") }]);
});
