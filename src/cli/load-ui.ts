import { TfwireError } from "../errors.js";

/** Loads Ink and React, which only the UI needs. `instead` is what to suggest where there is no terminal. */
export async function loadUi(instead: string): Promise<typeof import("../../ui/start.js")> {
  if (!process.stdout.isTTY || !process.stdin.isTTY)
    throw new TfwireError("the UI needs a terminal", `Here, use ${instead}.`);
  // Both read these once, as they load: React to leave out its slow checks, and Ink to draw nothing in CI.
  const settings = { NODE_ENV: "production", CI: "false", CONTINUOUS_INTEGRATION: "false" };
  const saved = Object.keys(settings).map((name) => [name, process.env[name]] as const);
  Object.assign(process.env, settings);
  try {
    return await import("../../ui/start.js");
  } finally {
    for (const [name, value] of saved) {
      if (value === undefined) delete process.env[name];
      else process.env[name] = value;
    }
  }
}
