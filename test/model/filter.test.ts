import { expect, test } from "vitest";
import { parseFilter } from "../../src/model/filter.js";
import { fc } from "../support/arbitraries.js";
import { decodedCall } from "../support/calls.js";
import { thing } from "../support/scripted.js";

const decoded = decodedCall(
  "ValidateResourceConfig",
  { type_name: "scripted_thing", config: thing({ name: "Two Words", tags: { team: "x" } }) },
  {},
);
const call = {
  ...decoded.call,
  address: 'module.a["x"].scripted_thing.b',
  endedAt: 1500,
  requestBytes: 3000,
  failed: true,
};

test.each([
  ["", true],
  ["method:validate", true],
  ["method=ValidateResourceTypeConfig", true],
  ["method=validate", false],
  ["method:plan,validate type:scripted_*", true],
  ["type:thing*", false],
  ['address:module.a["x"]', true],
  ["provider:script status:error", true],
  ["status!=OK", false],
  ["duration>1s duration<=1500 size>2kb launch=1", true],
  ["duration:>2s", false],
  ['"two words"', true],
  ["team", true],
  ["!team", false],
  ["-method:plan not text:absent", true],
  ["finding:error", false],
  ["not team", false],
  ["NOT absent", true],
  ["not !team", true],
  ["not status!=OK", true],
  ["type:s*ed*ing", true],
  ["type:scripted_t*thing", false],
  ['type:"other","scripted_thing"', true],
  ['type:"other,scripted_thing"', false],
  ['type:"scripted_*"', false],
  ['type:"scripted_"*', true],
  ['address="module.a["x"].scripted_thing.b"', true],
  ['address:*["x"]*', true],
  ['address:*["*"]*', false],
  ['duration>"1s"', true],
  ['text:"two wo', true],
  ["method:plan or status:error", true],
  ["method:plan status:error OR type:other", false],
  ["method:plan or not status:error", false],
  ["or", true],
  ["step:create", false],
  ["injected:*", false],
  ["method:SomethingNew", false],
])("the filter %j gives %s", (text, expected) => {
  expect(parseFilter(text)(call, { decode: () => decoded })).toBe(expected);
});

test.each([
  ["colour:red", 'no filter field "colour"'],
  ["duration>soon", "not an amount"],
  ["type>3", "compares numbers"],
  ["status:ok,eror", 'no call can have the status "eror"'],
  ["step=creat", 'no call can have the step "creat"'],
  ["finding:fatal", 'no call can have the finding "fatal"'],
  ["method:aply", "no method is named like aply"],
  ["nth=2", "counts calls as they arrive"],
  ["method:", "lacks a value"],
  ['text:""', "lacks a value"],
])("the filter %j is refused", (text, reason) => {
  expect(() => parseFilter(text)).toThrow(reason);
});

const matches = (filter: string, members: object) =>
  parseFilter(filter)({ ...call, ...members }, { decode: () => ({ request: [], response: [] }) });

test("the word not is ordinary text inside quotes, and at the end", () => {
  expect(matches('text:"does not exist"', { statusMessage: "the bucket does not exist" })).toBe(true);
  expect(matches('text:"does not exist"', { statusMessage: "the bucket does !exist" })).toBe(false);
  expect(matches("does not", { statusMessage: "the bucket does not exist" })).toBe(true);
});

test("quoted text is taken literally, whatever syntax it holds", () => {
  const syntax = [
    " not ",
    "not ",
    " ",
    "\n",
    ",",
    "*",
    "!",
    "-",
    ":",
    "=",
    ">",
    "type:",
    "\\",
    ".",
    "(",
    "$&",
    "q",
    "Σ",
  ];
  const phrase = fc.string({ unit: fc.constantFrom(...syntax), minLength: 1, maxLength: 5 });
  const stranger = fc.string({ unit: fc.constantFrom(...syntax), maxLength: 5 });
  const withoutOtherText = { method: { name: "", kind: "unknown" }, typeName: "" };
  fc.assert(
    fc.property(phrase, stranger, (quoted, other) => {
      for (const address of [quoted, other, `${other}${quoted}q`]) {
        const members = { ...withoutOtherText, address };
        expect(matches(`"${quoted}"`, members)).toBe(address.includes(quoted));
        expect(matches(`not text:"${quoted}"`, members)).toBe(!address.includes(quoted));
        expect(matches(`address:"${quoted}"`, members)).toBe(address.includes(quoted));
        expect(matches(`address=absent,"${quoted}"`, members)).toBe(address === quoted);
        expect(matches(`address:"${quoted}"*`, members)).toBe(address.startsWith(quoted));
      }
      expect(matches(`address=a.b["${quoted}"]`, { address: `a.b["${other}"]` })).toBe(other === quoted);
    }),
  );
});

test("wildcards match as the regular expression with .* in their place does", () => {
  const letters = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units), minLength: 1, maxLength: 6 });
  fc.assert(
    fc.property(letters("a", "b", "*"), letters("a", "b"), (pattern, address) => {
      const expected = new RegExp(`^${pattern.replaceAll("*", ".*")}$`).test(address);
      expect(matches(`address=${pattern}`, { address })).toBe(expected);
    }),
  );
});

test("many wildcards do not make a long address slow to rule out", () => {
  expect(matches(`address:${"*a".repeat(30)}*b*`, { address: "a".repeat(10_000) })).toBe(false);
});
