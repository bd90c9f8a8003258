import { expect, test } from "vitest";
import { readModules } from "../../src/terraform/configuration.js";
import { findDirectoryReader } from "../../src/terraform/whole-directories.js";
import { workspaceOf } from "../../src/terraform/workspace.js";
import { scratch } from "../support/scratch.js";

function readerIn(files) {
  const made = scratch(files);
  const modules = readModules(workspaceOf(["terraform", "plan"], made.root, {}));
  return findDirectoryReader(modules, made.path(".tfwire/recording.db"));
}

const resource = (body: string) => `resource "a" "b" {\n${body}\n}\n`;
const DEFINITIONS = 'locals {\n here = abspath(var.dir)\n loop = local.loop\n}\nvariable "dir" {\n default = "."\n}\n';

test.each([
  ["source_dir = path.module", "source_dir"],
  ['source_dir = "${path.root}/.."', "source_dir"],
  ['source_dir = "."\nexcludes = [".terraform*", "*.db"]', "source_dir"],
  ["source_path = local.here", "source_path"],
  ["build { context = path.cwd }", "context"],
  ['provisioner "file" { source = "./" }', "source"],
  ['x = sha1(join("", [for f in fileset(path.module, "**") : filesha1(f)]))', "x"],
  ['for_each = fileset(".", "**/*.{db,py}")', "for_each"],
])("%j reads the recording", (body, name) => {
  expect(readerIn({ "main.tf": resource(body) + DEFINITIONS })).toBe(`${name} at main.tf:2`);
});

test.each([
  'source_dir = "${path.module}/src"',
  'source_dir = path.module\nexcludes = [".tfwire"]',
  'source_dir = path.module\nexcludes = ["a", "**/.*/**"]',
  "source_dir = local.loop",
  "source_dir = other.thing.path",
  'context = "/"',
  "working_dir = path.module",
  'for_each = fileset(path.module, "*")',
  'for_each = fileset(path.module, "**/*.py")',
])("%j does not", (body) => {
  expect(readerIn({ "main.tf": resource(body) + DEFINITIONS })).toBeUndefined();
});

test("a module reads the directory that its caller gives it, and calling the parent directory reads nothing", () => {
  const files = (argument: string) => ({
    ".terraform/modules/modules.json": '{"Modules": [{"Key": "m", "Dir": "m"}]}',
    "main.tf": `module "m" {\n source = "../"\n code = ${argument}\n}\n`,
    "m/main.tf": resource("source_dir = var.code") + resource("source_dir = path.module"),
  });
  expect(readerIn(files("path.module"))).toBe("source_dir at m/main.tf:2");
  expect(readerIn(files('"src"'))).toBeUndefined();
});
