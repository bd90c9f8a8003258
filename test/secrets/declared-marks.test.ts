/** From a configuration's text to masked calls, with no core. */
import { expect, test } from "vitest";
import { secretsInCall } from "../../src/secrets/collect.js";
import { DeclaredMarks } from "../../src/secrets/declared-marks.js";
import { maskDecodedCall } from "../../src/secrets/mask-records.js";
import { Masker } from "../../src/secrets/masker.js";
import { DECLARED_SENSITIVE } from "../../src/secrets/reasons.js";
import { SecretSet } from "../../src/secrets/secret-set.js";
import { formatNotation } from "../../src/values/notation.js";
import { decodedCall } from "../support/calls.js";
import { raw, thing } from "../support/scripted.js";
import { readAll } from "../terraform/blocks/parsed.js";

const secretVariable = (value: string) =>
  `variable "s" {\n sensitive = true\n default = ${JSON.stringify(value)}\n}\nvariable "open" {}\n`;
const resource = (name: string, body: string) => `resource "scripted_thing" "${name}" {\n${body}\n}\n`;
const plan = (config: object, address?: string) => ({
  ...decodedCall("PlanResourceChange", { type_name: "scripted_thing", config: thing(config) }),
  address,
});

/** Masks calls as a recording's index would. Secrets are numbered from 1, and shown as `<1>`. */
function masked(source: string, calls, named = {}) {
  const { configuration, values } = readAll({ "main.tf": source });
  const marks = new DeclaredMarks(configuration, values, [calls[0].context.schemas]);
  const found = calls.map((decoded, index) => {
    const { secrets, openTexts } = marks.inspect({ ...decoded, call: { ...decoded.call, id: index + 1 } });
    const records = [...secretsInCall(decoded), ...secrets];
    return { openTexts, records: records.map((record) => ({ ...record, call: index + 1, address: decoded.address })) };
  });
  const records = [
    ...found.flatMap((each) => each.records),
    ...values.map((each) => ({ ...each, reason: DECLARED_SENSITIVE })),
  ];
  const masker = new Masker(new SecretSet(records, named, 1, () => found.flatMap((each) => each.openTexts)));
  const plain = (message) => message && JSON.parse(formatNotation(message).replace(/‹secret:(\d+)›/g, "<$1>"));
  const shown = calls.map((decoded) => maskDecodedCall(masker, decoded));
  return {
    masker,
    shown,
    configs: shown.map(({ request }) => plain(request[0]).config),
    responses: shown.map(({ response }) => plain(response[0])),
  };
}

test("an argument is masked by its place, whatever was done to the value", () => {
  const source =
    secretVariable("hunter22") + resource("a", 'name = upper(var.s)\nsize = length(var.s)\ntags = { a = "b" }');
  const { configs, masker } = masked(source, [plan({ name: "HUNTER22", size: 8, tags: { a: "b" } })]);
  expect(configs).toMatchObject([{ name: "<1>", size: { $secret: 2 }, tags: { a: "b" } }]);
  expect(masker.text("sent HUNTER22, 8 and hunter22")).toBe("sent ‹secret:1›, 8 and ‹secret:3›");
  expect(masker.secrets.factsOf(1)).toEqual({
    reason: "made from a sensitive value",
    origin: "var.s",
    reach: "everywhere",
  });
});

test.each([
  ["its literal text and open values stay", "me:abc@host", "me:<1>@host"],
  ["all of it is secret if it can be cut in two ways", "me:a:c@host", "<1>"],
  ["all of it is secret if it is not of the template", "abc", "<1>"],
])("of a string from a template, %s", (_name, name, shown) => {
  const source = secretVariable("other") + resource("a", 'name = "${var.open}:${lower(var.s)}@host"');
  expect(masked(source, [plan({ name })]).configs).toMatchObject([{ name: shown }]);
});

test("a string with a short secret in it is found elsewhere, but a flagged attribute stays masked whole", () => {
  const source = secretVariable("abc") + resource("a", 'name = "pin=${var.s}"\nsecrets = { k = "key=${var.s}" }');
  const { configs, masker } = masked(source, [plan({ name: "pin=abc", secrets: { k: "key=abc" } })]);
  expect(configs).toMatchObject([{ name: "pin=<2>", secrets: { k: "<1>" } }]);
  expect(masker.text("abc, pin=abc")).toBe("abc, pin=‹secret:2›");
});

test("another block's value at the same place is told apart by its arguments, or else by its address", () => {
  const source =
    secretVariable("x") +
    resource("a", "name = upper(var.s)\nsize = 1") +
    resource("b", "name = var.open\nsize = var.open");
  const names = (...calls) => masked(source, calls).configs.map(({ name }) => name);
  expect(names(plan({ name: "X", size: 1 }), plan({ name: "open", size: 2 }))).toEqual(["<1>", "open"]);
  expect(names(plan({ name: "X", size: 1 }), plan({ name: "open", size: 1 }))).toEqual(["<1>", "<2>"]);
  const [own, other] = [
    plan({ name: "X", size: 1 }, "scripted_thing.a"),
    plan({ name: "open", size: 1 }, "scripted_thing.b"),
  ];
  expect(names(own, other, { ...own, address: undefined }, { ...other, address: undefined })).toEqual([
    "<1>",
    "open",
    "<1>",
    "open",
  ]);
});

