import { expect, test } from "vitest";
import { formatReattach, parseReattach } from "../../src/terraform/reattach.js";

test.each([
  "%s",
  "TF_REATTACH_PROVIDERS='%s'",
  "Provider started. To attach:\n\n\texport TF_REATTACH_PROVIDERS='%s'\n",
  `$env:TF_REATTACH_PROVIDERS='%s'`,
  'set "TF_REATTACH_PROVIDERS=%s"',
])("a reattach value is read from %j", (form) => {
  expect(parseReattach(form.replace("%s", '{"a/b":{"Addr":{"Network":"tcp","String":"127.0.0.1:1"}}}'))).toEqual([
    { provider: "a/b", protocol: 5, endpoint: { network: "tcp", address: "127.0.0.1:1" } },
  ]);
});

test("a value that tfwire writes is read back, also from inside a shell's double quotes", () => {
  const entries = [{ provider: "a/b", protocol: 6, endpoint: { network: "unix", address: "/tmp/s" } }];
  const value = formatReattach(entries);
  expect(parseReattach(value)).toEqual(entries);
  expect(parseReattach(`{"@level":"debug"}\nX="${value.replaceAll('"', '\\"')}"`)).toEqual(entries);
});
