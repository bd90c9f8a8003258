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

test("terraform test passes with an exported mock file, and sees the real values", async () => {
  const made = await scenario("lifecycle");
  // A mock provider cannot import.
  made.edit("main.tf", /import \{[^}]*\}/, "");
  made.write(
    "odd.tf",
    'resource "local_file" "odd" {\n filename = "out/odd"\n content = "$${a} %%{b} \\"\\\\ \\u001b é"\n}\ndata "local_file" "odd" {\n filename = local_file.odd.filename\n}\n',
  );
  await made.record(...APPLY);
  await made.must(["tfwire", "export", "--format", "mock", "-o", "mocks/real.tfmock.hcl"]);

  const real = made.instances();
  const replica = 'module.service["web.eu \\"blue\\""].random_string.replica[1]';
  expect(made.read("mocks/real.tfmock.hcl")).toContain(`target = ${replica}`);
  const conditions = [
    `random_pet.release.id == "${real["random_pet.release"].id}"`,
    `null_resource.twin[2].id == "${real["null_resource.twin[2]"].id}"`,
    "time_offset.expiry.year == 2030",
    "data.local_file.odd.content == local_file.odd.content",
  ];
  const mocks = [
    ...["random", "local", "null", "time"].map((name) => `"${name}" {`),
    '"random" {\n alias = "other"',
  ].map((head) => `mock_provider ${head}\n source = "./mocks"\n}\n`);
  made.write(
    "main.tftest.hcl",
    `${mocks.join("")}run "real" {\n${conditions.map((condition) => ` assert {\n condition = ${condition}\n error_message = "differs"\n }\n`).join("")}}\n`,
  );
  expect((await made.must(["terraform", "test", "-no-color"])).stdout).toContain("1 passed, 0 failed");
});
