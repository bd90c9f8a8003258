/** The `terraform` and `tofu` that a command under `run` finds first, and the socket on which they report. */
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { basename, delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import type { Exit } from "../model/records.js";
import { type Environment, findProgram } from "../system/files.js";
import { sendSignal } from "../system/processes.js";
import { helperCommand, shebang, shellQuote } from "../system/shell.js";

export interface CoreInvocation {
  readonly command: readonly string[];
  /** The real binary. */
  readonly core: string;
  readonly cwd: string;
  readonly env: Environment;
}

/** A session as its wrapper sees it. */
export interface OpenSession {
  /** The whole environment for core. */
  readonly env: Environment;
  end(exit: Exit): Promise<void>;
}

/** A wrapper sends a CoreInvocation and gets this, each as a line of JSON. With no environment, core must not run. */
export interface WrapperReply {
  readonly env: Environment | null;
}

/** What a wrapper sends after that. */
export type WrapperReport = { readonly pid: number } | { readonly exit: Exit };

/** Variables by which tools are told where core is, and so would get past PATH. */
const CORE_VARIABLES = ["TF_ACC_TERRAFORM_PATH", "TG_TF_PATH", "TERRAGRUNT_TFPATH"];

/** The variables that `helperCommand` clears travel under these names. */
export const SAVED_VARIABLES: Readonly<Record<string, string>> = {
  NODE_EXTRA_CA_CERTS: "TFWIRE_SAVED_CA_CERTS",
  NODE_OPTIONS: "TFWIRE_SAVED_NODE_OPTIONS",
};

function writeWrapper(bin: string, name: string, socket: string, core: string): string {
  const saves = Object.entries(SAVED_VARIABLES).map(
    ([variable, saved]) => `[ -z "\${${variable}+set}" ] || export ${saved}="$${variable}"\n`,
  );
  const helper = helperCommand("wrapper-main.js");
  mkdirSync(bin, { recursive: true });
  writeFileSync(
    join(bin, name),
    `${shebang()}\n${saves.join("")}${helper} ${shellQuote(socket)} ${shellQuote(core)} "$@"\n`,
    { mode: 0o700 },
  );
  return join(bin, name);
}

/** Writes the wrappers, and returns the variables that make a command use them. */
export function installWrappers(directory: string, env: Environment): Environment {
  const [bin, socket] = [join(directory, "bin"), join(directory, "wrappers.sock")];
  const changes: Record<string, string> = { PATH: [bin, env.PATH].filter(Boolean).join(delimiter) };
  for (const name of ["tofu", "terraform"]) {
    // By name, not by path: a script may put another version on PATH behind ours.
    if (findProgram(name, env)) changes.TF_ACC_TERRAFORM_PATH = writeWrapper(bin, name, socket, name);
  }
  // Asked for a version, the test library downloads it, unless it is given a path.
  if (env.TF_ACC_TERRAFORM_VERSION) delete changes.TF_ACC_TERRAFORM_PATH;
  for (const variable of CORE_VARIABLES) {
    const core = env[variable] && findProgram(env[variable], env);
    if (core) changes[variable] = writeWrapper(join(directory, variable), basename(core), socket, core);
  }
  return changes;
}

async function serveWrapper(
  socket: Socket,
  begin: (invocation: CoreInvocation) => Promise<OpenSession>,
): Promise<void> {
  let session: OpenSession | undefined;
  let [pid, exit]: [number, Exit | undefined] = [0, undefined];
  try {
    for await (const line of createInterface({ input: socket })) {
      if (!session) {
        const reply = (message: WrapperReply): void => void socket.write(`${JSON.stringify(message)}\n`);
        session = await begin(JSON.parse(line)).catch(() => undefined);
        reply({ env: session?.env ?? null });
        continue;
      }
      const report: WrapperReport = JSON.parse(line);
      if ("pid" in report) pid = report.pid;
      else exit = report.exit;
      if (exit) break;
    }
  } catch {
    // A wrapper that breaks off is dealt with below, like one that was killed.
  }
  // Whoever killed the wrapper meant to kill core.
  if (!exit) sendSignal(pid, "SIGKILL");
  await session?.end(exit ?? { exitCode: null, signal: "SIGKILL" });
  // The wrapper waits for this, so that the script's next step cannot change the state before we have read it.
  socket.destroy();
}

/** Returns a function that waits for the core commands still running, and then stops serving. */
export function serveWrappers(
  directory: string,
  begin: (invocation: CoreInvocation) => Promise<OpenSession>,
): () => Promise<void> {
  const active = new Set<Promise<unknown>>();
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    const served: Promise<unknown> = serveWrapper(
      socket.on("error", () => socket.push(null)),
      begin,
    ).finally(() => active.delete(served));
    active.add(served);
  });
  // Wrappers that cannot connect run core unrecorded, and say so.
  server.on("error", () => {}).listen(join(directory, "wrappers.sock"));
  return async () => {
    while (active.size > 0) await Promise.all(active);
    server.close();
  };
}
