import { expect, test } from "vitest";
import { commonReleases, coreOf, describeReleases, isAmong } from "../../src/model/core.js";

test.each([
  ["its log, over its file name", "opentofu", "/bin/terraform", "1.11.5", "opentofu"],
  ["its file name", null, "/opt/bin/tofu", "1.11.5", "opentofu"],
  ["a file name with a version", null, "terraform_1.9.0", "1.9.0", "terraform"],
  ["a version from before OpenTofu", null, "./deploy.sh", "1.5.7", "terraform"],
  ["nothing", null, "terraform-provider-x.test", "1.10.0", undefined],
])("core is known by %s", (_name, coreName, program, coreVersion, name) => {
  expect(coreOf({ coreName, command: [program], coreVersion })).toEqual({ name, version: coreVersion });
});

const RELEASES = { terraform: { from: "1.9" }, opentofu: { from: "1.11", before: "1.11.2" } };

test.each([
  ["terraform", "1.8.5", false],
  ["terraform", "1.9.0-rc1", true],
  ["terraform", "1.15.5", true],
  ["terraform", undefined, false],
  ["opentofu", "1.11.1", true],
  ["opentofu", "1.11.2", false],
  ["opentofu", "1.11.14", false],
  [undefined, "1.11.0", true],
  [undefined, "1.10.0", false],
])("%s %s is certain to be among some releases: %s", (name, version, expected) => {
  expect(isAmong({ name, version }, RELEASES)).toBe(expected);
});

test("releases are intersected and described", () => {
  expect(describeReleases(RELEASES)).toBe("Terraform from 1.9, and OpenTofu from 1.11 and before 1.11.2");
  const others = { terraform: { from: "1.10", before: "1.16" }, opentofu: { from: "1.12" } };
  expect(describeReleases(commonReleases(RELEASES, others))).toBe("Terraform from 1.10 and before 1.16");
});
