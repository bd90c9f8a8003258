/** Runs the directory that `repro` or `probe -o` has written, as a maintainer would: by its README, and without tfwire. */

import { expect } from "vitest";
import { groupBy } from "../../src/collections.js";
import type { Project } from "./harness.js";

export function readmeOf(made: Project, directory: string) {
  const text = made.read(`${directory}/README.md`);
  return {
    text,
    commands: /^```sh\n(.*?)\n```$/ms.exec(text)[1].split("\n"),
    /** The last command is said to print one of these lines. */
    expected: /^## Expected\n\n.*\n\n`+text\n((?:.*\n)+?)`/m.exec(text)?.[1].trim().split("\n") ?? [],
    cleanUp: /remove them with `(.*?)`/.exec(text)?.[1],
  };
}

/** Starts one of the README's commands. */
export const startIn = (made: Project, directory: string, command: string, env = {}) =>
  made.start(["sh", "-c", command], { cwd: directory, input: "", env: { TF_CLI_ARGS: "-no-color", ...env } });

/** Runs all commands but the last, each of which must end as the README says. */
export async function runFirstSteps(made: Project, directory: string, env = {}) {
  for (const command of readmeOf(made, directory).commands.slice(0, -1)) {
    const { status, stderr } = await startIn(made, directory, command, env).done;
    expect(status === 0, `${directory}: ${command}\n${stderr}`).toBe(!command.includes("# This fails"));
  }
}

/** Returns the status and the output of the last command, and then removes what the commands have created. */
export async function runReproduction(made: Project, directory: string, env = {}) {
  const { commands, cleanUp } = readmeOf(made, directory);
  await runFirstSteps(made, directory, env);
  const { status, stdout, stderr } = await startIn(made, directory, commands.at(-1), env).done;
  if (cleanUp) await startIn(made, directory, cleanUp, env).done;
  return { status, output: stdout + stderr };
}

/** The real CLI prints what the README says that it does. Returns all that the last command printed. */
export async function expectReproduced(made: Project, directory: string, env = {}) {
  const { expected } = readmeOf(made, directory);
  const { output } = await runReproduction(made, directory, env);
  expect(
    expected.filter((line) => output.includes(line)),
    `${directory} expects ${expected}:\n${output}`,
  ).not.toEqual([]);
  return output;
}

/** Runs `probe`, and gives one finding for each bug, and the summary. */
export async function probed(made: Project, args: string[], env = {}) {
  const { status, stdout, stderr } = await made.exec(["tfwire", "probe", "--json", ...args], { env });
  const findings = stdout
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
  const byBug = groupBy(findings, ({ type, rule, variation }) => `${type} ${rule} ${variation.description}`);
  const bugs = [...byBug.values()].map(([first]) => first);
  return {
    status,
    stdout,
    summary: stderr,
    findings,
    bugs,
    errors: bugs.filter(({ severity }) => severity === "error"),
  };
}
