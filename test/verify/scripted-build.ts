/** Runs `verifyFixture` against the scripted provider, in this process. */
import { vi } from "vitest";
import { TIMED_OUT } from "../../src/plugin/channel.js";
import { ProviderClient } from "../../src/plugin/client.js";
import { methodAt } from "../../src/protocol/methods.js";
import { verifyFixture } from "../../src/verify/verify.js";
import { fixtureText } from "../fixture/scripted-fixture.js";
import { scratch } from "../support/scratch.js";
import { SCRIPTED, scriptedHandler } from "../support/scripted.js";

/** An override that throws this ends the provider's process. */
export const CRASH = new Error("crash");

/** An override that throws this is never answered, so that the time limit of its call passes. */
export const HANG = new Error("hang");

/** `sent` gets the name of each method that is called. */
export async function launchScripted(overrides: object, sent: string[]) {
  const handler = scriptedHandler(overrides);
  let exit: (how: object) => void;
  const exited = new Promise((resolve) => {
    exit = resolve;
  });
  const send = async (path: string, messages: Buffer[]) => {
    const method = methodAt(path);
    if (method.subject) sent.push(method.kind);
    try {
      return await handler(method, messages);
    } catch (error) {
      if (error === HANG) return { messages: [], ...TIMED_OUT };
      if (error !== CRASH) throw error;
      exit({ exitCode: 2, signal: null });
      return { messages: [], status: "UNAVAILABLE", statusMessage: "" };
    }
  };
  const plugin = { exited, stderr: "", clearStderr: () => {}, stop: async () => {} };
  const client = new ProviderClient(6, plugin, { send, close: () => {} }, SCRIPTED);
  await client.fetchSchemas("scripted");
  return client;
}

/**
 * `sessions` are as for `fixtureText`, and `overrides` as for `scriptedHandler`. `launches` has further members for each
 * session's launch, and `fixture` for the file. The other options are those of `verifyFixture`.
 */
export async function verifyScripted(sessions, overrides = {}, { launches = [], fixture = {}, ...options } = {}) {
  const file = JSON.parse(fixtureText(sessions, fixture));
  for (const [index, members] of launches.entries()) Object.assign(file.sessions[index].launches[0], members);
  const path = scratch().write("fixture.json", JSON.stringify(file));

  const methods: string[] = [];
  const launch = vi.spyOn(ProviderClient, "launch").mockImplementation(() => launchScripted(overrides, methods));
  try {
    const result = await verifyFixture(path, { binary: "scripted", env: {}, ...options });
    return {
      ...result,
      methods,
      rules: result.findings.map(({ rule }) => rule),
      judged: result.faults.map(({ fault, status, reason }) => `${fault.rule} ${status}: ${reason}`),
    };
  } finally {
    launch.mockRestore();
  }
}
