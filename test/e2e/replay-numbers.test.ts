import { Encoder, encode } from "@msgpack/msgpack";
import { expect, test } from "vitest";
import { APPLY } from "../support/harness.js";
import { exported, freshReplay, replaying, stateOf } from "../support/replaying.js";
import { attribute, raw, SCHEMA, schemaOf } from "../support/scripted.js";
import { scriptedProject } from "../support/scripted-project.js";

const float = (value: number) => new Encoder({ forceIntegerToFloat: true }).encode(value);

/** The bytes are written out, so that the provider does not depend on the encoder under test. */
const NUMBERS = {
  tenth: float(0.1),
  whole: float(7),
  huge: float(1e23),
  zero: float(-0),
  unsigned: encode(2n ** 64n - 3n, { useBigInt64: true }),
  text: encode("0.5"),
  divisor: float(1.5),
};
const STATE = Buffer.concat([
  Buffer.of(0x80 + Object.keys(NUMBERS).length + 1),
  ...Object.entries(NUMBERS).flatMap(([name, data]) => [encode(name), data]),
  ...[encode("anything"), Buffer.of(0x92), encode(Buffer.from('"number"')), float(0.1)],
]);
const MEASURES = schemaOf([
  ...Object.keys(NUMBERS).map((name) => attribute(name, "number", "computed")),
  attribute("anything", "dynamic", "computed"),
]);

// Core rounds a quotient to the precision of its operands, so the digits show which format each came in.
const SOURCE = `
data "scripted_measures" "a" {}
output "results" {
  value = { for name, n in data.scripted_measures.a : name => "\${n} \${n * 3} \${n / data.scripted_measures.a.divisor}" }
}
`;

// OpenTofu reads such a value back from its JSON state first, which leaves little of the format to test.
test("Terraform computes with a replayed number what it computed live", async () => {
  const overrides = {
    GetProviderSchema: () => ({ ...SCHEMA, data_source_schemas: { scripted_measures: MEASURES } }),
    ReadDataSource: () => ({ state: raw(STATE) }),
  };
  const live = await (await scriptedProject(SOURCE, overrides)).record(...APPLY);
  const replay = await freshReplay(await exported(live), live);
  await replay.must(replaying(replay, APPLY));
  expect(stateOf(live).outputs.results.value).toMatchObject({
    tenth: expect.stringContaining("0.1 0.30000000000000001665"),
    whole: "7 21 4.666666666666667",
    zero: "-0 -0 -0",
  });
  expect(stateOf(replay)).toEqual(stateOf(live));
});
