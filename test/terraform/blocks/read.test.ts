import fc from "fast-check";
import { expect, test } from "vitest";
import { readConfiguration } from "../../../src/terraform/blocks/read.js";
import { manifest, native, parsed } from "./parsed.js";

function read(files: Record<string, string>, command = "terraform plan") {
  const { workspace, modules } = parsed(files, command);
  return readConfiguration(workspace, modules);
}

const literalsOf = ({ literals }) => Object.fromEntries(literals.map(({ path, text }) => [path.join("."), text]));

const NATIVE = `# A comment with a brace {
locals {
  stem = "web é"
}
resource "a_b" "one" {
  count = 2
  name  = " \${local.stem} \${count.index + 1} \${var.zone}"
  size  = 3
  tags  = { Tier = "front", "on" : true }
  rule {
    port = 80
  }
  depends_on = [data.c_d.two]
  lifecycle {
    create_before_destroy = true
    ignore_changes = [
      tags, # These are set elsewhere.
      size,
    ]
  }
}
data "c_d" "two" {}
`;
const EXPECTED = {
  address: "a_b.one",
  isRepeated: true,
  references: ["data.c_d.two", "local.stem", "var.zone"],
  lifecycle: { create_before_destroy: "true", ignore_changes: "[tags, size]" },
};
const EXPECTED_LITERALS = {
  name: [" ", "web é", " ", { depth: 0, plus: 1 }, " ", null],
  size: ["3"],
  "tags.Tier": ["front"],
  "tags.on": ["true"],
  "rule.port": ["80"],
};

test.each([
  ["as it is", NATIVE],
  ["with CRLF", NATIVE.replaceAll("\n", "\r\n")],
  ["with a BOM", `\uFEFF${NATIVE}`],
  ["with tabs and no last newline", NATIVE.replace(/^ +/gm, "\t").trimEnd()],
])("a file %s gives each block's place, references, lifecycle and literals", (_, text) => {
  const { blocks, isComplete } = read({ "my main.tf": text });
  expect(isComplete).toBe(true);
  expect(blocks).toMatchObject([
    { ...EXPECTED, source: { file: "my main.tf", line: 5 } },
    { address: "data.c_d.two", source: { line: 22 }, isRepeated: false, arguments: [] },
  ]);
  expect(literalsOf(blocks[0])).toEqual(EXPECTED_LITERALS);
});

test("JSON syntax gives the same", () => {
  const one = {
    count: 2,
    name: " ${local.stem} ${count.index + 1} ${var.zone}",
    size: 3,
    tags: { Tier: "front", on: true },
    rule: [{ port: 80 }],
    depends_on: ["data.c_d.two"],
    lifecycle: { create_before_destroy: true, ignore_changes: ["tags", "size"] },
  };
  const file = { resource: { a_b: { one } }, data: [{ c_d: { two: {} } }], locals: { stem: "web é" } };
  const { blocks } = read({ "main.tf.json": JSON.stringify(file, null, 2) });
  expect(blocks).toMatchObject([{ ...EXPECTED, source: { line: 4 } }, { address: "data.c_d.two" }]);
  expect(literalsOf(blocks[0])).toEqual(EXPECTED_LITERALS);
});

test("a module's variables have the text that each call gives them", () => {
  const { blocks } = read({
    "main.tf": 'module "m" {\n  source = "./m"\n  for_each = toset(var.all)\n  name = "x-${each.value}"\n}\n',
    "m/main.tf": `variable "name" {}
variable "size" { default = 5 }
resource "a_b" "c" {
  for_each = var.keys
  name = "\${var.name}/\${each.key}/\${each.value}"
  size = var.size
}`,
    ...manifest({ m: "m" }),
  });
  expect(blocks).toMatchObject([{ address: "module.m.a_b.c", source: { file: "m/main.tf", line: 3 } }]);
  expect(literalsOf(blocks[0])).toEqual({ name: ["x-", { depth: 0 }, "/", { depth: 1 }, "/", null], size: ["5"] });
});

