import { expect, test } from "vitest";
import { declaredBackend } from "../../src/replay/guard.js";
import { scratch } from "../support/scratch.js";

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
])("the backend in %s %j is %s", (name, source, backend) => {
  const made = scratch();
  made.write(name, source);
  expect(declaredBackend(made.root)).toBe(backend);
});
