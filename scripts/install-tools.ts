import { CURRENT_NODE, condaClient, HEAVY_PACKAGES, install, TEST_PACKAGES } from "./toolbox.js";

const client = condaClient();
const extras = { "--heavy": HEAVY_PACKAGES, "--current-node": [CURRENT_NODE] };

if (client) {
  install(client, [
    ...TEST_PACKAGES,
    ...Object.entries(extras).flatMap(([flag, specs]) => (process.argv.includes(flag) ? specs : [])),
  ]);
} else {
  console.error(`No conda client (micromamba, mamba or conda) is on PATH. Tests will use the terraform, tofu and tmux
on PATH, and install providers in the usual way. Those that need more will fail, each naming what it lacks:
Terraform 1.5, 0.13 and 0.12, PostgreSQL, moto, the restapi and postgresql providers, and a provider's binary by itself.`);
}
