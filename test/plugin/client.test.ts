import { expect, test } from "vitest";
import { ProviderClient } from "../../src/plugin/client.js";
import { scratch } from "../support/scratch.js";

test.each([
  ["Traceback (most recent call last):\\n  frame\\nKeyError: 7\\n", "ended before its handshake: KeyError: 7"],
  ["no such library\\n", "ended before its handshake: no such library"],
  ["", "nothing was printed"],
])("the error for a provider that prints %j on stderr and exits gives its reason", async (stderr, message) => {
  const binary = scratch().script("provider", `printf '${stderr}' >&2; exit 1`);
  await expect(ProviderClient.launch(binary)).rejects.toThrow(message);
});