test("of the instances of one block, only those that have the secret are masked", () => {
  const source =
    secretVariable("pin") + resource("a", 'for_each = { a = "open", b = var.s, c = "my ${var.s}" }\nname = each.value');
  const calls = ["open", "pin", "my pin"].map((name) => plan({ name }));
  expect(masked(source, calls).configs.map(({ name }) => name)).toEqual(["open", "<1>", "<2>"]);
});

test("a common word is found inside the string of one instance", () => {
  const source =
    secretVariable("disabled") + resource("a", 'for_each = { a = "open", b = var.s }\nname = "x=${each.value}"');
  const calls = ["x=open", "x=disabled"].map((name) => plan({ name }));
  expect(masked(source, calls).configs.map(({ name }) => name)).toEqual(["x=open", "<1>"]);
});

test("what is made from another resource's attribute is masked if the schema flags that", () => {
  const uses = 'tags = { a = upper(scripted_thing.a.secrets["k"]), b = upper(scripted_thing.a.name) }';
  const { configs } = masked(resource("a", "") + resource("b", uses), [plan({ tags: { a: "ONE", b: "TWO" } })]);
  expect(configs).toMatchObject([{ tags: { a: "<1>", b: "TWO" } }]);
});

test("a block that uses a provider whose schema was not recorded is named as uncertain", () => {
  const { configuration } = readAll({
    "main.tf": `resource "other_thing" "a" {}\n${resource("b", "name = other_thing.a.x")}`,
  });
  const marks = new DeclaredMarks(configuration, [], [plan({}).context.schemas]);
  expect(marks.places.uncertainBlocks()).toEqual(["scripted_thing.b"]);
});

test("a whole set is masked for one sensitive element, as core does", () => {
  const { configs } = masked(secretVariable("1") + resource("a", "ports = [80, var.s + 1]"), [
    plan({ ports: [80, 2] }),
  ]);
  expect(configs[0].ports).toEqual([{ $secret: 1 }, { $secret: 2 }]);
});

test("a sensitive key is masked in a dynamic value and in its type", () => {
  const anything = { $type: ["object", { PIN: "string" }], $value: { PIN: "admin" } };
  const { shown } = masked(secretVariable("pin") + resource("a", 'anything = { (upper(var.s)) = "admin" }'), [
    plan({ anything }),
  ]);
  const written = formatNotation(shown[0].request[0], { lossless: true });
  expect(written).toContain('{"$type":["object",{"‹secret:1›":"string"}],"$value":{"‹secret:1›":');
  expect(written).not.toMatch(/PIN|admin/);
});

test("a sensitive unknown loses its bounds and its prefix, but for the start of its template", () => {
  const source =
    secretVariable("x") +
    resource("a", 'size = var.s + var.open\nname = "a=${var.s}${var.open}"\ntags = { b = "b=${var.open}${var.s}" }');
  const size = { $unknown: { nullable: false, min: { value: 4711, inclusive: true } } };
  const config = { size, name: { $unknown: { prefix: "a=x" } }, tags: { b: { $unknown: { prefix: "b=" } } } };
  const [shown] = masked(source, [plan(config)]).configs;
  expect([shown.size, shown.name, shown.tags.b]).toEqual([
    { $unknown: { nullable: false } },
    { $unknown: { prefix: "<2>" } },
    { $unknown: { prefix: "b=" } },
  ]);
});

test("bytes that do not decode are withheld if their type has marks, though its schema flags nothing", () => {
  const source = `${secretVariable("x")}data "scripted_info" "a" { name = upper(var.s) }`;
  const read = decodedCall(
    "ReadDataSource",
    { type_name: "scripted_info", config: { name: "X", value: null } },
    { state: raw(Buffer.from("X")) },
  );
  expect(masked(source, [read]).responses[0].state.$undecodable.data).toEqual({ $secret: expect.any(Number) });
});

test("a provider's settings, and a function's arguments and result, are masked by their places", () => {
  const source = `${secretVariable("x")}provider "scripted" { region = upper(var.s) }\nlocals { a = provider::scripted::echo(var.s) }`;
  const configure = decodedCall("ConfigureProvider", { config: { region: "X", api_key: null } });
  const echo = decodedCall("CallFunction", { name: "echo", arguments: ["x"] }, { result: "y" });
  const { configs, responses } = masked(source, [configure, echo]);
  expect([configs[0].region, responses[1].result]).toEqual(["<1>", "<3>"]);
});

