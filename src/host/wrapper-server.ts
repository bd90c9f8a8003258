/** The supervisor's end of the socket on which wrappers report. */
import { createServer, type Socket } from "node:net";
import { createInterface } from "node:readline";
import type { Exit } from "../model/records.js";
import { debug, logFailure } from "../system/debug.js";
import { sendSignal } from "../system/processes.js";
import {
  type CoreInvocation,
  type OpenSession,
  type WrapperReply,
  type WrapperReport,
  wrapperSocket,
} from "./wrappers.js";

type BeginSession = (invocation: CoreInvocation) => Promise<OpenSession>;

async function serveWrapper(socket: Socket, begin: BeginSession): Promise<void> {
  let session: OpenSession | undefined;
  let corePid: number | undefined;
  let exit: Exit | undefined;
  try {
    for await (const line of createInterface({ input: socket })) {
      if (!session) {
        // A supervisor that refuses a command tells the user why.
        session = await begin(JSON.parse(line)).catch(logFailure("begin a core command"));
        const reply: WrapperReply = { env: session?.env ?? null, args: session?.args };
        socket.write(`${JSON.stringify(reply)}\n`);
        continue;
      }
      const report: WrapperReport = JSON.parse(line);
      if ("pid" in report) corePid = report.pid;
      else exit = report.exit;
      if (exit) break;
    }
  } catch (error) {
    debug("a wrapper broke off, and counts as killed", error);
  }
  // If the wrapper was killed, core is killed too, because the signal was meant for core.
  if (!exit && corePid !== undefined) sendSignal(corePid, "SIGKILL");
  await session?.end(exit ?? { exitCode: null, signal: "SIGKILL" });
  // The wrapper waits for this, so that a script's next step cannot change the state before it has been read.
  socket.destroy();
}

/** Returns a function that waits for the core commands that are still running, and then stops serving. */
export function serveWrappers(directory: string, begin: BeginSession): () => Promise<void> {
  const active = new Set<Promise<unknown>>();
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    socket.on("error", (error) => {
      debug("the connection to a wrapper broke", error);
      // This ends the loop that reads its lines.
      socket.push(null);
    });
    const served: Promise<unknown> = serveWrapper(socket, begin).finally(() => active.delete(served));
    active.add(served);
  });
  // A wrapper that cannot connect runs core unrecorded, and tells the user so.
  server.on("error", logFailure("listen for wrappers"));
  server.listen(wrapperSocket(directory));
  return async () => {
    while (active.size > 0) await Promise.all(active);
    server.close();
  };
}
