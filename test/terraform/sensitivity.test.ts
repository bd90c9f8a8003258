import { zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { manifest, readAll } from "./blocks/parsed.js";
import { SAVED_AS } from "./samples.js";

const PASSWORD = 'variable "pw" {\n  sensitive = true\n  default = "hunter22"\n}\nvariable "plain" {}\n';

const sourceText = ({ origin, path = [], isPossible }) => [origin, ...path].join(".") + (isPossible ? "?" : "");
const placesIn = ({ configuration }) =>
  configuration.marks.blocks.flatMap(({ address, name, places }) =>
    places.map(
      ({ path, sources }) =>
        `${address ?? name} ${path.map((step) => step ?? "*").join(".")} ${sources.map(sourceText)}`,
    ),
  );
const valuesIn = ({ values }) => values.map(({ origin, text }) => `${origin}=${text}`);

/** The marked places of a resource with this body, without its address. */
const placesOf = (body: string, rest = "") =>
  placesIn(readAll({ "main.tf": `${PASSWORD}${rest}\nresource "a_b" "c" {\n${body}\n}\n` }))
    .filter((place) => place.startsWith("a_b.c "))
    .map((place) => place.slice("a_b.c ".length));

test.each([
  ["var.plain", []],
  ["var.pw", ["x var.pw"]],
  ["indent(2, base64gzip(sha256(var.pw)))", ["x var.pw"]],
  ['split("-", var.pw)[0]', ["x var.pw"]],
  ["1 + length(var.pw)", ["x var.pw"]],
  ['var.pw == "" ? "a" : "b"', ["x var.pw"]],
  ['"%{ for c in [var.pw] }${upper(c)}%{ endfor }"', ["x var.pw"]],
  ['"%{ if var.plain }${~ var.pw }%{ endif }"', ["x var.pw"]],
  ["<<-EOT\n  a ${var.pw}\n  EOT", ["x var.pw"]],
  ["nonsensitive(var.pw)", []],
  ["[1e9, -2E+3, var.pw]", ["x.2 var.pw"]],
  ["var.plain ? { a = var.pw } : var.plain ? { b = var.pw } : null", ["x.a var.pw", "x.b var.pw"]],
  ["var.plain ? {} : var.pw ? {} : null", ["x var.pw"]],
  ["sensitive(var.plain)", ["x sensitive()"]],
  ['["a", var.pw]', ["x.1 var.pw"]],
  ['{ a = "b", c = { d = var.pw } }', ["x.c.d var.pw"]],
  ['{ (var.pw) = "admin" }', ["x var.pw"]],
  ["merge(var.plain, { db = var.pw })", ["x.db var.pw"]],
  ["merge([var.plain, { db = var.pw }]...)", ["x.db var.pw?"]],
  ['{ a = "b", c = var.pw }.a', []],
  ['lookup({ a = "b", c = var.pw }, "a", null)', []],
  ['{ a = "b", c = var.pw }[var.plain]', ["x var.pw?"]],
  ['upper({ a = "b", c = var.pw }[var.plain])', ["x var.pw"]],
  ['keys({ a = "b", c = var.pw })', []],
  ['jsonencode({ a = "b", c = var.pw })', ["x var.pw"]],
  ['[{ a = "b", c = var.pw }][*].a', []],
  ['[{ a = "b", c = var.pw }].*.c', ["x.* var.pw"]],
  ['{ for k, v in { a = "b", c = var.pw } : k => v }', ["x.c var.pw"]],
  ['{ for e in [{ k = "a", v = var.plain }, { k = "b", v = upper(var.pw) }] : e.k => e.v }', ["x.b var.pw"]],
  ['[for k, v in { z = var.pw, a = "b" } : v]', ["x.1 var.pw"]],
  ['[for v in ["a", var.pw] : v if var.plain]', ["x.* var.pw?"]],
  ['[for v in (var.plain ? ["a", var.pw] : [var.pw]) : v]', ["x.* var.pw?"]],
  ['[for v in var.pw : "same"][0]', ["x var.pw"]],
  ["{ for k in [var.pw] : k => 1 }", ["x var.pw"]],
  ["try(var.plain.a, var.pw)", ["x var.pw"]],
])("the marks of %s", (expression, expected) => {
  expect(placesOf(`x = ${expression}`)).toEqual(expected);
});

test("nested and dynamic blocks are lists, and what is only for core has no place", () => {
  const body = `count = length(var.pw)
    rule { key = "a" }
    rule { key = var.pw }
    dynamic "env" {
      for_each = { a = "b", c = var.pw }
      iterator = each
      content {
        name  = each.key
        value = each.value
      }
    }
    provisioner "local-exec" { command = var.pw }`;
  expect(placesOf(body)).toEqual(["rule.1.key var.pw", "env.1.value var.pw"]);
});

test("a resource hands on the marks of its arguments, and names the attributes that its schema may flag", () => {
  const others = `resource "d_e" "f" {\n  count = 2\n  tags = { a = var.pw }\n}\nresource "terraform_data" "g" { input = var.pw }`;
  const body = `a = resource.d_e.f[0].tags["a"]\nb = upper(one(d_e.f[*].rule[0].key))\nc = terraform_data.g.output\nd = length(d_e.f)`;
  expect(placesOf(body, others)).toEqual(["a var.pw,d_e.f.tags.a", "b d_e.f.rule.key", "c var.pw"]);
});

test("marks pass through locals, inputs and outputs, even between modules that use each other", () => {
  const read = readAll({
    "main.tf": `${PASSWORD}locals { both = { pw = var.pw, name = "n" } }
      module "a" {\n source = "./m"\n settings = local.both\n other = module.b["k"].name\n}
      module "b" {\n source = "./m"\n for_each = var.plain\n settings = { name = module.a.name }\n token = "CANARY-token"\n}
      resource "a_b" "root" {\n x = module.a.pw\n y = module.b["k"].name\n z = module.b["k"].hidden\n}`,
    "m/main.tf": `variable "settings" {}\nvariable "other" { default = "" }
      variable "token" {\n sensitive = true\n default = null\n}
      resource "a_b" "c" {\n name = var.settings.name\n other = var.other\n pw = upper(var.settings.pw)\n token = var.token\n}
      output "pw" { value = var.settings.pw }
      output "name" { value = var.settings.name }
      output "hidden" {\n value = path.module\n sensitive = true\n}`,
    ...manifest({ a: "m", b: "m" }),
  });
  expect(placesIn(read)).toEqual([
    "a_b.root x var.pw",
    "a_b.root z module.b.output.hidden",
    "module.a.a_b.c pw var.pw",
    "module.a.a_b.c token module.a.var.token",
    "module.b.a_b.c token module.b.var.token",
  ]);
  expect(valuesIn(read)).toEqual(["var.pw=hunter22", "module.b.var.token=CANARY-token"]);
  expect(read.configuration.marks.isComplete).toBe(true);
});

test("providers, their functions, actions and the source of a sensitive output have places", () => {
  const source = `${PASSWORD}terraform {\n required_providers {\n mine = { source = "team/thing" }\n }\n}
    provider "mine" { endpoint = "https://\${var.pw}" }
    action "a_b" "c" {\n config { text = var.pw }\n}
    data "d_e" "f" {}
    output "one" {\n value = data.d_e.f.content\n sensitive = true\n}
    output "whole" {\n value = data.d_e.f\n sensitive = true\n}
    locals { unused = provider::mine::echo("a", var.pw) }`;
  expect(placesIn(readAll({ "main.tf": source }))).toEqual([
    "thing endpoint var.pw",
    "a_b text var.pw",
    "echo arguments.1 var.pw",
    "echo result var.pw",
    "data.d_e.f content output.one",
  ]);
});

test("a variable whose type is a set is marked whole, since its elements change places", () => {
  const read = readAll({
    "main.tf": `${PASSWORD}module "m" {\n source = "./m"\n given = { keys = ["z", var.pw], list = ["z", var.pw] }\n}`,
    "m/main.tf": `variable "given" { type = object({ keys = optional(set(string)), list = list(string) }) }
      resource "a_b" "c" { x = var.given }`,
    ...manifest({ m: "m" }),
  });
  expect(placesIn(read)).toEqual(["module.m.a_b.c x.keys var.pw", "module.m.a_b.c x.list.1 var.pw"]);
});

test("an element of another resource's list may be any of them, since the list may be a set", () => {
  const other = 'resource "d_e" "f" { keys = ["z", var.pw] }';
  expect(placesOf("x = upper(tolist(d_e.f.keys)[0])", other)).toEqual(["x var.pw,d_e.f.keys"]);
});

test("a template file that calls sensitive() marks its result", () => {
  const read = readAll({
    "main.tf": 'resource "a_b" "c" {\n x = templatefile("${path.module}/a.tpl", {})\n y = templatefile("b.tpl", {})\n}',
    "a.tpl": '${sensitive(file("token"))}',
    "b.tpl": "${nonsensitive(a)}",
  });
  expect(placesIn(read)).toEqual(["a_b.c x sensitive()"]);
});

test("in a test with overrides, an attribute's text cannot tell instances apart, since it may never cross the wire", () => {
  const files = {
    "main.tf": 'data "d_e" "f" {}\nresource "a_b" "c" {\n for_each = { a = data.d_e.f.x, b = "b" }\n x = each.value\n}',
  };
  const withOverride = { ...files, "a.tftest.hcl": "override_data { target = data.d_e.f }" };
  expect([files, withOverride].flatMap((each) => placesIn(readAll(each, "terraform test")))).toEqual([
    "a_b.c x data.d_e.f.x?",
    "a_b.c x data.d_e.f.x",
  ]);
});

test("JSON syntax and override files give marks too", () => {
  const rule = { dynamic: { env: { for_each: ["${var.pw}"], content: { value: "${env.value}" } } } };
  const read = readAll({
    "main.tf.json": JSON.stringify({
      variable: { pw: { default: "${not.a.template}" } },
      resource: { a_b: { c: { x: 'a\\b "${upper("${var.pw}")}"', rule } } },
    }),
    "override.tf": 'variable "pw" { sensitive = true }\nresource "a_b" "c" { y = var.pw }',
  });
  expect(placesIn(read)).toEqual(["a_b.c x var.pw", "a_b.c rule.env.0.value var.pw", "a_b.c y var.pw"]);
  expect(valuesIn(read)).toEqual(["var.pw=${not.a.template}"]);
});

test("a template keeps its literal text, through a local too", () => {
  const source = `${PASSWORD}locals { login = "\${var.plain}:\${var.pw}" }\nresource "a_b" "c" { x = "db://\${local.login}@host" }`;
  const [{ pieces }] = readAll({ "main.tf": source }).configuration.marks.blocks[0].places;
  expect(pieces).toEqual(["db://", [], ":", [{ origin: "var.pw" }], "@host"]);
});

describe("the values of a sensitive variable", () => {
  const declared = (type = "string") => ({
    "main.tf": `variable "s" {\n sensitive = true\n type = ${type}\n}\nvariable "open" {}`,
  });
  const VARIABLES = 'open = "shown"\ns = {\n  a = ["one", 2]\n  b = "$${x}\\u00e9\\t"\n}\n';

  test("come from every place that core reads, and no other variable's are kept", () => {
    const files = {
      ...declared(),
      "terraform.tfvars": 's = "tfvars"\nopen = "shown"',
      "my.auto.tfvars.json": '{"s": "auto"}',
      "other.tfvars": "s = <<-EOT\n    given\n\n      twice\n  EOT\n",
      "unused.tfvars": 's = "unused"',
    };
    const env = { TF_VAR_s: "env", TF_VAR_open: "shown", TF_CLI_ARGS_plan: "-var s=args" };
    const read = readAll(files, "terraform plan -var s=a=b -var-file other.tfvars", env);
    expect(read.values.map(({ text }) => text)).toEqual(["auto", "tfvars", "given\n\n  twice\n", "env", "args", "a=b"]);
    expect(read.openVariables).toEqual(["open"]);
  });

  test.each(Object.entries(SAVED_AS))("are the same in a file saved as %s", (_name, save) => {
    const read = readAll({ ...declared("any"), "terraform.tfvars": save(VARIABLES) });
    expect(valuesIn(read)).toEqual(["var.s=one", "var.s=2", "var.s=${x}é\t"]);
  });

  test("are read as HCL where the type is a collection", () => {
    expect(valuesIn(readAll(declared("map(string)"), "terraform plan", { TF_VAR_s: '{a="b"}' }))).toEqual(["var.s=b"]);
    expect(valuesIn(readAll(declared(), "terraform plan", { TF_VAR_s: '{a="b"}' }))).toEqual(['var.s={a="b"}']);
  });

  test.each([
    ["a pipe", "terraform plan -var s=a -var-file=/dev/stdin"],
    ["the prompt", "terraform plan"],
  ])("are not relied on to tell instances apart if they may come from %s", (_name, command) => {
    const files = {
      ...declared(),
      "r.tf": 'resource "a_b" "c" {\n for_each = { a = "b", c = var.s }\n x = each.value\n}',
    };
    expect(placesIn(readAll(files, command))).toEqual(["a_b.c x var.s"]);
    expect(placesIn(readAll(files, "terraform plan -var s=a"))).toEqual(["a_b.c x var.s?"]);
  });

  test("come from test files, which can also make another variable sensitive", () => {
    const read = readAll(
      {
        ...declared(),
        "r.tf": 'resource "a_b" "c" { x = var.open }\noutput "o" { value = var.s }',
        "tests/a.tftest.hcl": `variables { s = "file" }\nprovider "p" { key = var.s }
          run "one" {\n variables { s = "run" }\n}\nrun "two" {\n variables { open = upper(run.one.o) }\n}`,
        "tests/terraform.tfvars": 's = "beside"',
      },
      "terraform test",
    );
    expect(valuesIn(read)).toEqual(["var.s=beside", "var.s=file", "var.s=run"]);
    expect(placesIn(read)).toEqual(["a_b.c x var.s", "p key var.s"]);
  });

  test("come from a saved plan, whose own copy of the configuration counts", () => {
    const field = (id: number, bytes: Iterable<number>) => [id * 8 + 2, [...bytes].length, ...bytes];
    const value = [0x92, 0xc4, 8, ...Buffer.from('"string"'), 0xa5, ...Buffer.from("saved")];
    const plan = zipSync({
      tfplan: Uint8Array.from(field(2, [...field(1, Buffer.from("s")), ...field(2, field(1, value))])),
      "tfconfig/modules.json": Buffer.from('[{"Key":"","Dir":"."}]'),
      "tfconfig/m-/main.tf": Buffer.from(`${declared()["main.tf"]}\nresource "a_b" "c" { x = var.s }`),
    });
    const read = readAll({ "main.tf": 'resource "a_b" "c" {}', plan }, "terraform apply plan");
    expect([valuesIn(read), placesIn(read)]).toEqual([["var.s=saved"], ["a_b.c x var.s"]]);
    expect(read.configuration).toMatchObject({ isComplete: true, marks: { isComplete: true } });
  });
});

test.each([
  ["a syntax error", { "other.tf": "locals { = }" }, "terraform plan"],
  ["a module that is not installed", { "other.tf": 'module "m" { source = "./m" }' }, "terraform plan"],
  ["an encrypted plan", { plan: '{"encrypted_data":""}' }, "tofu apply plan"],
])("with %s, the marks that are found are not called complete", (_name, files, command) => {
  const read = readAll({ "main.tf": `${PASSWORD}resource "a_b" "c" { x = var.pw }`, ...files }, command);
  expect([read.configuration.marks.isComplete, placesIn(read)]).toEqual([false, ["a_b.c x var.pw"]]);
});

test("locals that each repeat the one before take no longer than their number", () => {
  const chain = Array.from({ length: 60 }, (_, n) => `l${n + 1} = "\${local.l${n}}-\${local.l${n}}"`);
  expect(placesOf("x = local.l60", `locals {\nl0 = var.pw\n${chain.join("\n")}\n}`)).toEqual(["x var.pw"]);
});
