import { expect, test } from "vitest";
import { directoryHider } from "../../src/fixture/directories.js";
import { unescapeHcl } from "../../src/model/address.js";
import { atApply, inPlan, late, withLateValues } from "../../src/repro/arguments.js";
import { Expressions } from "../../src/repro/expressions.js";
import { checkGoTestOptions } from "../../src/repro/go-test.js";
import { keyedEpisodes } from "../../src/repro/keyed-episodes.js";
import { addressOf } from "../../src/repro/reproduction.js";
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
      // A fixture can split a text anywhere.
      const { expression } = written(masked(parts));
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
  [masked(["%", "{ if true }"]), '"\\u0025{ if true }"'],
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

test("the calls of an import command join the episode of the next plan", () => {
  const calls = ["1 import", "1 read", "2 read", "2 plan", "3 read", "3 plan"].map((each) => {
    const session = Number(each[0]);
    return { session, launch: session, step: each.slice(2), test: null };
  });
  expect(keyedEpisodes(calls as never).map((episode) => episode.calls.length)).toEqual([4, 2]);
});
