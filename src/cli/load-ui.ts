import { TfwireError } from "../errors.js";

/**
 * React and Ink read these variables once, as they load. With these values React leaves out its slow development
 * checks, and Ink draws every frame even if the user's environment says that this is CI.
 */
const LOAD_TIME_ENV = { NODE_ENV: "production", CI: "false", CONTINUOUS_INTEGRATION: "false" };

/** Loads Ink and React, which only the UI needs. If there is no terminal, it fails and suggests `alternative`. */
export async function loadUi(alternative: string): Promise<typeof import("../../ui/start.js")> {
  if (!process.stdout.isTTY || !process.stdin.isTTY) {
    throw new TfwireError("the UI needs a terminal", `Here, use ${alternative}.`);
  }
  const saved = Object.keys(LOAD_TIME_ENV).map((name) => [name, process.env[name]] as const);
  Object.assign(process.env, LOAD_TIME_ENV);
  try {
    return await import("../../ui/start.js");
  } finally {
    // The user's command must inherit the environment unchanged.
    for (const [name, value] of saved) {
      if (value === undefined) delete process.env[name];
      else process.env[name] = value;
    }
  }
}
