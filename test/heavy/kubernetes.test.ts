/** The released kubernetes provider against a real API server. */
import { expect, test } from "vitest";
import { startKubernetes } from "../../scripts/servers.js";
import { APPLY, scenario } from "../support/harness.js";

test.each([1, 2, 3, 4, 5, 6])("k8s-empty-block-crash names the deployment that panicked, in run %i", async () => {
  const made = await (await scenario("k8s-empty-block-crash")).serve(startKubernetes);
  expect((await made.run(...APPLY)).stderr).toContain("expandContainerEnvFrom");
  const worker = (await made.calls("method:apply")).find(({ request }) => request.config.metadata[0].name === "worker");
  const errors = await made.errors();
  expect(errors).toMatchObject([
    {
      rule: "crash",
      blame: "provider",
      culprit: worker.id,
      path: ".spec[0].template[0].spec[0].container[0].env_from[0]",
    },
  ]);
  expect(errors[0].address ?? errors[0].likely_address).toBe("kubernetes_deployment_v1.worker");
});
