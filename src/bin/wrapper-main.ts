/** Stands in for `terraform` or `tofu` under `run`. Arguments: the recorder's socket, the real core, and core's own. */
import { once } from "node:events";
import { connect } from "node:net";
import { delimiter, dirname } from "node:path";
import { createInterface } from "node:readline";
import { reasonOf } from "../errors.js";
import { startCommand } from "../host/command.js";
import type { CoreInvocation } from "../host/wrappers.js";
import { SAVED_VARIABLES, type WrapperReply, type WrapperReport } from "../host/wrappers.js";
import { findProgram } from "../system/files.js";
import { statusFromExit } from "../system/processes.js";

const [socketPath = "", name = "", ...args] = process.argv.slice(2);

const env: Record<string, string | undefined> = { ...process.env };
for (const [variable, saved] of Object.entries(SAVED_VARIABLES)) [env[variable], env[saved]] = [env[saved], undefined];
// Only what follows our own directory: what precedes it may be another wrapper that led here.
const path = (env.PATH ?? "").split(delimiter);
const behind = path.slice(path.findLastIndex((directory) => dirname(directory) === dirname(socketPath)) + 1);
const core =
  findProgram(name, { PATH: behind.join(delimiter) }) ??
  findProgram(name, { PATH: path.filter((each) => dirname(each) !== dirname(socketPath)).join(delimiter) });

const socket = connect(socketPath).on("error", () => {});
const closed = new Promise((resolve) => socket.on("close", resolve));
const send = (message: CoreInvocation | WrapperReport): void => void socket.write(`${JSON.stringify(message)}\n`);

/** As `replay` itself exits when it refuses. It has said why. */
const REFUSED = 125;

async function askPermission(program: string): Promise<WrapperReply> {
  send({ command: [name, ...args], core: program, cwd: process.cwd(), env });
  const lines = createInterface({ input: socket }).on("error", () => {});
  const reply = await Promise.race([once(lines, "line").catch(() => undefined), closed.then(() => undefined)]);
  if (!reply) process.stderr.write(`tfwire: the recorder is gone, so this ${name} command is not recorded\n`);
  return reply ? JSON.parse(String(reply[0])) : { env };
}

try {
  if (!core) throw new Error(`${name} is not on PATH`);
  const reply = await askPermission(core);
  if (!reply.env) process.exit(REFUSED);
  const { child, exited } = startCommand([core, ...args], reply.env);
  send({ pid: child.pid ?? 0 });
  const exit = await exited;
  send({ exit });
  await closed;
  if (exit.signal) process.kill(process.pid, exit.signal);
  process.exitCode = statusFromExit(exit);
} catch (error) {
  process.stderr.write(`tfwire: ${reasonOf(error)}\n`);
  socket.destroy();
  process.exitCode = 127;
}
