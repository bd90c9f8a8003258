import { expect, test } from "vitest";
import { OutputLines } from "../../src/proxy/output-lines.js";
import { fc } from "../support/arbitraries.js";
import { LAUNCH } from "../support/proxying.js";

test("output that arrives in any pieces is passed on whole, in runs that end with a line", () => {
  fc.assert(
    fc.property(fc.array(fc.string({ unit: fc.constantFrom("a", "é", "\n") })), (pieces) => {
      const runs = [];
      const lines = new OutputLines(
        { emit: (_event, _launch, _stream, run) => runs.push(run.toString()) },
        LAUNCH,
        "stderr",
      );
      for (const piece of pieces) {
        const reused = Buffer.from(piece);
        lines.write(reused);
        reused.fill(0);
      }
      expect(runs.filter((run) => !run.endsWith("\n"))).toEqual([]);
      lines.close();
      expect(runs.join("")).toBe(pieces.join(""));
    }),
  );
});
