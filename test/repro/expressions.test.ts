import { expect, test } from "vitest";
import { directoryHider } from "../../src/fixture/directories.js";
import { unescapeHcl } from "../../src/model/address.js";
import { atApply, inPlan, late, withLateValues } from "../../src/repro/arguments.js";
import { Expressions } from "../../src/repro/expressions.js";
import { checkGoTestOptions } from "../../src/repro/go-test.js";
import { addressOf } from "../../src/repro/reproduction.js";
import { roundsOf } from "../../src/repro/rounds.js";
import { Variables } from "../../src/repro/variables.js";
import { StandIns } from "../../src/secrets/stand-in-text.js";
import { same } from "../../src/values/equality.js";
import { masked } from "../../src/values/template.js";
import { NULL, number, object, string, UNKNOWN, type Value } from "../../src/values/value.js";
import { fc } from "../support/arbitraries.js";

function written(value: Value, attribute = "a") {
  const variables = new Variables(new StandIns());
  const expression = new Expressions(variables, directoryHider("/home/ana/work/stack")).of(value, {
    attribute,
    isSetting: false,
  });
  return { expression, variables: variables.all };
}

test("any text is one literal on one line, which reads back as that text", () => {
  const pieces = fc.constantFrom("$", "%", "{", "}", '"', "\\", "\n", "\r", "EOT", "u0024", "\0", "é", "a");
  fc.assert(
    fc.property(fc.array(pieces), (parts) => {
      const { expression } = written(string(parts.join("")));
      expect(expression).toMatch(/^"(?:[^"\\\n]|\\.)*"$/);
      expect(expression).not.toMatch(/[$%]\{/);
      expect(unescapeHcl(expression.slice(1, -1))).toBe(parts.join(""));
    }),
  );
});

test.each([
  [number("12345678901234567890.5"), "12345678901234567890.5"],
  [number("-Infinity"), "-1 / 0"],
  [string("/home/ana/work/stack/a.txt"), '"${path.cwd}/a.txt"'],
  [string("‹directory/..›/b"), '"${path.cwd}/../b"'],
  [masked(["5 $", { secret: 1 }]), '"5 \\u0024${var.a}"'],
  [{ ...NULL, type: { kind: "string" } }, "tostring(null)"],
  [late(number(1)), "terraform_data.later.output.a"],
  [{ kind: "map", entries: new Map([["‹secret:1›", number(1)]]) }, "{\n  (var.a) = 1\n}"],
])("%j is written as %s", (value, expression) => {
  expect(written(value as Value).expression).toBe(expression);
});

test("one secret is one variable, with a name that core allows", () => {
  const secret = (id: number) => masked([{ secret: id }]);
  const { expression, variables } = written({ kind: "list", items: [secret(1), secret(2), secret(1)] }, "source");
  expect(expression).toBe("[var.source_2, var.source_3, var.source_2]");
  expect(variables).toHaveLength(2);
});

test("a name that is not one is refused", () => {
  expect(() => addressOf({ mode: "managed", typeName: 'a" "b" {}\n#', name: "c" })).toThrow(
    "cannot be written as a name",
  );
  expect(() => checkGoTestOptions({ packageName: "a b" })).toThrow("not the name of a Go package");
  expect(() => checkGoTestOptions({ packageName: "a", factories: 'x"; y' })).toThrow(
    "does not name provider factories",
  );
});

test("the unknowns in a set are paired with the elements that they became, in any order", () => {
  const rule = (name: string, port: Value) => object({ name: string(name), port });
  const planned: Value = { kind: "set", items: [UNKNOWN, rule("a", UNKNOWN), rule("b", number(2))] };
  const known: Value = { kind: "set", items: [rule("b", number(2)), rule("c", number(3)), rule("a", number(1))] };
  const paired = withLateValues(planned, known);
  expect([same(inPlan(paired), planned), same(atApply(paired), known)]).toEqual([true, true]);
});

test.each([
  ["a saved plan and its apply", "1 plan, 2 validate, 2 re-plan, 2 create", [4]],
  ["an import command and the next plan", "1 import, 1 read, 2 upgrade, 2 read, 2 plan", [5]],
  ["two applies", "1 plan, 1 re-plan, 1 create, 2 upgrade, 2 plan, 2 upgrade, 2 re-plan", [3, 4]],
  ["a delete with no plan", "1 plan, 1 create, 2 upgrade, 2 read, 2 delete", [2, 3]],
  ["a read that fails", "1 plan, 1 create, 2 upgrade, 2 read", [2, 2]],
])("the rounds of %s", (_, text, lengths) => {
  const calls = text
    .split(", ")
    .map((each) => ({ session: Number(each[0]), step: each.slice(2), method: {}, test: null }));
  expect(roundsOf(calls as never).map((round) => round.calls.length)).toEqual(lengths);
});
