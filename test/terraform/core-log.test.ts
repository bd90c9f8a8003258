import fc from "fast-check";
import { expect, test } from "vitest";
import { formatInstanceKey } from "../../src/model/address.js";
import { CoreLogParser } from "../../src/terraform/core-log.js";

const TIME = "2030-01-02T03:04:05.678Z";
const lineOf = (message: string, level = "[TRACE]") => `${TIME} ${level} ${message}\n`;
const factsIn = (text: string) => new CoreLogParser().read(text).map(({ at, ...fact }) => fact);

const ODD = 'module.m["a b (c)\\""].a_b.c[0]';
const quoted = (text: string) => JSON.stringify(text);
const step = (name: string, address = ODD) => ({ kind: "step", step: name, address });

const SAMPLES: [message: string, fact: object, level?: string][] = [
  ["Starting graph walk: walkPlanDestroy", { kind: "walk", walk: "plan" }, "[DEBUG]"],
  ["Starting graph walk: walkEval", { kind: "walk", walk: "other" }, "[DEBUG]"],
  [`vertex ${quoted(ODD)}: starting visit (*terraform.Node)`, { kind: "begin", address: ODD }],
  [`vertex ${quoted(`${ODD} (destroy deposed 1f2e)`)}: visit complete, with errors`, { kind: "end", address: ODD }],
  [`vertex "a_b.c" error: Broken: badly`, { kind: "error", address: "a_b.c", summary: "Broken: badly" }, "[ERROR]"],
  [`vertex "a_b.c (expand)" error: X`, { kind: "error", address: "a_b.c", summary: "X", isOfBlock: true }, "[ERROR]"],
  [`vertex "var.pin" error: 1234 is too short`, { kind: "error", address: "var.pin", summary: "" }, "[ERROR]"],
  [`Re-validating config for ${quoted(ODD)}`, step("plan")],
  ["readDataSource: Re-validating config for data.a_b.c", step("read", "data.a_b.c")],
  ["ephemeralResourceOpen: opening ephemeral.a_b.c", step("open", "ephemeral.a_b.c")],
  ["openEphemeralResource: Re-validating config for ephemeral.a_b.c", step("open", "ephemeral.a_b.c")],
  [`upgradeResourceState: schema version of ${ODD} is still 0; calling provider "a"`, step("upgrade")],
  [`transformResourceState: upgrading state for ${ODD} from version 0 to 1`, step("upgrade")],
  [`${ODD}: applying the planned Delete change`, { ...step("apply"), action: "Delete" }, "[DEBUG]"],
  [`writeChange: recorded NoOp change for ${ODD}`, { kind: "change", address: ODD, action: "NoOp" }],
  [
    `refactoring.ApplyMoves: resource instance a_b.c has moved to ${ODD}`,
    { kind: "move", moved: "instance", from: "a_b.c", to: ODD },
  ],
  [
    "refactoring.ApplyMoves: module.a has moved to module.b[0]",
    { kind: "move", moved: "module", from: "module.a", to: "module.b[0]" },
  ],
  [
    `Provider "provider[\\"a/b\\"]" produced an unexpected new value for ${ODD}, but we are tolerating it because`,
    { kind: "tolerated", address: ODD, summary: "Provider produced inconsistent result after apply" },
    "[WARN] ",
  ],
  [
    'ReferenceTransformer: "a_b.c (expand)" references: [var.x (expand) d_e.f["g h"] d_e.f (expand)]',
    { kind: "references", address: "a_b.c", references: ["d_e.f", "var.x"] },
    "[DEBUG]",
  ],
  [
    'AttachResourceConfigTransformer: attaching to "a_b.c[0]" (*terraform.Node) config from hcl.Range{Filename:"my dir/a.tf", Start:hcl.Pos{Line:11, Column:1',
    { kind: "source", address: "a_b.c", source: { file: "my dir/a.tf", line: 11 } },
  ],
  [
    'AttachResourceConfigTransformer: attaching to "a_b.c (expand)" (*terraform.Node) config from a.tf:11,1-35',
    { kind: "source", address: "a_b.c", source: { file: "a.tf", line: 11 } },
  ],
  [
    "TestFileRunner: executing run block tests/a.tftest.hcl/one",
    { kind: "test", file: "tests/a.tftest.hcl", run: "one" },
  ],
  ["TestStateManager: cleaning up state for tests/a.tftest.hcl", { kind: "test", file: "tests/a.tftest.hcl" }],
  ['vertex "a.tftest.hcl.run.one": visit complete', { kind: "run end", file: "a.tftest.hcl", run: "one" }],
];

