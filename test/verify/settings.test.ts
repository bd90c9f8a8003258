import { expect, test } from "vitest";
import { ProviderSettings } from "../../src/verify/settings.js";
import { callOf, configure, secret, validate } from "../fixture/scripted-fixture.js";
import { plainOf } from "../support/calls.js";

const CONFIGURE = callOf(configure({ region: "north", api_key: secret(1) }));

test("a masked setting that is not supplied is named, with both ways to supply it", () => {
  expect(() => new ProviderSettings({}, {}).configFor(CONFIGURE)).toThrow(
    expect.objectContaining({
      message: "the fixture masks the provider setting api_key",
      hint: "Supply it with --set 'api_key=VALUE', or in TFWIRE_SET_API_KEY.",
    }),
  );
});

test("the environment supplies only masked settings, and a given setting comes before it", () => {
  const env = { TFWIRE_SET_API_KEY: "from env", TFWIRE_SET_REGION: "unused" };
  expect(plainOf(new ProviderSettings({}, env).configFor(CONFIGURE))).toEqual({ api_key: "from env", region: "north" });
  const settings = new ProviderSettings({ api_key: "given", region: "south" }, env);
  expect(plainOf(settings.configFor(CONFIGURE))).toEqual({ api_key: "given", region: "south" });
  expect([...settings.suppliedSecrets]).toEqual(["given"]);
});

test("a setting is read as JSON unless its type is string", () => {
  const settings = new ProviderSettings(
    { name: "7", ports: "[7]", "rule[0].port": "7" },
    { TFWIRE_SET_TAGS_X_KEY: "7" },
  );
  const config = plainOf(settings.configFor(callOf(validate({ tags: { "X-Key": secret(1) } }))));
  expect(config).toMatchObject({ name: "7", ports: [7], rule: [{ port: 7 }], tags: { "X-Key": "7" } });
});
