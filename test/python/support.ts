/** What a test needs in order to run test/python/provider. */
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PYTHON_PROVIDER, pythonTool } from "../../scripts/python.js";
import { shellQuote } from "../../src/system/shell.js";
import { hclString } from "../../src/terraform/hcl.js";
import { PLATFORM } from "../../src/terraform/installed.js";
import { type Project, project } from "../support/harness.js";

export const SHELF_ADDRESS = "example.com/tfwire/shelf";

/** The directory in a project that holds the provider's objects, with one file for each. */
export const BOOKS = "books";

/** The value of the book's sensitive attribute. */
export const LOAN_CODE = "loan-7c1e9a4b2d8f3650";

/** The environment in which an empty list of tags comes back as null. */
export const WITH_BUG = { SHELF_BUGS: "empty-list-is-null" };

/** One book and a data source that reads it. The bug shows only if `tags` is empty. */
export const shelfConfiguration = (tags = ["sea", "whales"]) => `terraform {
  required_providers {
    shelf = { source = "${SHELF_ADDRESS}" }
  }
}

provider "shelf" {
  directory = "${BOOKS}"
}

resource "shelf_book" "novel" {
  title     = "Moby-Dick"
  author    = "Herman Melville"
  pages     = 635
  tags      = ${JSON.stringify(tags)}
  labels    = { room = "north" }
  loan_code = "${LOAN_CODE}"
}

data "shelf_book" "novel" {
  id = shelf_book.novel.id
}

output "title" {
  value = data.shelf_book.novel.title
}
`;

const mirrorOf = (made: Project) => join(made.root, "mirror");

/** The provider's executable in a project from `shelfProject`. */
export const shelfBinary = (made: Project) =>
  join(mirrorOf(made), SHELF_ADDRESS, "1.0.0", PLATFORM, "terraform-provider-shelf");

/** A project in which `init` has installed the provider from a mirror of the project's own. */
export function shelfProject({ core, source = shelfConfiguration() }: { core?: string; source?: string } = {}) {
  const made = project({ core });
  // The provider makes a directory for its socket, and leaves it behind if it is killed.
  made.env.TMPDIR = join(made.root, "tmp");
  for (const directory of [made.env.TMPDIR, join(shelfBinary(made), "..")]) mkdirSync(directory, { recursive: true });

  // With -B, Python writes no bytecode into the checkout.
  const command = [pythonTool("python"), "-B", join(PYTHON_PROVIDER, "main.py")].map(shellQuote).join(" ");
  writeFileSync(shelfBinary(made), `#!/bin/sh\nexec ${command} "$@"\n`, { mode: 0o755 });
  writeFileSync(
    join(made.root, "home/.terraformrc"),
    `provider_installation {\n  filesystem_mirror {\n    path = ${hclString(mirrorOf(made))}\n  }\n}\n`,
  );
  made.write("main.tf", source);
  return made.init();
}