test.each([
  ["a common word", "disabled", "disabled"],
  ["a region", "eu-central-1", "eu-central-1"],
  ["a name that is used openly", "orders-db", "orders-db"],
  ["a name that is part of an open one", "orders-db", "orders-db-logs"],
])("%s is masked where it is marked, and not everywhere", (_name, secret, open) => {
  const source = secretVariable(secret) + resource("a", "name = var.s\ntags = { a = var.open }");
  expect(masked(source, [plan({ name: secret, tags: { a: open } })]).configs).toMatchObject([
    { name: "<1>", tags: { a: open } },
  ]);
});

test("a value that looks like a password is masked even where it is used openly, unless it is declared public", () => {
  const source = secretVariable("Xk9pQ2vT") + resource("a", "name = var.s\ntags = { a = nonsensitive(var.s) }");
  const calls = [plan({ name: "Xk9pQ2vT", tags: { a: "Xk9pQ2vT" } })];
  const texts = (named) => masked(source, calls, named).configs.flatMap(({ name, tags }) => [name, tags.a]);
  expect(texts({})).toEqual(["<1>", "<1>"]);
  expect(texts({ publicValues: ["Xk9pQ2vT"] })).toEqual(["Xk9pQ2vT", "Xk9pQ2vT"]);
  expect(texts({ publicValues: ["Xk9pQ2vT"], values: ["Xk9pQ2vT"] })).toEqual(["<1>", "<1>"]);
});

test("an id is public if a provider returned it before it was a secret, and not if it repeats one", () => {
  const created = decodedCall(
    "ApplyResourceChange",
    { type_name: "scripted_thing" },
    { new_state: thing({ id: "role-one" }) },
  );
  const stored = plan({ secrets: { a: "role-one" } });
  expect(masked("", [created, stored]).responses[0].new_state.id).toBe("role-one");
  expect(masked("", [stored, created]).responses[1].new_state.id).toBe("<1>");
  expect(masked(secretVariable("role-one"), [created, stored]).responses[0].new_state.id).toBe("<1>");
});

test("a key named like a credential masks its own value and that value in logs, but no other attribute", () => {
  const { configs, masker } = masked("", [plan({ tags: { secret_id: "Weekly 2024", note: "Weekly 2024" } })]);
  expect(configs).toMatchObject([{ tags: { secret_id: "<1>", note: "Weekly 2024" } }]);
  expect(masker.text("sent Weekly 2024")).toBe("sent ‹secret:1›");
});

test("the lines of a sensitive variable are found after a provider has indented them", () => {
  const { masker } = masked(secretVariable("-----BEGIN X-----\nfirst line\nsecond line\n"), [plan({})]);
  expect(masker.text("  -----BEGIN X-----\n  first line\n  second line")).toBe(
    "  -----BEGIN X-----\n  ‹secret:2›\n  ‹secret:3›",
  );
});

test.each([
  ["ZKZaxXcbHl7", true],
  ["OrdersReplica2", false],
  ["orders-DB-2", false],
])("the line %s of a computed secret counts as a password: %s", (line, isMasked) => {
  const source = resource("a", 'name = sensitive(file("lines.txt"))');
  const { masker } = masked(source, [plan({ name: `first\n${line}\n` })]);
  expect(masker.text(`  ${line}`).includes(line)).toBe(!isMasked);
});

test("a sensitive variable is found in another case, and the password in a secret JSON document in another layout", () => {
  const source =
    secretVariable("Xk9pQ2vT") + resource("a", 'name = jsonencode({ pw = strrev(var.s), mode = "standalone" })');
  const { masker } = masked(source, [plan({ name: '{"mode":"standalone","pw":"Tv2Qp9kX"}' })]);
  expect(masker.text('xk9pq2vt {"pw": "Tv2Qp9kX", "mode": "standalone"}')).toMatch(
    /^‹secret:\d› \{"pw": "‹secret:\d›", "mode": "standalone"\}$/,
  );
});

test.each([
  ["a short sensitive attribute", 'scripted_thing.b.secrets["k"]', "k9z!"],
  ["a number in the form that core gives it", "tonumber(var.s)", "482913"],
  ["a value that is computed from a secret", "strrev(var.s)", "31928400"],
])("among the values of for_each, %s is masked, and a literal is not", (_name, expression, text) => {
  const blocks =
    resource("a", `for_each = { a = "open", b = ${expression} }\nname = each.value`) + resource("b", "size = 1");
  const calls = [plan({ name: "open" }), plan({ name: text }), plan({ size: 1, secrets: { k: "k9z!" } })];
  const [open, hidden] = masked(secretVariable("00482913") + blocks, calls).configs;
  expect([open.name, hidden.name]).toEqual(["open", expect.stringMatching(/^<\d>$/)]);
});

test("among the values of for_each, a sensitive map has its keys masked, and another does not", () => {
  const source = `variable "s" {\n sensitive = true\n default = { Key9 = "hunter22" }\n}\n${resource("a", 'for_each = { a = { team = "x" }, b = var.s }\ntags = each.value')}`;
  const { configs } = masked(source, [plan({ tags: { team: "x" } }), plan({ tags: { Key9: "hunter22" } })]);
  expect(configs.map(({ tags }) => tags)).toEqual([{ team: "x" }, { "<1>": "<2>" }]);
});
