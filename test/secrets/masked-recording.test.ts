import { expect, test } from "vitest";
import { MaskedRecording } from "../../src/secrets/masked-recording.js";
import { formatPath } from "../../src/values/path.js";
import { decodedCall, valueFrom } from "../support/calls.js";
import { maskerOf } from "./support.js";

const address = 'postgres_role.postgres["postgres"]';
const maskedAddress = 'postgres_role.postgres["‹secret:1›"]';
const decoded = decodedCall("ReadResource", { type_name: "scripted_thing" });
const row = (role: string, path: unknown[], text: string) => ({
  role,
  path,
  value: valueFrom(text),
  data: Buffer.from(text),
});

const recording = new MaskedRecording(
  {
    sessions: () => [{ command: ["postgres", "-x=postgres"] }],
    launches: () => [{ handshake: "hello postgres", error: null }],
    calls: () => [{ address, statusMessage: "bad postgres" }],
    stories: () => [{ address: null, likelyAddress: address, candidates: [address], lifecycle: {} }],
    findings: () => [{ address, call: null, message: "postgres", title: "no postgres" }],
    coreLog: () => ({ until: 1, facts: [{ kind: "error", address, summary: "no postgres" }] }),
    output: () => [{ text: "postgres\n" }],
    decode: () => decoded,
    annotate: () => [
      {
        field: ["current_state"],
        rows: [
          row("key", ["secrets"], "secrets"),
          row("value", ["secrets", { key: "a" }], "pin"),
          row("key", ["tags", { key: "postgres" }], "postgres"),
        ],
      },
    ],
  },
  maskerOf("postgres", "secrets"),
);

test("everything that is read is masked, apart from the program and the names in an address", () => {
  expect(recording.sessions()).toEqual([{ command: ["postgres", "-x=‹secret:1›"] }]);
  expect(recording.launches()).toEqual([{ handshake: "hello ‹secret:1›", error: null }]);
  expect([...recording.calls()]).toEqual([{ address: maskedAddress, statusMessage: "bad ‹secret:1›" }]);
  expect(recording.stories()).toEqual([
    { address: null, likelyAddress: maskedAddress, candidates: [maskedAddress], lifecycle: {} },
  ]);
  expect(recording.findings()).toEqual([
    { address: maskedAddress, call: null, message: "‹secret:1›", title: "no ‹secret:1›" },
  ]);
  expect(recording.coreLog(1).facts).toEqual([{ kind: "error", address: maskedAddress, summary: "no ‹secret:1›" }]);
  expect([...recording.output(1)]).toEqual([{ text: "‹secret:1›\n" }]);
});

test("a masked row of the byte view loses its bytes, and an attribute's name is not masked", () => {
  const [{ rows }] = recording.annotate(decoded.call);
  expect(rows.map(({ path, value, data }) => [formatPath(path), value.value, data?.toString()])).toEqual([
    [".secrets", "secrets", "secrets"],
    ['.secrets["a"]', "‹secret:3›", undefined],
    ['.tags["‹secret:1›"]', "‹secret:1›", undefined],
  ]);
});

test("a scope is passed on, except for text that only a masked name can contain", () => {
  const scopes = [];
  const saveScope = (scope) => {
    scopes.push(scope);
    return [];
  };
  const scoped = new MaskedRecording({ stories: saveScope, findings: saveScope }, maskerOf());
  scoped.findings({ sessions: [1] });
  for (const containing of ["a_b.c", maskedAddress, "ret:1"]) scoped.stories({ sessions: [2], containing });
  expect(scopes).toEqual([
    { sessions: [1] },
    { sessions: [2], containing: "a_b.c" },
    { sessions: [2] },
    { sessions: [2] },
  ]);
});

test("a call is decoded once for all of its findings", () => {
  const decodedIds = [];
  const inner = {
    findings: () => [null, 1, 1, 1, 2, 2].map((call) => ({ call, address: null, message: "" })),
    call: (id) => ({ id }),
    decode: (call) => {
      decodedIds.push(call.id);
      return { ...decoded, call };
    },
  };
  expect(new MaskedRecording(inner, maskerOf()).findings()).toHaveLength(6);
  expect(decodedIds).toEqual([1, 2]);
});
