import { readFileSync } from "node:fs";
import { join } from "node:path";
import otlp from "@opentelemetry/otlp-transformer/build/src/generated/root.js";
import { Ajv2020 } from "ajv/dist/2020.js";
import { expect, test } from "vitest";
import { ROOT } from "../../scripts/toolbox.js";
import { APPLY, jsonLines, project, scenario, shared } from "../support/harness.js";

test("an empty file does not pass for a recording without findings", async () => {
  const made = project();
  expect(await made.tfwire("explain", "--db", made.write("empty.json", ""))).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("nothing has been recorded"),
  });
});

const values = shared(async () => (await scenario("values")).record(...APPLY));
const exportOf = async (format: string) =>
  (await (await values()).must(["tfwire", "export", "--format", format, "-o", "-"])).stdout;

test("a fixture fits its JSON Schema, is the same each time, and has only the schemas that it uses", async () => {
  const text = await exportOf("fixture");
  const validate = new Ajv2020({ validateFormats: false }).compile(
    JSON.parse(readFileSync(join(ROOT, "docs/fixture.schema.json"), "utf8")),
  );
  expect([validate(JSON.parse(text)), validate.errors]).toEqual([true, null]);
  expect(validate({ ...JSON.parse(text), sessions: [{}] })).toBe(false);
  expect(await exportOf("fixture")).toBe(text);
  expect(text).not.toMatch(/kubernetes_deployment|random_pet/);
  expect(text).not.toContain((await values()).root);
});

test("export never writes over a recording", async () => {
  expect(await (await values()).tfwire("export", "-o", ".tfwire/recording.db")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("will not be overwritten"),
  });
});

test("jsonl has what calls --json has", async () => {
  expect(jsonLines(await exportOf("jsonl"))).toEqual(await (await values()).calls());
});

test("otlp fits OpenTelemetry's own message definitions", async () => {
  const type = otlp.opentelemetry.proto.collector.trace.v1.ExportTraceServiceRequest;
  const made = await scenario("bug-inconsistent-result");
  await made.run(...APPLY);
  const text = (await made.must(["tfwire", "export", "--format", "otlp", "-o", "-"])).stdout;

  // OTLP/JSON differs from protobuf's own JSON only in having ids as hex. Nothing may be lost on the way through bytes.
  const given = JSON.parse(text, (key, value) =>
    /(trace|span)Id$/i.test(key)
      ? Buffer.from(value, "hex").toString("base64")
      : value?.length === 0
        ? undefined
        : value,
  );
  expect(
    type.toObject(type.decode(type.encode(type.fromObject(given)).finish()), { longs: String, bytes: String }),
  ).toEqual(given);

  const { spans } = JSON.parse(text).resourceSpans[0].scopeSpans[0];
  const ids = new Set(spans.map(({ spanId }) => spanId));
  expect([ids.size, spans.filter(({ parentSpanId }) => !ids.has(parentSpanId)).length]).toEqual([spans.length, 1]);
  expect(spans.find(({ name }) => name === "ApplyResourceChange random_shuffle")).toMatchObject({
    traceId: expect.stringMatching(/^[0-9a-f]{32}$/),
    spanId: expect.stringMatching(/^[0-9a-f]{16}$/),
    status: { code: 2 },
    events: [{ name: "inconsistent-result" }],
  });
});
