import { once } from "node:events";
import { type AddressInfo, connect, type Server, type Socket } from "node:net";
import { type Endpoint, splitHostPort } from "../protocol/handshake.js";
import { type MutualTls, secureAsClient } from "./tls.js";

export const ANY_LOOPBACK_PORT: Endpoint = { network: "tcp", address: "127.0.0.1:0" };

function netOptions({ network, address }: Endpoint): { path: string } | { host: string; port: number } {
  return (network === "tcp" && splitHostPort(address)) || { path: address };
}

/** Returns where the server listens, which for port 0 is not what was asked. */
export async function listen(server: Server, endpoint: Endpoint): Promise<Endpoint> {
  await once(server.listen(netOptions(endpoint)), "listening");
  return endpoint.network === "unix"
    ? endpoint
    : { network: "tcp", address: `127.0.0.1:${(server.address() as AddressInfo).port}` };
}

/** Connects as core does: in plaintext or, given the plugin's certificate, by mutual TLS that trusts only that. */
export async function connectTo(endpoint: Endpoint, tls?: MutualTls): Promise<Socket> {
  const socket = connect(netOptions(endpoint));
  await once(socket, "connect");
  // Whoever uses the socket learns of a failure when it closes.
  socket.setNoDelay().on("error", () => {});
  return tls ? secureAsClient(socket, tls) : socket;
}
