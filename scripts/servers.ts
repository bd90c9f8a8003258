/** The servers that scenarios talk to, each on a free loopback port. */

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { ANY_LOOPBACK_PORT, connectTo, listen } from "../src/plugin/sockets.js";
import { condaClient, installAt, MOTO, POSTGRESQL, program } from "./toolbox.js";
import { isOutOfReach, UNPRIVILEGED_ID } from "./unprivileged.js";

export interface RunningServer {
  /** What a scenario needs in its environment to find the server. */
  readonly env: Readonly<Record<string, string>>;
  close(): Promise<void>;
}

async function listenAnywhere(server: ReturnType<typeof createServer>): Promise<string> {
  return (await listen(server, ANY_LOOPBACK_PORT)).address.replace(/.*:/, "");
}

/** An in-memory JSON store for the restapi provider. Bodies are kept as text, so that it rounds no number. */
export async function startObjectStore(): Promise<RunningServer> {
  const objects = new Map<string, string>();
  const server = createServer(async (request, response) => {
    const key = new URL(request.url ?? "", "http://localhost").pathname.split("/")[2];
    const body = await text(request);
    if (request.method === "DELETE") objects.delete(key ?? "");
    else if (body) objects.set(JSON.parse(body).id, body);
    const answer =
      request.method !== "GET" ? body || "{}" : key ? objects.get(key) : `[${[...objects.values()].join(",")}]`;
    response.writeHead(answer ? 200 : 404, { "content-type": "application/json" }).end(answer ?? "{}");
  });
  return {
    env: { TF_VAR_port: await listenAnywhere(server) },
    close: async () => server.close().closeAllConnections(),
  };
}

async function startProcess(
  binary: string,
  args: (port: string) => string[],
  uid?: number,
): Promise<{ port: string; stop: () => Promise<void> }> {
  const probe = createServer();
  const port = await listenAnywhere(probe);
  await once(probe.close(), "close");
  const child = spawn(binary, args(port), { stdio: "ignore", cwd: tmpdir(), uid, gid: uid });
  const exited = once(child, "exit");
  for (let isUp = false; !isUp; await sleep(200)) {
    if (child.exitCode !== null) throw new Error(`${binary} exited with ${child.exitCode}`);
    isUp = await connectTo({ network: "tcp", address: `127.0.0.1:${port}` }).then(
      (socket) => socket.destroy().destroyed,
      () => false,
    );
  }
  return { port, stop: async () => void (child.kill("SIGINT") && (await exited)) };
}

export async function startPostgres(): Promise<RunningServer> {
  const uid = UNPRIVILEGED_ID;
  const directory = mkdtempSync(join(tmpdir(), "postgres-"));
  const [data, password] = [join(directory, "data"), join(directory, "password")];
  const [usual, client] = [join(program(POSTGRESQL, "postgres"), "../.."), condaClient()];
  // Its programs have their prefix built in, so a copy would not do.
  const prefix = client && isOutOfReach(usual) ? installAt(client, POSTGRESQL, join(directory, "prefix")) : usual;
  writeFileSync(password, "CANARY-provider-password\n");
  if (uid) chownSync(directory, uid, uid);
  execFileSync(
    join(prefix, "bin/initdb"),
    ["-D", data, "-U", "postgres", "-A", "scram-sha-256", "--no-sync", `--pwfile=${password}`],
    { uid, gid: uid, cwd: directory },
  );
  const { port, stop } = await startProcess(
    join(prefix, "bin/postgres"),
    (free) => ["-D", data, "-p", free, "-h", "127.0.0.1", "-k", "", "-F"],
    uid,
  );
  return {
    env: { TF_VAR_port: port },
    close: () => stop().then(() => rmSync(directory, { recursive: true, force: true })),
  };
}

export async function startMoto(): Promise<RunningServer> {
  const { port, stop } = await startProcess(program(MOTO, "moto_server"), (free) => ["-H", "127.0.0.1", "-p", free]);
  return {
    env: { TF_VAR_port: port, AWS_EC2_METADATA_DISABLED: "true", AWS_ENDPOINT_URL: `http://127.0.0.1:${port}` },
    close: stop,
  };
}
