import { once } from "node:events";
import { type AddressInfo, connect, type Server, type Socket } from "node:net";
import { type Endpoint, splitHostPort } from "../protocol/handshake.js";
import { logFailure } from "../system/debug.js";
import { type CoreDemands, connectAsCore } from "./connect-as-core.js";
import type { MutualTls } from "./tls.js";

export const ANY_LOOPBACK_PORT: Endpoint = { network: "tcp", address: "127.0.0.1:0" };

function netOptions({ network, address }: Endpoint): { path: string } | { host: string; port: number } {
  const hostAndPort = network === "tcp" ? splitHostPort(address) : undefined;
  return hostAndPort ?? { path: address };
}

/** Starts a server, and returns where it listens. For port 0 that has the port which the system chose. */
export async function listen(server: Server, endpoint: Endpoint): Promise<Endpoint> {
  await once(server.listen(netOptions(endpoint)), "listening");
  return endpoint.network === "unix"
    ? endpoint
    : { network: "tcp", address: `127.0.0.1:${(server.address() as AddressInfo).port}` };
}

/** Connects as core does: in plaintext or, given the plugin's certificate, by mutual TLS that trusts only that. */
export async function connectTo(endpoint: Endpoint, tls?: MutualTls, coreDemands?: CoreDemands): Promise<Socket> {
  const socket = tls ? await connectAsCore(netOptions(endpoint), tls, coreDemands) : connect(netOptions(endpoint));
  if (socket.connecting) await once(socket, "connect");
  socket.setNoDelay();
  // An error also closes the socket, which is how its user learns of it.
  socket.on("error", logFailure("keep a connection to a plugin"));
  return socket;
}
