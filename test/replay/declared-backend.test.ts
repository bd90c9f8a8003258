import { expect, test } from "vitest";
import { declaredRemoteBackend } from "../../src/replay/declared-backend.js";
import { scratch } from "../support/scratch.js";

const backend = (name: string) => `terraform {\n  backend "${name}" {}\n}\n`;

test.each([
  ["a.tf", "terraform {\r\n  cloud {\r\n  }\r\n}", "cloud"],
  ["a.tofu", 'terraform {\n  backend "pg" {}\n}', "pg"],
  ["a.tf.json", '{"terraform": [{"backend": {"gcs": {}}}]}', "gcs"],
  [
    "a.tf",
    'terraform {\n  /* backend "s3" {} */\n}\nresource "a" "b" {\n  backend {\n  }\n  cloud {\n  }\n}',
    undefined,
  ],
  ["a.tf", 'locals {\n a = <<EOT\nterraform { backend "s3" {} }\nEOT\n}', undefined],
])("the backend in %s %j is %s", async (name, source, backend) => {
  const made = scratch();
  made.write(name, source);
  expect(await declaredRemoteBackend(made.root)).toBe(backend);
});

test("the backend of an override file takes precedence, and a broken JSON file has none", async () => {
  const { root } = scratch({ "a_override.tf": backend("local"), "main.tf": backend("s3"), "z.tf.json": "{" });
  expect(await declaredRemoteBackend(root)).toBeUndefined();
});

test("comments, strings and heredocs neither hide a backend nor count as one", async () => {
  const decoys = `locals {\n  a = "/* {"\n  b = <<-EOT\n${backend("gcs")}\n\n  EOT\n}\n# terraform { cloud {\n`;
  expect(await declaredRemoteBackend(scratch({ "main.tf": decoys }).root)).toBeUndefined();
  expect(await declaredRemoteBackend(scratch({ "main.tf": decoys + backend("pg") }).root)).toBe("pg");
});

test("a brace in a string within a string does not hide the backend", async () => {
  const source = `locals {\n  a = "\${replace(var.x, "{", "")}"\n}\n${backend("s3")}`;
  expect(await declaredRemoteBackend(scratch({ "main.tf": source }).root)).toBe("s3");
});

test("a backend counts if either CLI would use it, or if its file cannot be read", async () => {
  expect(await declaredRemoteBackend(scratch({ "a.tf": backend("s3"), "a.tofu": backend("local") }).root)).toBe("s3");
  expect(await declaredRemoteBackend(scratch({ "a.tf": `\uFEFF${backend("s3").replaceAll("\n", "\r\n")}` }).root)).toBe(
    "s3",
  );
  expect(await declaredRemoteBackend(scratch({ "a.tf": `a = = \n${backend("s3")}` }).root)).toBeDefined();
});
