import fc from "fast-check";
import { TfwireError } from "../../src/errors.js";
import { parseNumber } from "../../src/values/number.js";
import { textOfBytes } from "../../src/values/text.js";
import { objectType, type Type } from "../../src/values/type.js";
import { bool, NULL, number, string, type Value } from "../../src/values/value.js";

// A fixed seed makes every failure reproducible.
fc.configureGlobal({ seed: 20261225, numRuns: 300 });

export { fc };

/** Any string, with extra weight on those that are awkward as keys. */
export const text = fc.oneof(
  fc.string({ unit: "grapheme" }),
  fc.string({ unit: "binary" }),
  fc.uint8Array({ maxLength: 6 }).map((data) => textOfBytes(Buffer.from(data))),
  fc.constantFrom("__proto__", "constructor", "$unknown", "$$", "", "10", "2", "\uFEFFa"),
);

/** A Terraform number as canonical text, often at the edge of what an integer or a float can hold. */
export const decimal = fc
  .oneof(
    fc.integer().map(String),
    fc.bigInt({ min: -(2n ** 70n), max: 2n ** 70n }).map(String),
    fc.double({ noNaN: true }).map(String),
    fc.tuple(fc.bigInt(), fc.integer({ min: -80, max: 20 })).map(([digits, exponent]) => `${digits}e${exponent}`),
    fc.constantFrom(
      "9007199254740993",
      "9223372036854775807",
      "9223372036854775808",
      "-9223372036854775808",
      "4294967296",
      "0.5",
    ),
  )
  .map(parseNumber);

function typesOf(depth: number, withDynamic: boolean): fc.Arbitrary<Type> {
  const leaf = fc
    .constantFrom("string", "number", "bool", ...(withDynamic ? ["dynamic"] : []))
    .map((kind) => ({ kind }));
  if (depth === 0) return leaf;
  const inner = typesOf(depth - 1, withDynamic);
  return fc.oneof(
    leaf,
    fc.record({ kind: fc.constantFrom("list", "set", "map"), element: inner }, { noNullPrototype: true }),
    fc.array(inner, { maxLength: 3 }).map((elements) => ({ kind: "tuple", elements })),
    fc.array(fc.tuple(text, inner), { maxLength: 4 }).map(objectType),
  );
}

const refinements = fc.record(
  {
    nullable: fc.boolean(),
    prefix: text,
    min: fc.record({ value: decimal, inclusive: fc.boolean() }),
    maxLength: fc.nat(),
  },
  { requiredKeys: [] },
);

function knownValueOf(type: Type): fc.Arbitrary<Value> {
  const sorted = (entries: [string, Value][]) => new Map([...new Map(entries)].sort(([a], [b]) => (a < b ? -1 : 1)));
  switch (type.kind) {
    case "string":
      return text.map(string);
    case "number":
      return decimal.map(number);
    case "bool":
      return fc.boolean().map(bool);
    case "dynamic":
      return typesOf(1, false).chain((concrete) => anyValueOf(concrete).map((value) => ({ ...value, type: concrete })));
    case "tuple":
      return fc.tuple(...type.elements.map(anyValueOf)).map((items) => ({ kind: "tuple", items }));
    case "map":
      return fc
        .array(fc.tuple(text, anyValueOf(type.element)), { maxLength: 3 })
        .map((entries) => ({ kind: "map", entries: sorted(entries) }));
    case "object":
      return fc
        .tuple(...[...type.attributes].map(([name, member]) => fc.tuple(fc.constant(name), anyValueOf(member))))
        .map((entries) => ({ kind: "object", entries: sorted(entries) }));
    default:
      return fc.array(anyValueOf(type.element), { maxLength: 3 }).map((items) => ({ kind: type.kind, items }));
  }
}

function anyValueOf(type: Type): fc.Arbitrary<Value> {
  const unknown = refinements.map((each) => ({ kind: "unknown", refinements: each }));
  return fc.oneof({ weight: 8, arbitrary: knownValueOf(type) }, fc.constant(NULL), unknown);
}

/** A type and a value of that type, which may have nulls and unknowns anywhere. */
export const typedValue = typesOf(3, true).chain((type) => anyValueOf(type).map((value) => ({ type, value })));

/** Replaces `length` bytes at an offset with `insert`. An offset past the end wraps round. */
function applyEdit(data: Buffer, { at, length, insert }): Buffer {
  const start = at % (data.length + 1);
  return Buffer.concat([data.subarray(0, start), insert, data.subarray(start + length)]);
}

/** A sample with a few pieces removed, inserted or replaced. Such input finds more faults than random bytes do. */
export function mutationsOf(...samples: Uint8Array[]) {
  const edit = fc.record({
    at: fc.nat(),
    length: fc.nat(6),
    insert: fc.oneof(
      fc.uint8Array({ maxLength: 3 }),
      fc.constantFrom(...'{}[]"\\,:=$0-e.|\n'.split("").map((each) => Buffer.from(each))),
    ),
  });
  const edits = fc.array(edit, { minLength: 1, maxLength: 3 });
  return fc
    .tuple(fc.constantFrom(...samples), edits)
    .map(([sample, chosen]) => chosen.reduce(applyEdit, Buffer.from(sample)));
}

/** Checks that `parse` accepts the samples, and that damaged copies of them make it throw nothing but a TfwireError. */
export async function fuzz(parse: (data: Buffer) => unknown, samples: Uint8Array[], numRuns: number) {
  for (const sample of samples) await parse(Buffer.from(sample));
  const neverCrashes = fc.asyncProperty(mutationsOf(...samples), async (data) => {
    try {
      await parse(data);
    } catch (error) {
      if (!(error instanceof TfwireError)) throw error;
    }
  });
  await fc.assert(neverCrashes, { numRuns });
}
