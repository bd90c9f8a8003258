import { expect, test } from "vitest";
import { NO_SUBJECT } from "../../src/model/subject.js";
import { MaskedRecording } from "../../src/secrets/masked-recording.js";
import { formatPath } from "../../src/values/path.js";
import { parseType } from "../../src/values/type.js";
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

const subject = { ...NO_SUBJECT, address, source: { file: "postgres.tf", line: 1 }, test: { name: "Test/postgres" } };
const place = { directory: "/home/postgres", workspace: "postgres" };
const masker = maskerOf("postgres", "secrets");
const inner = {
  sessions: () => [
    { ...place, command: ["/postgres/postgres", "-x=postgres"], gap: "no postgres", test: subject.test },
  ],
  launches: () => [{ binary: "/postgres/postgres", handshake: "hello postgres", error: null, tls: {} }],
  calls: () => [{ ...subject, startedAt: 5, statusMessage: "bad postgres" }],
  stories: () => [
    { ...subject, ...place, likelyAddress: address, candidates: [address], references: [], lifecycle: {} },
  ],
  findings: () => [{ ...subject, call: null, message: "postgres", title: "no postgres" }],
  coreLog: () => ({ until: 1, facts: [{ kind: "error", address, summary: "no postgres" }] }),
  testRuns: () => [{ test: { name: "postgres.tftest.hcl", step: "postgres" } }],
  output: () => [4, 5].map((at) => ({ at, text: "postgres\n" })),
  firstUnindexedAt: () => undefined,
  decode: () => decoded,
  annotate: () => [
    {
      field: ["current_state"],
      rows: [
        row("key", ["secrets"], "secrets"),
        row("value", ["secrets", { key: "a" }], "pin"),
        row("key", ["tags", { key: "postgres" }], "postgres"),
        { ...row("key", ["anything"], "object({postgres = bool})"), type: parseType('["object",{"postgres":"bool"}]') },
      ],
    },
  ],
};
const recording = new MaskedRecording(inner, () => masker);

test("everything that is read is masked, apart from a program's name and the names in an address", () => {
  const read = [
    recording.sessions(),
    recording.launches(),
    [...recording.calls()],
    recording.stories(),
    recording.findings(),
    recording.coreLog(1),
    recording.testRuns(1),
    [...recording.output(1)],
  ];
  const textsWithWord = JSON.stringify(read)
    .match(/"(?:[^"\\]|\\.)*"/g)
    .filter((text) => text.includes("postgres"));
  expect([...new Set(textsWithWord)].map((text) => JSON.parse(text))).toEqual(["/‹secret:1›/postgres", maskedAddress]);
  expect(recording.sessions()).toMatchObject([{ directory: "/home/‹secret:1›", workspace: "‹secret:1›" }]);
});

test("a field that no code masks is not passed on", () => {
  const withMore = new MaskedRecording(
    { sessions: () => [{ ...inner.sessions()[0], added: "postgres" }] },
    () => masker,
  );
  expect(withMore.sessions()[0]).not.toHaveProperty("added");
});

test("what a provider says is held back from the start of its first call that has not been searched for secrets", () => {
  const live = new MaskedRecording({ ...inner, firstUnindexedAt: () => 5 }, () => masker);
  expect([...live.output(1)].map(({ at }) => at)).toEqual([4]);
  expect([...live.calls()]).toMatchObject([{ statusMessage: "" }]);
});

test("a masked row of the byte view loses its bytes, and an attribute's name is not masked", () => {
  const [{ rows }] = recording.annotate(decoded.call);
  expect(rows.map(({ path, value, data }) => [formatPath(path), value.value, data?.toString()])).toEqual([
    [".secrets", "secrets", "secrets"],
    ['.secrets["a"]', "‹secret:3›", undefined],
    ['.tags["‹secret:1›"]', "‹secret:1›", undefined],
    [".anything", "object({‹secret:1› = bool})", undefined],
  ]);
});

test("a scope is passed on, except for text that only a masked name can contain", () => {
  const scopes = [];
  const saveScope = (scope) => {
    scopes.push(scope);
    return [];
  };
  const scoped = new MaskedRecording({ stories: saveScope, findings: saveScope }, () => masker);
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
  const counting = {
    findings: () => [null, 1, 1, 1, 2, 2].map((call) => ({ ...NO_SUBJECT, call, message: "" })),
    call: (id) => ({ id }),
    decode: (call) => {
      decodedIds.push(call.id);
      return { ...decoded, call };
    },
  };
  expect(new MaskedRecording(counting, () => masker).findings()).toHaveLength(6);
  expect(decodedIds).toEqual([1, 2]);
});