test.each([
  "1.50",
  "007",
  "null",
  "-1",
  '"a ${~ var.b}"',
  '"%{ if var.a }b%{ endif }"',
  'upper("a")',
  'true ? "a" : "b"',
  '["a"][var.i]',
  '{ a = "b" }.a',
  "var.with_default",
  "local.cycle",
])("nothing is claimed about the value of %s", (expression) => {
  const { blocks } = read({
    "main.tf": `variable "with_default" { default = "a" }
locals { cycle = local.cycle }
resource "a_b" "c" {\n  count = 2\n  name = ${expression}\n}`,
  });
  expect(blocks).toMatchObject([{ arguments: ["count", "name"], literals: [] }]);
});

test("any quoted text is read exactly, or not at all", () => {
  const piece = fc.oneof(
    fc.constantFrom(" ", "  ", "#", "//", "/*", "$", "%", "{", "}", '"', "\\", "\n", "😀"),
    fc.string(),
  );
  let readCount = 0;
  fc.assert(
    fc.property(fc.array(piece), fc.array(piece), (before, after) => {
      const texts = [before.join(""), `${after.join("")}`];
      const [first, last] = texts.map((text) =>
        JSON.stringify(text)
          .slice(1, -1)
          .replace(/([$%])\{/g, "$1$1{"),
      );
      const value = native.parseExpression(`"${first}-\${var.a}${last}"`)?.value;
      if (value?.kind !== "template") return;
      const expected = [`${texts[0]}-`, undefined, texts[1]];
      for (const [index, part] of value.parts.entries())
        if (part.kind === "text") expect(part.text).toBe(expected[index]);
      readCount++;
    }),
    { seed: 12, numRuns: 500 },
  );
  expect(readCount).toBeGreaterThan(400);
});

test("values are kept only for types that have several instances", () => {
  const { blocks } = read({
    "main.tf": 'resource "a_b" "c" { pin = 1 }\nresource "terraform_data" "d" {\n  count = 2\n  input = 1\n}',
  });
  expect(blocks.flatMap(({ literals }) => literals)).toEqual([]);
});

test("OpenTofu reads a .tofu file in place of its .tf twin", () => {
  const files = { "a.tf": 'resource "a_b" "old" {}', "a.tofu": 'resource "a_b" "new" {}' };
  const addresses = ["terraform", "tofu"].map((cli) => read(files, `${cli} plan`).blocks.map(({ address }) => address));
  expect(addresses).toEqual([["a_b.old"], ["a_b.new"]]);
});

const REPEATED = 'resource "a_b" "c" {\n  count = 2\n  name = "a"\n}\n';

test.each([
  ["an override", { "override.tf": 'resource "a_b" "c" { name = "b" }' }, "terraform plan"],
  ["a saved plan", {}, "terraform apply plan.out"],
])("with %s, a block has its place but no values", (_, files, command) => {
  const { blocks, isComplete } = read({ "main.tf": REPEATED, ...files }, command);
  expect([isComplete, blocks]).toMatchObject([false, [{ source: { line: 1 }, arguments: undefined, literals: [] }]]);
});

test.each([
  ["a syntax error", { "other.tf": 'resource "a_b" "d" { = }' }],
  ["broken JSON", { "other.tf.json": '{"resource": ' }],
  ["a module that is not installed", { "other.tf": 'module "m" { source = "./m" }' }],
])("with %s, the rest is read and is not complete", (_, files) => {
  expect(read({ "main.tf": REPEATED, ...files })).toMatchObject({ isComplete: false, blocks: [{ address: "a_b.c" }] });
});

test("a test's own root modules, and the data sources of checks, are read", () => {
  const files = {
    "main.tf": 'check "up" {\n  data "a_b" "c" {}\n}',
    "setup/main.tf": 'resource "a_b" "d" {}',
    ...manifest({ "test.tests.a.setup": "setup" }),
  };
  expect(read(files, "terraform test").blocks.map(({ address }) => address)).toEqual(["data.a_b.c", "a_b.d"]);
});
