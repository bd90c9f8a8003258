/**
 * Installs the tests' tools. `--heavy` adds those of the heavy suite, and `--go` adds Go and Python with what the
 * providers in those languages need. `--current-node` adds the current release of Node, and prints its prefix.
 */

import { join } from "node:path";
import { runGoTool } from "./go.js";
import { installPythonPackages } from "./python.js";
import { installReportSchemas } from "./report-schemas.js";
import { CURRENT_NODE, condaClient, GO, HEAVY_PACKAGES, install, PYTHON, program, TEST_PACKAGES } from "./toolbox.js";

const client = condaClient();
const isHeavy = process.argv.includes("--heavy");
const isGo = process.argv.includes("--go");
const isCurrentNode = process.argv.includes("--current-node");

if (client) {
  install(client, TEST_PACKAGES);
  if (isHeavy) install(client, HEAVY_PACKAGES);
  if (isGo) install(client, [GO, PYTHON]);
  if (isCurrentNode) install(client, [CURRENT_NODE]);
} else {
  console.error(`No conda client (micromamba, mamba or conda) is on PATH. Tests will use the terraform, tofu and tmux
on PATH, and install providers in the usual way. Those that need more will fail, each naming what it lacks:
Terraform 1.5, 0.13 and 0.12, Terragrunt, PostgreSQL, moto, Go, Python, the restapi and postgresql providers, and a
provider's binary by itself.`);
}
installReportSchemas();
if (isGo) {
  runGoTool("go", "mod", "download");
  installPythonPackages();
}
if (isCurrentNode) console.log(join(program(CURRENT_NODE, "node"), "../.."));
