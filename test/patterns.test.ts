/** Every regular expression in the product takes linear time, so that no text from a provider or a file can hang it. */
import { readdirSync, readFileSync } from "node:fs";
import { extname, join } from "node:path";
import { expect, test } from "vitest";
import { parseAst } from "vitest/node";
import { SAFE_ADDRESS } from "../src/export/mock/blocks.js";
import { WELL_KNOWN_SHAPES } from "../src/secrets/shapes.js";
import { CountingMatcher, findSlowInput, pumpedInputs } from "./support/backtracking.js";

const ROOT = join(import.meta.dirname, "..");

/** The files that build a pattern from text that this test cannot see, each with the reason why that is safe. */
const BUILT_AT_RUN_TIME: Record<string, string> = {
  "ui/rows/highlight.ts": "literal text, with every special character escaped",
  "src/cli/reading.ts": "the user's own --secret-pattern",
  "src/export/mock/blocks.ts": "the result is SAFE_ADDRESS, which is checked",
  "src/fixture/directories.ts": "a few paths as literal text",
  "src/secrets/secret-set.ts": "the user's own --secret-pattern, and literal text",
  "src/secrets/shapes.ts": "the result is in WELL_KNOWN_SHAPES, which is checked",
  "src/terraform/whole-directories.ts": "a glob in the user's own configuration, matched against one short path",
};

function* nodesIn(tree) {
  if (tree === null || typeof tree !== "object") return;
  yield tree;
  for (const child of Object.values(tree)) yield* nodesIn(child);
}

/** The text of a literal, or of a template with a number in each of its gaps. Otherwise undefined. */
function constantText(node) {
  if (node.type === "Literal") return node.regex?.pattern ?? node.value;
  if (node.type !== "TemplateLiteral") return undefined;
  const gapsAreCounts = node.quasis.slice(1).every(({ value }) => value.cooked.startsWith("}"));
  return gapsAreCounts ? node.quasis.map(({ value }) => value.cooked).join("16") : undefined;
}

/** The patterns in source code. One that is built from variables is undefined. */
function patternsIn(code: string, lang = "ts"): (RegExp | undefined)[] {
  const patterns = [];
  for (const node of nodesIn(parseAst(code, { lang }))) {
    if (node.regex) patterns.push(new RegExp(node.regex.pattern, node.regex.flags));
    if (node.callee?.name === "RegExp") {
      const texts = node.arguments.map(constantText);
      patterns.push(texts.includes(undefined) ? undefined : new RegExp(...texts));
    }
  }
  return patterns;
}

const SOURCE_FILES = ["src", "ui"]
  .flatMap((folder) => readdirSync(join(ROOT, folder), { recursive: true }).map((name) => join(folder, name)))
  .filter((file) => /\.tsx?$/.test(file) && !file.includes(".generated."));
const FOUND = SOURCE_FILES.flatMap((file) => {
  const patterns = patternsIn(readFileSync(join(ROOT, file), "utf8"), extname(file).slice(1));
  return patterns.map((pattern) => ({ file, pattern }));
});
const PATTERNS = [
  ...FOUND.filter(({ pattern }) => pattern),
  { file: "src/export/mock/blocks.ts", pattern: SAFE_ADDRESS },
  ...WELL_KNOWN_SHAPES.map(({ pattern }) => ({ file: "src/secrets/shapes.ts", pattern })),
];

test("every pattern takes linear time", () => {
  expect(PATTERNS.length).toBeGreaterThan(100);
  const slow = PATTERNS.flatMap(({ file, pattern }) => {
    const input = findSlowInput(pattern);
    return input ? [`${file}: ${pattern} is slow on ${JSON.stringify(input)}`] : [];
  });
  expect(slow).toEqual([]);
});

test("every pattern that is built at run time is accounted for", () => {
  const files = FOUND.filter(({ pattern }) => !pattern).map(({ file }) => file);
  expect(files.filter((file) => !(file in BUILT_AT_RUN_TIME))).toEqual([]);
});

test("patterns are found in literals and in calls of RegExp", () => {
  const code = 'a / b / c; /x+/g.test("/y/"); new RegExp(`.{${n}}`, "s"); RegExp(`^${text}`);';
  expect(patternsIn(code)).toEqual([/x+/g, /.{16}/s, undefined]);
});

test.each([
  ["nested loops, as in a tokenizer of JSON strings", /"(?:[^"\\]+|\\.)*"|[^"]+/g],
  ["alternatives that overlap", /^(?:a|\w)*$/],
  ["a loop before an anchor", /=+$/],
  ["a loop at the start of a search", /\s*,/],
  ["adjacent loops", /^\d+\.?\d*$/],
  ["two wildcards", /^thread '.*' .*panicked at/m],
  ["a lazy loop with no end in sight", /\/\*.*?\*\//s],
  ["a string that is never closed", /"(?:[^"\\]|\\.)*"/g],
  ["a loop with a large maximum", /\beyJ[\w-]{8,4096}\./],
  ["a loop in a lookbehind", /(?<=a.*)b/],
])("a slow pattern is caught: %s", (_name, pattern) => {
  expect(findSlowInput(pattern)).toBeDefined();
});

test("the counting matcher finds the same matches as JavaScript's", () => {
  const disagreements = PATTERNS.flatMap(({ pattern }) => {
    const matcher = new CountingMatcher(pattern);
    const everyMatch = new RegExp(pattern, `${pattern.flags.replace("g", "")}g`);
    const inputs = pumpedInputs(pattern).slice(0, 40);
    const texts = inputs.map(({ prefix, pump, suffix }) => prefix + pump.repeat(3) + suffix);
    return texts
      .filter((text) => JSON.stringify(matcher.run(text).matches) !== JSON.stringify(text.match(everyMatch) ?? []))
      .map((text) => `${pattern} on ${JSON.stringify(text)}`);
  });
  expect(disagreements).toEqual([]);
});
