/** The commands that talk to a provider without core. */
import { describe, expect, test } from "vitest";
import { providerBinary } from "../../scripts/toolbox.js";
import { APPLY, configured, exactJson, project, requiring, scenario } from "../support/harness.js";
import { fakePlugin, overrideWith } from "../support/scripted-project.js";

const RANDOM = () => providerBinary("random", "3.9.0");
const problems = (checks) =>
  checks
    .filter(({ status }) => status === "failed" || status === "warning")
    .map(({ check, status }) => [check, status]);

describe("doctor", () => {
  test.each([
    ["random", "3.9.0"],
    ["random", "2.3.0"],
    ["restapi", "3.0.0"],
  ])("passes %s %s", async (name, version) => {
    const checks = await project().json("doctor", providerBinary(name, version));
    expect(checks.filter(({ status }) => status !== "ok")).toEqual([]);
    expect(checks.at(-1).check).toBe("shutdown");
  });

  test("identifies random 1.3.1 as protocol 4", async () => {
    expect(await project().tfwire("doctor", providerBinary("random", "1.3.1"))).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/FAIL +protocol version +this is a protocol 4 plugin/),
    });
  });

  test.each([
    ["cookie", "first line", /refusing core's magic cookie/],
    ["stray", "first line", /stray output .*Starting up/],
    ["version", "go-plugin version", /"2"/],
    ["protocol", "protocol version", /"6\.4"/],
    ["network", "network", /"pipe"/],
    ["transport", "transport", /"http"/],
    ["padding", "certificate", /padding/],
    ["pem", "certificate", /not a DER/],
    ["long-path", "socket path", /bytes/],
    ["not-listening", "listening", /nothing listens/],
    ["san", "certificate names", /no SAN/],
    ["plaintext", "TLS", /plaintext/],
    ["other-certificate", "TLS", /not the one in its handshake/],
    ["p521", "TLS", /P-521/],
    ["alpn", "ALPN", /h2/],
    ["schema", "schema", /\.name is both required and computed/],
    ["encoding", "value encoding", /\.id: expected string/],
  ])(
    "names the one fault of a provider with a bad %s, which the real CLI rejects too, with or without tfwire",
    async (quirk, check, detail) => {
      const made = project();
      const checks = await made.json("doctor", overrideWith(made, fakePlugin(quirk)));
      expect(problems(checks)).toEqual([[check, "failed"]]);
      expect(checks.find(({ status }) => status === "failed")).toMatchObject({
        detail: expect.stringMatching(detail),
        advice: expect.any(String),
      });

      const [direct, recorded] = [await made.core("plan", "-no-color"), await made.run("plan", "-no-color")];
      const title = ({ status, stderr }) => [status, /^Error: .*/m.exec(stderr)?.[0]];
      expect(title(recorded)).toEqual(title(direct));
      expect(direct.status).toBe(1);
      expect((await made.errors()).map(({ rule }) => rule)).toEqual([
        { cookie: "crash", schema: "invalid-schema", encoding: "invalid-plan" }[quirk] ?? "handshake",
      ]);
      await made.expectNothingLeft();
    },
  );

  test.each([
    ["none", []],
    ["tcp", []],
    ["any-client", [["TLS", "warning"]]],
    ["exits-on-stop", [["stop", "warning"]]],
    ["sigint", [["SIGINT", "warning"]]],
    ["shutdown", [["shutdown", "warning"]]],
  ])("has at most a warning for the quirk %s, which core puts up with", async (quirk, expected) => {
    const made = project();
    const checks = await made.json("doctor", overrideWith(made, fakePlugin(quirk)));
    expect(problems(checks)).toEqual(expected);
    expect(checks.filter(({ status }) => status === "skipped")).toEqual([]);
    await made.record(...APPLY);
    expect(await made.calls("method:apply")).toMatchObject([
      { address: "scripted_thing.a", response: { new_state: { id: "id-of-a" } } },
    ]);
    expect(await made.findings()).toEqual([]);
    await made.expectNothingLeft();
  });

  test("says that a silent provider printed nothing", async () => {
    const made = project();
    expect((await made.tfwire("doctor", overrideWith(made, "exec sleep 100"), "--timeout", "1")).stdout).toMatch(
      /FAIL +first line +it printed nothing in 1 s/,
    );
    expect(made.processes()).toEqual([]);
  });
});

