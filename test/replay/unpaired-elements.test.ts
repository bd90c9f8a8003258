import { expect, test, vi } from "vitest";
import { minBy } from "../../src/collections.js";
import { Comparison } from "../../src/replay/comparison.js";
import { keyOfSecret, LiveSecrets } from "../../src/replay/live-secrets.js";
import { UnpairedElements } from "../../src/replay/unpaired-elements.js";
import { parsePath } from "../../src/values/path.js";
import { object } from "../../src/values/value.js";
import { fc } from "../support/arbitraries.js";
import { valueFrom } from "../support/calls.js";

const setOf = (items: unknown[]) => ({ ...valueFrom(items), kind: "set" });
const mapOf = (entries: [string, unknown][]) => ({ ...valueFrom(Object.fromEntries(entries)), kind: "map" });

// There are few texts and few secrets, so that elements often tie, conflict or share a secret.
const IDS = [1, 2, 3, 4, 5, 6];
const word = fc.constantFrom("a", "b", "c", "1", "2");
const part = fc.constantFrom(...IDS).map((id) => ({ secret: id }));
const maskedText = fc.oneof(
  fc.tuple(part),
  fc.tuple(fc.constantFrom("x:", "y:"), part),
  fc.tuple(part, fc.constant(":"), part),
  fc.tuple(part.map((inner) => ({ encoding: "hex", of: [inner] }))),
);
const recordedLeaf = fc.oneof(word, fc.constant(null), {
  weight: 4,
  arbitrary: maskedText.map(($template) => ({ $template })),
});
const liveLeaf = fc.oneof(
  { weight: 3, arbitrary: word },
  { weight: 2, arbitrary: fc.tuple(fc.constantFrom("x", "y", "a"), word).map((words) => words.join(":")) },
  fc.constantFrom(null, { $unknown: {} }, "61", "62"),
);
const objectOf = (leaf, pin) =>
  fc.option(
    fc.record({ p: leaf, q: leaf, pin, inner: fc.option(fc.record({ r: leaf, s: fc.array(leaf, { maxLength: 2 }) })) }),
  );
const recordedPin = fc.oneof(
  fc.constant(1),
  part.map(({ secret }) => ({ $secret: secret })),
);
const elementKinds = [
  [recordedLeaf, liveLeaf],
  [fc.record({ p: recordedLeaf, q: recordedLeaf }), fc.record({ p: liveLeaf, q: liveLeaf })],
  [objectOf(recordedLeaf, recordedPin), objectOf(liveLeaf, fc.constantFrom(1, 2, 3, null))],
];
const maskedKey = fc.tuple(fc.constantFrom("", "x:"), part).map(([start, { secret }]) => `${start}‹secret:${secret}›`);
const liveKey = fc.tuple(fc.constantFrom("", "x:"), word).map((words) => words.join(""));
const collections = fc.oneof(
  ...elementKinds.flatMap(([recorded, live]) => [
    fc.tuple(fc.array(recorded).map(setOf), fc.array(live).map(setOf)),
    fc.tuple(fc.array(fc.tuple(maskedKey, recorded)).map(mapOf), fc.array(fc.tuple(liveKey, live)).map(mapOf)),
  ]),
);
const rules = fc
  .record({
    known: fc.array(fc.tuple(fc.constantFrom(...IDS).map(keyOfSecret), word), { maxLength: 20, size: "max" }),
    certain: fc.array(fc.tuple(fc.constantFrom(...IDS), word), { maxLength: 2 }),
    loose: fc.subarray(IDS),
    ignored: fc.subarray([".all[*].p", ".all[*].inner.s[0]", '.all["a"]', '.all["b"].q'], { maxLength: 2 }),
    unknownsMatch: fc.boolean(),
  })
  .map(({ known, certain, loose, ignored, unknownsMatch }) => {
    // As in a replay, a secret that is certain is also known, and is not loose.
    const confirmed = certain.filter(([id]) => !loose.includes(id));
    const texts = new Map([...confirmed.map(([id, text]) => [keyOfSecret(id), text] as const), ...known]);
    const secrets = new LiveSecrets(new Map(), new Set(loose));
    secrets.remember({ texts, certain: new Map(confirmed) });
    return { secrets, ignored: ignored.map(parsePath), unknownsMatch };
  });

/** Runs a comparison, and calls `observe` with each search and what it found. */
function observeSearches(compare: () => unknown, observe) {
  const search = UnpairedElements.prototype.closestTo;
  const spy = vi.spyOn(UnpairedElements.prototype, "closestTo").mockImplementation(function (wanted) {
    let measured = 0;
    const distanceTo = (element) => {
      measured++;
      return wanted.distanceTo(element);
    };
    const found = search.call(this, { ...wanted, distanceTo });
    observe({ remaining: this.remaining, wanted, found, measured });
    return found;
  });
  try {
    compare();
  } finally {
    spy.mockRestore();
  }
}

test("the search finds the element that measuring every distance finds", () => {
  fc.assert(
    fc.property(collections, rules, ([recorded, live], given) => {
      observeSearches(
        () => new Comparison(given, object({ all: recorded }), object({ all: live })),
        ({ remaining, wanted, found }) => expect(found).toBe(minBy(remaining, wanted.distanceTo)),
      );
    }),
    { numRuns: 1000 },
  );
});

const SIZE = 100;
const NUMBERS = Array.from({ length: SIZE }, (_, index) => index + 1);
const secret = (id: number, start = "") => ({ $template: [start, { secret: id }] });
const SHAPES = {
  strings: [(id) => secret(id), (_id, text) => text],
  "strings with literals": [(id) => secret(id, `user${id}:`), (id, text) => `user${id}:${text}`],
  objects: [(id) => ({ name: `n${id}`, key: secret(id) }), (id, key) => ({ name: `n${id}`, key })],
  "objects of another resource": [
    (id) => ({ name: `n${id}`, host: `h${id}`, key: secret(id) }),
    (id, key) => ({ name: `other${id}`, host: `other${id}`, key }),
  ],
};
const KNOWLEDGE = {
  "not known yet": [],
  known: NUMBERS.map((id) => [keyOfSecret(id), `text${id}`]),
  "half known": NUMBERS.slice(SIZE / 2).map((id) => [keyOfSecret(id), `text${id}`]),
  changed: NUMBERS.map((id) => [keyOfSecret(id), `earlier${id}`]),
  "known as other secrets": NUMBERS.map((id) => [keyOfSecret(SIZE + id), `text${id}`]),
};
const CASES = Object.keys(SHAPES).flatMap((shape) => Object.keys(KNOWLEDGE).map((knowledge) => [shape, knowledge]));

test.each(CASES)("of %s whose secrets are %s, each is compared with one live element", (shape, knowledge) => {
  const [recorded, live] = SHAPES[shape];
  const given = { secrets: new LiveSecrets(new Map(KNOWLEDGE[knowledge]), new Set(NUMBERS)), ignored: [] };
  const reversed = NUMBERS.toReversed();
  const sets = [setOf(NUMBERS.map((id) => recorded(id))), setOf(reversed.map((id) => live(id, `text${id}`)))];
  const maps = [
    mapOf(NUMBERS.map((id) => [`‹secret:${9000 + id}›`, recorded(id)])),
    mapOf(reversed.map((id) => [`key${id}`, live(id, `text${id}`)])),
  ];
  for (const pair of [sets, maps]) {
    const counts: number[] = [];
    observeSearches(
      () => new Comparison(given, ...pair),
      ({ measured }) => counts.push(measured),
    );
    expect(counts).toEqual(NUMBERS.map(() => 1));
  }
});
