import { expect, test } from "vitest";
import { startObjectStore, startPostgres } from "../../scripts/servers.js";
import { providerBinary } from "../../scripts/toolbox.js";
import { expectNoSecrets } from "../support/expectations.js";
import { APPLY, configured, DESTROY, type Project, requiring, scenario, shared } from "../support/harness.js";
import { expectNoLeak as expectNoLeakInAnyOutput } from "../support/leaks.js";
import { expectSameState, exported, freshReplay, replaying, stateOf } from "../support/replaying.js";

const CANARIES = ["provider-password", "sensitive-attribute", "sensitive-variable", "write-only"].map(
  (name) => `CANARY-${name}`,
);

async function expectNoLeak(made: Project, secrets: string[]) {
  await expectNoLeakInAnyOutput(made, secrets, 18);
  // A filter must not be a way to test guesses either.
  expect(await made.calls("text:CANARY")).toEqual([]);
  const revealed = JSON.stringify(await made.calls("--reveal"));
  for (const secret of secrets) expect(revealed).toContain(JSON.stringify(secret).slice(1, -1));
}

const recordSecrets = shared(async () => {
  const made = await (await (await scenario("secrets")).serve(startPostgres)).record(...APPLY);
  const state = stateOf(made);
  const key = state.instances["tls_private_key.key"].private_key_pem;
  const secrets = [
    ...CANARIES,
    state.instances["random_password.db"].result,
    made.read("out/dsn.txt"),
    key,
    key.split("\n")[1],
  ];
  await made.record(...DESTROY);
  return { made, state, secrets };
});

test("secrets: no output holds one in any encoding, even after destroy has emptied the state", async () => {
  const { made, secrets } = await recordSecrets();
  await expectNoLeak(made, secrets);
  expect(await made.errors()).toEqual([]);
  const [role] = await made.calls("method:apply", "address:postgresql_role.classic");
  expect(role.request.config).toMatchObject({ name: "classic", password: expect.stringMatching(/^‹secret:\d+›$/) });
  expect(role.response.new_state.password).toBe(role.request.config.password);
});

test("protocol6: neither the password nor a header named like a credential is shown", async () => {
  const made = await (await (await scenario("protocol6")).serve(startObjectStore)).record(...APPLY);
  await expectNoLeak(await made.record(...DESTROY), ["CANARY-restapi-password", "CANARY-restapi-header"]);
});

test.each([1, 10])(
  "secrets replays from a masked fixture at parallelism %i, with other secrets than were recorded",
  async (parallelism) => {
    const { made: recorded, state, secrets } = await recordSecrets();
    const made = await freshReplay(await exported(recorded), "secrets");
    expectNoSecrets(made.read("fixture.json"), secrets);
    made.edit("main.tf", /CANARY/g, "OTHER");
    made.env.TF_VAR_port = recorded.env.TF_VAR_port;
    await made.must(replaying(made, [...APPLY, `-parallelism=${parallelism}`]));

    expectSameState(
      stateOf(made),
      state,
      /\.(password|result|bcrypt_hash|private_key_\w+|triggers|content\w*)$|local_file\.dsn\.id/,
    );
    const instances = made.instances();
    const dsn = `postgres://app:${instances["random_password.db"].result}@db.example.test/app`;
    expect(instances["postgresql_role.classic"].password).toBe("OTHER-sensitive-attribute");
    expect(instances["null_resource.unmarked"].triggers.note).toBe("OTHER-sensitive-variable");
    expect(instances["data.local_file.dsn"]).toMatchObject({
      content: dsn,
      content_base64: btoa(dsn),
      id: instances["local_file.dsn"].id,
    });
    await made.must(replaying(made, [...DESTROY, `-parallelism=${parallelism}`], "--strict"));
  },
);

test("verify names a masked provider setting that is missing, and takes it by flag or environment", async () => {
  const { made } = await recordSecrets();
  const verify = ["tfwire", "verify", await exported(made), "--provider", providerBinary("postgresql", "1.26.0")];
  expect(await made.exec(verify)).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/setting password\n.*TFWIRE_SET_PASSWORD/),
  });
  await made.must([...verify, "--set", `password=${CANARIES[0]}`]);
  await made.must([...verify, "--apply"], { env: { TFWIRE_SET_PASSWORD: CANARIES[0] } });
});

test("export says what it masked, and the user can name more secrets", async () => {
  const source = `${requiring({ null: "3.3.0" })}resource "null_resource" "a" {\n triggers = { note = sensitive("CANARY-marked"), pin = sensitive("42"), ticket = "T-1234", answer = "42", team = "blue" }\n}\n`;
  const made = await (await configured(source)).record("plan");
  const { stderr } = await made.tfwire("export", "-o", "f.json");
  expect(stderr).toMatch(/masked:\n +declared sensitive: 2 secrets in \d+ places\n$/);
  const [{ request }] = await made.calls("method:plan", "--secret", "blue", "--secret-pattern", "T-(\\d+)");
  // 42 is too short to search for, so it is masked only where it is marked.
  expect(request.config.triggers).toEqual({
    note: "‹secret:1›",
    pin: "‹secret:2›",
    team: "‹secret:3›",
    ticket: "T-‹secret:4›",
    answer: "42",
  });
});

test("ephemeral results are masked, but for what only echoes the configuration", async () => {
  const made = await (await scenario("modern")).record("plan");
  const result = async (type: string) => (await made.calls("method:open", `type=${type}`))[0].response.result;
  expect(await result("random_password")).toMatchObject({
    length: 24,
    result: expect.stringMatching(/^‹secret/),
    upper: { $secret: expect.any(Number) },
  });
  expect(await result("tls_private_key")).toMatchObject({
    algorithm: "ED25519",
    public_key_openssh: expect.stringMatching(/^‹secret/),
  });
});