test.each([
  ["random", "3.9.0"],
  ["tls", "4.3.0"],
  ["restapi", "3.0.0"],
  ["local", "2.9.0"],
  ["time", "0.14.0"],
  ["kubernetes", "3.1.0"],
])("schema --json equals the CLI's own output for %s", async (name, version) => {
  const made = await configured(requiring({ [name]: version }));
  const { stdout } = await made.must(["terraform", "providers", "schema", "-json"]);
  expect((await made.json("schema", `hashicorp/${name}@${version}`))[0]).toEqual(exactJson(stdout));
});

test("schema prints one type as a tree", async () => {
  const made = project();
  expect((await made.tfwire("schema", providerBinary("tls", "4.3.0"), "tls_cert_request")).stdout).toMatch(
    /^resource tls_cert_request\n[\s\S]*subject +block list[\s\S]*\n {4}common_name +string +optional/,
  );
  expect(await made.tfwire("schema", RANDOM(), "nothing")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("nothing called nothing"),
  });
  expect(await made.tfwire("schema", "hashicorp/random@0.0.1")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("terraform could not install"),
  });
});

describe("call", () => {
  test("fills in attributes, proposes a state, and keeps numbers exact", async () => {
    const request = '{"type_name": "random_integer", "config": {"min": 9007199254740993, "max": 9007199254740995}}';
    expect(await project().json("call", RANDOM(), "PlanResourceChange", request)).toMatchObject([
      {
        request: { proposed_new_state: { seed: null } },
        response: { planned_state: { min: { digits: "9007199254740993" }, result: { $unknown: {} } } },
      },
    ]);
  });

  test("configures first, takes either protocol's name, and masks the answer", async () => {
    const made = project();
    const open = [
      "call",
      RANDOM(),
      "OpenEphemeralResource",
      '{"type_name":"random_password","config":{"length":12}}',
      "--provider-config",
      "{}",
    ];
    expect((await made.tfwire(...open)).stdout).toMatch(/result += "‹secret:\d+›"/);
    expect((await made.json(...open, "--reveal"))[0].response.result.result).toHaveLength(12);
    const invalid = await made.tfwire(
      "call",
      RANDOM(),
      "ValidateResourceTypeConfig",
      '{"type_name":"random_string","config":{"length":0}}',
    );
    expect(invalid).toMatchObject({ status: 1, stdout: expect.stringMatching(/Error: .* at \.length/) });
  });

  test.each([
    ['{"type_name":"random_id","config":{"nope":1}}', /\.config\.nope: the schema has no such attribute/],
    ['{"type_name":"random_id","config":{"byte_length":true}}', /\.config\.byte_length: expected number, found bool/],
    ['{"type_name":"nope"}', /no resource schema for nope/],
    ['{"type_name":', /the request: line 1, column 14/],
  ])("refuses %s", async (request, reason) => {
    expect(await project().tfwire("call", RANDOM(), "PlanResourceChange", request)).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(reason),
    });
  });

  test("starts from a recorded call, on another build", async () => {
    const made = await scenario("bug-inconsistent-result");
    await made.run(...APPLY);
    const [{ id }] = await made.calls("method:apply");
    const [fixed] = await made.json("call", providerBinary("random", "3.6.1"), "--from", String(id));
    expect(fixed.response.new_state).toMatchObject({ result: [], result_count: 0 });
    const [changed] = await made.json(
      "call",
      providerBinary("random", "3.6.0"),
      "--from",
      String(id),
      '{"planned_state":{"result_count":1}}',
    );
    expect(changed.response.new_state.result).toHaveLength(1);
  });
});
