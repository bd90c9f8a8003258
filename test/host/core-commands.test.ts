import { expect, test } from "vitest";
import { CoreCommands } from "../../src/host/core-commands.js";

const PLAN = { command: ["terraform", "plan"], candidates: ["/manager", "/real"], cwd: "/a", env: {} };

function commands() {
  const begun: string[] = [];
  const running = new CoreCommands(async ({ core, env }) => {
    begun.push(core);
    return { env: { ...env, TF_CLI_CONFIG_FILE: "ours" }, end: async () => {} };
  });
  return { begun, running };
}

test("a command that a version manager passes on goes to the next program, in the same session", async () => {
  const { begun, running } = commands();
  const { env } = await running.begin(PLAN);
  expect(await running.begin({ ...PLAN, env })).toMatchObject({ core: "/real", env });
  expect(await running.begin({ ...PLAN, env })).toMatchObject({ core: undefined });
  expect(begun).toEqual(["/manager"]);
});

test("a command that differs in any way, or that runs beside the first, is a new one", async () => {
  const { begun, running } = commands();
  const { env } = await running.begin(PLAN);
  await running.begin(PLAN);
  await running.begin({ ...PLAN, env, cwd: "/b" });
  await running.begin({ ...PLAN, env, command: ["terraform", "apply"] });
  await running.begin({ ...PLAN, env: { ...env, TF_WORKSPACE: "other" } });
  expect(begun).toEqual(Array(5).fill("/manager"));
});
