import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { entryPoint } from "../../src/system/package-file.js";
import type { SourceOptions } from "./source.js";

/**
 * Runs `tfwire export` in a process of its own, since a large export would block the UI and any command under it.
 * The result is what that printed. The export is always masked.
 */
export async function exportSessions(
  { path, files = [], secrets = {} }: SourceOptions,
  sessions: readonly number[],
  output: string,
): Promise<string> {
  const { values = [], patterns = [], publicValues = [] } = secrets;
  // Secrets go in the environment, because other users can read a process's arguments.
  const secretVariables = Object.fromEntries(values.map((value, index) => [`TFWIRE_SECRET_${index}`, value]));
  const args = [
    "export",
    `--db=${path}`,
    `--session=${sessions.join()}`,
    `--output=${output}`,
    ...files.map((file) => `--state=${file}`),
    ...Object.keys(secretVariables).map((name) => `--secret-env=${name}`),
    ...patterns.map(({ source }) => `--secret-pattern=${source}`),
    ...publicValues.map((value) => `--not-secret=${value}`),
  ];
  const child = spawn(process.execPath, [entryPoint("main.js"), ...args], {
    env: { ...process.env, ...secretVariables, NO_COLOR: "1" },
    stdio: ["ignore", "ignore", "pipe"],
    // In its own process group, it does not get the SIGINT that is meant for the user's command.
    detached: true,
  });
  const [report] = await Promise.all([text(child.stderr), once(child, "close")]);
  return report;
}
