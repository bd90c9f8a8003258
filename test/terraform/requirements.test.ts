import { expect, test } from "vitest";
import { readModules } from "../../src/terraform/configuration.js";
import { providerRequirements } from "../../src/terraform/requirements.js";
import { workspaceOf } from "../../src/terraform/workspace.js";
import { scratch } from "../support/scratch.js";
import { SAVED_AS } from "./samples.js";

const requiring = (entry: string) => `terraform {\n  required_providers {\n    ${entry}\n  }\n}\n`;
const pinned = (version: string) => requiring(`b = { source = "h.test/a/b", version = "${version}" }`);

function requirementsOf(files, core = "terraform") {
  const modules = readModules(workspaceOf([core, "plan"], scratch(files).root, {}));
  return providerRequirements(modules).map(({ addresses, constraint, place }) => [addresses[0], constraint, place]);
}

test.each(Object.entries(SAVED_AS))("a configuration saved with %s has the same constraint", (_name, save) => {
  expect(requirementsOf({ "a.tf": save(pinned("1.0")) })).toEqual([["h.test/a/b", "1.0", expect.any(String)]]);
});

test("the old forms count: an entry that is a string, and a version in a provider block", () => {
  const blocks = 'provider "b" {\n  version = "2.0"\n}\nresource "c_d" "e" {}\ndata "f_g" "h" {\n provider = b.x\n}\n';
  expect(requirementsOf({ "a.tf": requiring('b = "1.0"') + blocks })).toEqual([
    ["registry.terraform.io/hashicorp/b", "1.0", "a.tf:3"],
    ["registry.terraform.io/hashicorp/b", "2.0", "a.tf:6"],
    ["registry.terraform.io/hashicorp/c", undefined, "a.tf:9"],
  ]);
});

test("an override file replaces an entry, and a .tofu file replaces a .tf file only for OpenTofu", () => {
  const json = '{"terraform": {"required_providers": {"b": {"source": "h.test/a/b", "version": "3"}}}}';
  expect(requirementsOf({ "a_override.tf.json": json, "z.tf": pinned("1") })).toEqual([
    ["h.test/a/b", "3", "a_override.tf.json"],
  ]);
  const files = { "a.tf": pinned("1"), "a.tofu": pinned("2"), ".hidden.tf": pinned("4") };
  expect(requirementsOf(files)).toEqual([["h.test/a/b", "1", "a.tf:3"]]);
  expect(requirementsOf(files, "tofu")).toEqual([["h.test/a/b", "2", "a.tofu:3"]]);
});

test("modules count at any depth, but not one that is installed and no longer called", () => {
  const entries = { m: "one", "m.n": "two", removed: "three" };
  const manifest = { Modules: Object.entries(entries).map(([Key, Dir]) => ({ Key, Dir })) };
  const files = {
    ".terraform/modules/modules.json": JSON.stringify(manifest),
    "a.tf": 'module "m" {}\nmodule "not_installed" {}\n',
    "one/a.tf": 'module "n" {}\n',
    "two/a.tf": pinned("2"),
    "three/a.tf": pinned("3"),
  };
  expect(requirementsOf(files)).toEqual([["h.test/a/b", "2", "two/a.tf:3"]]);
});
