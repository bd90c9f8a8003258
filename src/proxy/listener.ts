import { createServer, type Server, type Socket } from "node:net";
import { listen } from "../plugin/sockets.js";
import { type MutualTls, secureServer } from "../plugin/tls.js";
import type { Endpoint } from "../protocol/handshake.js";
import { debug, logFailure } from "../system/debug.js";
import { within } from "../system/timers.js";

/** Accepts core's connections, and gives each to an engine. */
export class Listener {
  private readonly server: Server;
  private readonly sockets = new Set<Socket>();
  private readonly connections = new Set<Promise<void>>();

  /**
   * `serve` resolves when it has finished with a connection. With `tls`, only the holder of core's certificate is
   * accepted. Without it, the listener serves plaintext.
   */
  constructor(
    private readonly serve: (core: Socket) => Promise<void>,
    tls?: MutualTls,
  ) {
    const accept = (socket: Socket): void => this.accept(socket);
    this.server = tls ? secureServer(tls, accept) : createServer(accept);
    // This is the socket under TLS, so that `close` also reaches a connection that is still in its handshake.
    this.server.on("connection", (socket) => {
      socket.setNoDelay();
      this.sockets.add(socket);
      socket.on("close", () => this.sockets.delete(socket));
    });
  }

  listen(endpoint: Endpoint): Promise<Endpoint> {
    return listen(this.server, endpoint);
  }

  /** Gives open connections `graceMs` to end by themselves, closes the rest, and waits for their last events. */
  async close(graceMs = 0): Promise<void> {
    this.server.close();
    if (graceMs > 0) await within(graceMs, Promise.all(this.connections));
    for (const socket of this.sockets) socket.destroy();
    await Promise.all(this.connections);
  }

  private accept(core: Socket): void {
    core.on("error", logFailure("keep core's connection"));
    const served: Promise<void> = this.serve(core)
      .catch((error: unknown) => {
        // Core reports the lost connection. It would wait for ever on one that nothing serves.
        debug("could not serve core's connection", error);
        core.destroy();
      })
      .finally(() => this.connections.delete(served));
    this.connections.add(served);
  }
}