test.each(SAMPLES)("%s", (message, fact, level) => {
  expect(factsIn(lineOf(message, level))).toEqual([fact]);
});

test.each([
  'vertex "a_b.c (expand)": starting visit',
  'vertex "module.m.var.x": starting visit',
  "writeChange: recorded Delete change for a_b.c deposed object 1f2e",
  "Re-validating the config for a_b.c",
  'provider.terraform-provider-a: vertex "a_b.c" error: forged',
  `CLI args: []string{"-var", "pin=1234"}\n  ${TIME} [ERROR] vertex "a_b.c" error: indented`,
])("no fact is taken from: %s", (message) => {
  expect(factsIn(lineOf(message))).toEqual([]);
});

test("the summary of an error is kept whole, up to the next entry", () => {
  const summary = "Bad key:\r\n-----BEGIN\n\nabc";
  const text = lineOf(`vertex "a_b.c" error: ${summary}`, "[ERROR]") + lineOf("CLI args: pin=1234");
  expect(factsIn(text)).toEqual([{ kind: "error", address: "a_b.c", summary }]);
});

test("a time is read in any zone, and the name of the CLI is found", () => {
  const parser = new CoreLogParser();
  const facts = parser.read(
    `${lineOf("OpenTofu version: 1.11.5", "[INFO] ")}2030-01-02T08:34:05.678+0530 [DEBUG] Starting graph walk: walkPlan\n`,
  );
  expect([parser.coreName, facts[0].at]).toEqual(["opentofu", Date.parse(TIME)]);
});

test("what core repeats about a block is a fact only when it changes", () => {
  const source = (line: number) =>
    lineOf(`AttachResourceConfigTransformer: attaching to "a_b.c" (*T) config from a.tf:${line},1-9`);
  expect(factsIn([1, 1, 2, 1].map(source).join("")).map((fact) => fact.source.line)).toEqual([1, 2, 1]);
});

test("facts keep the order of their lines, among any others and however the log is cut into pieces", () => {
  const repeatable = SAMPLES.filter(([, { kind }]) => kind !== "source" && kind !== "references");
  const item = fc.oneof(
    fc.constantFrom(...repeatable),
    fc.tuple(fc.string({ unit: "binary" }).map((text) => `Other ${text}`)),
  );
  fc.assert(
    fc.property(fc.array(fc.array(item)), (pieces) => {
      const parser = new CoreLogParser();
      const facts = pieces.flatMap((piece) =>
        parser.read(piece.map(([text, , level]) => lineOf(text, level)).join("")),
      );
      expect(facts).toMatchObject(pieces.flat().flatMap(([, fact]) => fact ?? []));
    }),
    { seed: 12 },
  );
});

test("an instance with any key is found", () => {
  fc.assert(
    fc.property(fc.string({ unit: "binary" }), (key) => {
      const address = `a_b.c${formatInstanceKey(key)}`;
      const text =
        lineOf(`Re-validating config for ${quoted(address)}`) +
        lineOf(`${address}: applying the planned Create change`, "[DEBUG]");
      expect(factsIn(text)).toMatchObject([{ address }, { address }]);
    }),
    { seed: 12 },
  );
});
