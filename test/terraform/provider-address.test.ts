import { expect, test } from "vitest";
import { fullAddress, onBothRegistries } from "../../src/terraform/provider-address.js";

test.each([
  ["random", "terraform", "registry.terraform.io/hashicorp/random"],
  ["Team/Thing", "tofu", "registry.opentofu.org/team/thing"],
  ["a.test:8443/b/c", "tofu", "a.test:8443/b/c"],
])("%s is, for %s, %s", (address, flavour, expected) => {
  expect(fullAddress(address, flavour)).toBe(expected);
});

test.each(["", "a/b/c/d", "../b/c", "a b"])("%j is not an address", (address) => {
  expect(() => fullAddress(address, "terraform")).toThrow("is not a provider address");
});

test("only the two default registries stand for one another", () => {
  expect(onBothRegistries("registry.opentofu.org/a/b")).toEqual([
    "registry.terraform.io/a/b",
    "registry.opentofu.org/a/b",
  ]);
  expect(onBothRegistries("a.test/a/b")).toEqual(["a.test/a/b"]);
});
