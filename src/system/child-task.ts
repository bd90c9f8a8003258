/** Runs one of tfwire's own programs for work that would hold up traffic if the recorder did it. */
import { fork, type Serializable } from "node:child_process";
import { debug } from "./debug.js";
import { entryPoint } from "./package-file.js";

export interface ChildTaskOptions {
  /** Options for Node. */
  readonly execArgv?: readonly string[];
  /** The child is killed after this time. */
  readonly timeoutMs?: number;
}

/** Sends `request` to a program that calls `serveTask`. The result is undefined if the child fails. */
export function runInChild<Result>(
  program: string,
  request: Serializable,
  { execArgv = [], timeoutMs }: ChildTaskOptions = {},
): Promise<Result | undefined> {
  // It is detached because Ctrl-C is meant for the user's command. It still ends when this process does.
  const child = fork(entryPoint(program), {
    detached: true,
    stdio: "ignore",
    serialization: "advanced",
    env: {},
    execArgv: [...execArgv],
    timeout: timeoutMs,
  });
  return new Promise((resolve) => {
    child.on("message", ({ result }: { result: Result }) => {
      resolve(result);
      child.disconnect();
    });
    child.on("error", (error) => {
      debug(`could not run ${program}`, error);
      resolve(undefined);
    });
    child.on("disconnect", () => resolve(undefined));
    child.send(request);
  });
}

/** The child's half of `runInChild`. */
export function serveTask<Request>(task: (request: Request) => Promise<unknown>): void {
  process.on("message", async (request: Request) => {
    const result = await task(request);
    process.send?.({ result });
  });
}
