import { expect, test } from "vitest";
import { buildNamed, notInstalled } from "../../src/cli/local-build.js";

const BUILDS = [
  { address: "registry.terraform.io/hashicorp/tls", binary: "override" },
  { address: "registry.terraform.io/hashicorp/tls", binary: "installed" },
  { address: "registry.terraform.io/-/random", binary: "legacy" },
  { address: "registry.opentofu.org/one/thing", binary: "one" },
  { address: "registry.opentofu.org/two/thing", binary: "two" },
];

test.each([
  ["tls", "override"],
  ["hashicorp/random", "legacy"],
  ["two/thing", "two"],
  ["registry.terraform.io/one/thing", "one"],
  ["other/tls", undefined],
])("%s is the build %s", (name, binary) => {
  expect(buildNamed(BUILDS, name)?.binary).toBe(binary);
});

test("a name that several providers have is refused", () => {
  expect(() => buildNamed(BUILDS, "thing")).toThrow("several providers here are called thing");
});

test("a provider that is not installed gets the nearest name, or else the list", () => {
  expect(notInstalled(BUILDS, "hashicorp/randon").hint).toContain("Did you mean random?");
  expect(notInstalled(BUILDS, "hashicorp/aws").hint).toContain("This directory has hashicorp/tls,");
});
