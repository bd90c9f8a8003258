import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { mockFile } from "../../src/export/mock.js";
import { extract } from "../../src/fixture/extract.js";
import { create, ERROR, fixtureOf, plan, read, readData, recordingOf, secret } from "../fixture/scripted-fixture.js";
import { scratch } from "../support/scratch.js";
import { SCRIPTED } from "../support/scripted.js";

const exportOf = (calls: object[], options, directory = "/nonexistent") => {
  const exported = extract(recordingOf(fixtureOf([calls])), [1]);
  return mockFile({ ...exported, sessions: exported.sessions.map((session) => ({ ...session, directory })) }, options);
};
const mockOf = (...calls: object[]) => exportOf(calls, { output: "-" }).text;

test("a mock file has what the provider chose, from the first apply that succeeded rather than from a read", () => {
  const text = mockOf(
    read({ id: "read", size: 9 }),
    create({ name: "failed" }, { id: "failed" }, ERROR),
    { ...create({ name: "a", size: 2 }, { id: "${chosen}" }), address: 'scripted_thing.a["k"]' },
    readData("n", "v"),
  );
  expect(text.split("\n\n").slice(1)).toEqual([
    'mock_data "scripted_info" {\n  defaults = {\n    value = "v"\n  }\n}',
    'mock_resource "scripted_thing" {\n  defaults = {\n    id = "\\u0024{chosen}"\n  }\n}',
    'override_resource {\n  target = scripted_thing.a["k"]\n  values = {\n    id = "\\u0024{chosen}"\n  }\n}\n',
  ]);
});

test.each(['scripted_thing.a["${file("x")}"]', "scripted_thing.a\n}\nrun {"])(
  "the address %j, which HCL would run as code, gets no override",
  (address) => {
    const text = mockOf({ ...create({}, { id: "x" }), address });
    expect(text.match(/^\w+/gm)).toEqual(["mock_resource"]);
  },
);

const TOFU = { output: "-", core: "opentofu" };
const at = (address: string, call: object) => ({ ...call, address });
const overrideIn = (text: string) => text.slice(text.indexOf("target = ")).replace(/\s+/g, " ");

test("OpenTofu gets one override for a block, without what any of its instances configures", () => {
  const { text } = exportOf(
    [
      at('module.m["x"].scripted_thing.a[0]', create({ name: "a" }, { id: "first", size: 1 })),
      at('module.m["x"].scripted_thing.a[1]', create({ name: "b", size: 2 }, { id: "second" })),
    ],
    TOFU,
  );
  expect(text).toContain("# Cannot be mocked as recorded: id, size\n  override_resource");
  expect(overrideIn(text)).toContain('target = module.m.scripted_thing.a values = { id = "first" } }');
});

test("a refreshed value that may be configured goes to OpenTofu only if a plan shows that it is not", () => {
  const state = { id: "x", size: 9 };
  const refresh = at("scripted_thing.a", read(state));
  expect(overrideIn(exportOf([refresh], TOFU).text)).toContain('{ id = "x" }');
  const planned = [refresh, at("scripted_thing.a", plan(state, {}, state))];
  expect(overrideIn(exportOf(planned, TOFU).text)).toContain('{ id = "x" size = 9 }');
});

test("a masked value becomes a stand-in of its type, and the user is told", () => {
  const { text, notes } = exportOf([create({}, { id: secret(1), size: { $secret: 2 } })], { output: "-" });
  expect(text).toMatch(/id = "[^"‹]+"\n {4}size = \d+\n/);
  expect(notes.at(-1)).toContain("stand-in");
});

test.each([
  ["a.tfmock.hcl", "opentofu"],
  ["a.tofutest.hcl", "terraform"],
])("%s is refused for %s, which would not read it", (output, core) => {
  expect(() => exportOf([], { output, core })).toThrow("does not read");
});

test("an export into a test file keeps what the user wrote, and replaces only an earlier export", () => {
  const output = scratch().write("a.tftest.hcl", 'run "mine" {}\n');
  writeFileSync(output, `# above\n${exportOf([create({}, { id: "old" })], { output }).text}`);
  const { text } = exportOf([create({}, { id: "new" })], { output });
  expect(text).toMatch(/^# above\n# BEGIN.*"new".*# END tfwire mocks\n\nrun "mine" \{\}\n$/s);
  expect(text).not.toContain('"old"');
});

test("every provider and alias of the root module is mocked, and a name that core cannot resolve is reported", () => {
  const entry = `mine = { source = "${SCRIPTED}", configuration_aliases = [mine.b] }`;
  const source = `terraform {\n required_providers {\n ${entry}\n }\n}\nresource "null_resource" "a" {}\nresource "terraform_data" "a" {}\n`;
  const directory = scratch({ "main.tf": source }).root;
  const { text, notes } = exportOf([create({}, { id: "x" })], TOFU, directory);
  const mocks = [...text.matchAll(/^mock_provider "(\w+)" \{\n(?: {2}alias = "(\w+)")?/gm)];
  expect(mocks.map((match) => match.slice(1).join(" ").trim())).toEqual([
    "mine",
    "mine b",
    "null",
    "scripted",
    "scripted b",
  ]);
  expect(notes).toContain(`warning: to mock ${SCRIPTED}, the root module's required_providers must call it scripted`);
  expect(exportOf([], TOFU).notes.join()).toContain("found no configuration");
});
