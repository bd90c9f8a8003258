import { expect, test } from "vitest";
import { maskerOf } from "./support.js";

test.each([
  ["postgres://app:hunter22@db/app", "postgres://app:‹secret:1›@db/app"],
  ["Authorization: Bearer abc.def-123", "Authorization: Bearer ‹secret:1›"],
  [`token ghp_${"a1".repeat(18)}`, "token ‹secret:1›"],
  ["https://example.test:8443/a@b", "https://example.test:8443/a@b"],
])("by its shape, %s reads %s", (text, shown) => {
  expect(maskerOf().text(text)).toBe(shown);
});

test.each([
  ["GitLab", `glpat-${"a1".repeat(10)}`],
  ["AWS", `AKIA${"A1".repeat(8)}`],
  ["Google", `AIza${"a".repeat(35)}`],
  ["Slack", `xoxb-${"12-".repeat(4)}a`],
  ["Stripe", `sk_live_${"a1".repeat(8)}`],
  ["Vault", `hvs.${"a1".repeat(10)}`],
  ["HCP Terraform", `${"a1".repeat(7)}.atlasv1.${"b2".repeat(20)}`],
  ["JSON web", "eyJabc-defgh.eyJabc-defgh.abc-defgh"],
])("a %s token is masked at the start of a word only", (_name, token) => {
  expect(maskerOf().text(`a-${token} b`)).toBe("a-‹secret:1› b");
  expect(maskerOf().text(`_${token} b`)).toBe(`_${token} b`);
});

test("a private key is masked with its headers, and when it is cut short", () => {
  const start = "-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0A\n\nMIIabc+/=\n";
  expect(maskerOf().text(`<${start}-----END RSA PRIVATE KEY-----\n>`)).toBe("<‹secret:1›>");
  expect(maskerOf().text(`<${start}`)).toBe("<‹secret:1›");
});
