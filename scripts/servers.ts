/** The servers that scenarios talk to, each on a free loopback port. */

import { execFileSync, spawn } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { chownSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { get } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { isExpected } from "../src/errors.js";
import { ANY_LOOPBACK_PORT, connectTo, listen } from "../src/plugin/sockets.js";
import { condaClient, ETCD, installAt, KUBERNETES, MOTO, POSTGRESQL, program, VAULT } from "./toolbox.js";
import { isOutOfReach, UNPRIVILEGED_ID } from "./unprivileged.js";

export interface RunningServer {
  /** What a scenario needs in its environment to find the server. */
  readonly env: Readonly<Record<string, string>>;
  close(): Promise<void>;
}

const STARTUP_POLL_MS = 200;

/** Listens on a free loopback port, and returns the port. */
async function listenAnywhere(server: ReturnType<typeof createServer>): Promise<string> {
  const { address } = await listen(server, ANY_LOOPBACK_PORT);
  return address.slice(address.lastIndexOf(":") + 1);
}

/** An in-memory JSON store for the restapi provider. Bodies are kept as text, so that it rounds no number. */
export async function startObjectStore(): Promise<RunningServer> {
  const objects = new Map<string, string>();
  /** One object, or with no id the list of all. */
  const read = (id: string | undefined): string | undefined =>
    id ? objects.get(id) : `[${[...objects.values()].join(",")}]`;
  const server = createServer(async (request, response) => {
    // The path is /COLLECTION or /COLLECTION/ID.
    const id = new URL(request.url ?? "", "http://localhost").pathname.split("/")[2];
    const body = await text(request);
    if (request.method === "DELETE") objects.delete(id ?? "");
    else if (body) objects.set(JSON.parse(body).id, body);
    const answer = request.method === "GET" ? read(id) : body || "{}";
    response.writeHead(answer ? 200 : 404, { "content-type": "application/json" }).end(answer ?? "{}");
  });
  return {
    env: { TF_VAR_port: await listenAnywhere(server) },
    close: async () => server.close().closeAllConnections(),
  };
}

/** Like `startObjectStore`, but it drops the fields that are null, and counts an object's writes in `revision`. */
export async function startNullDroppingStore(): Promise<RunningServer> {
  const objects = new Map<string, { revision: number }>();
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const sent = body ? JSON.parse(body, (_key, value) => value ?? undefined) : undefined;
    const id = sent?.id ?? request.url?.split("/").at(-1);
    if (sent) objects.set(id, { ...sent, revision: (objects.get(id)?.revision ?? 0) + 1 });
    const answer = objects.get(id);
    if (request.method === "DELETE") objects.delete(id);
    response.writeHead(answer ? 200 : 404, { "content-type": "application/json" }).end(JSON.stringify(answer ?? null));
  });
  return {
    env: { TF_VAR_port: await listenAnywhere(server) },
    close: async () => server.close().closeAllConnections(),
  };
}

/** Answers every path at once, except for `/stuck`, which it never answers. */
export async function startSilentServer(): Promise<RunningServer> {
  const server = createServer((request, response) => {
    if (request.url !== "/stuck") response.writeHead(200, { "content-type": "text/plain" }).end("ok");
  });
  return {
    env: { TF_VAR_port: await listenAnywhere(server) },
    close: async () => server.close().closeAllConnections(),
  };
}

/** The server of an `http` backend, with one state and one lock for each path. */
export async function startStateServer(): Promise<RunningServer> {
  const states = new Map<string, string>();
  const locks = new Map<string, string>();
  const server = createServer(async (request, response) => {
    const path = new URL(request.url ?? "", "http://localhost").pathname;
    const body = await text(request);
    const heldLock = locks.get(path);
    if (request.method === "LOCK" && heldLock) return void response.writeHead(423).end(heldLock);
    if (request.method === "LOCK") locks.set(path, body);
    if (request.method === "UNLOCK") locks.delete(path);
    if (request.method === "POST") states.set(path, body);
    const answer = request.method === "GET" ? states.get(path) : "";
    response.writeHead(answer === undefined ? 404 : 200).end(answer);
  });
  return {
    env: { STATE_SERVER: `http://127.0.0.1:${await listenAnywhere(server)}` },
    close: async () => server.close().closeAllConnections(),
  };
}

async function freePort(): Promise<string> {
  const server = createServer();
  const port = await listenAnywhere(server);
  await once(server.close(), "close");
  return port;
}

async function acceptsConnections(port: string): Promise<boolean> {
  try {
    const socket = await connectTo({ network: "tcp", address: `127.0.0.1:${port}` });
    socket.destroy();
    return true;
  } catch (error) {
    if (isExpected(error, ["ECONNREFUSED", "ECONNRESET"])) return false;
    throw error;
  }
}

/** Starts a server on a free port, and waits until it accepts connections. */
async function startProcess(
  binary: string,
  argsForPort: (port: string) => string[],
  uid?: number,
): Promise<{ port: string; stop: () => Promise<void> }> {
  const port = await freePort();
  const child = spawn(binary, argsForPort(port), { stdio: "ignore", cwd: tmpdir(), uid, gid: uid });
  const exited = once(child, "exit");
  let isListening = false;
  while (!isListening) {
    if (child.exitCode !== null) throw new Error(`${binary} exited with ${child.exitCode}`);
    isListening = await acceptsConnections(port);
    // Wait after a success too: PostgreSQL accepts connections a moment before it accepts queries.
    await sleep(STARTUP_POLL_MS);
  }
  const stop = async (): Promise<void> => {
    const wasRunning = child.kill("SIGINT");
    if (wasRunning) await exited;
  };
  return { port, stop };
}

/** With `trust`, it asks for no password. */
export async function startPostgres(
  authentication: "scram-sha-256" | "trust" = "scram-sha-256",
): Promise<RunningServer> {
  const uid = UNPRIVILEGED_ID;
  const directory = mkdtempSync(join(tmpdir(), "postgres-"));
  const data = join(directory, "data");
  const password = join(directory, "password");
  const client = condaClient();
  let prefix = join(program(POSTGRESQL, "postgres"), "../..");
  // If the unprivileged user cannot reach it, install it again. A copy would not work: its prefix is compiled in.
  if (client && isOutOfReach(prefix)) prefix = installAt(client, POSTGRESQL, join(directory, "prefix"));
  writeFileSync(password, "CANARY-provider-password\n");
  if (uid) chownSync(directory, uid, uid);
  execFileSync(
    join(prefix, "bin/initdb"),
    ["-D", data, "-U", "postgres", "-A", authentication, "--no-sync", `--pwfile=${password}`],
    { uid, gid: uid, cwd: directory },
  );
  const { port, stop } = await startProcess(
    join(prefix, "bin/postgres"),
    (port) => ["-D", data, "-p", port, "-h", "127.0.0.1", "-k", "", "-F"],
    uid,
  );
  return {
    env: { TF_VAR_port: port },
    close: () => stop().then(() => rmSync(directory, { recursive: true, force: true })),
  };
}

/** Starts moto, which imitates the AWS APIs. */
export async function startMoto(): Promise<RunningServer> {
  const { port, stop } = await startProcess(program(MOTO, "moto_server"), (port) => ["-H", "127.0.0.1", "-p", port]);
  return {
    env: { TF_VAR_port: port, AWS_EC2_METADATA_DISABLED: "true", AWS_ENDPOINT_URL: `http://127.0.0.1:${port}` },
    close: stop,
  };
}

export const VAULT_TOKEN = "test-root-token";

/** Starts Vault in development mode, which keeps everything in memory and has a KV engine at `secret/`. */
export async function startVault(): Promise<RunningServer> {
  const { port, stop } = await startProcess(program(VAULT), (port) => [
    "server",
    "-dev",
    "-dev-no-store-token",
    `-dev-root-token-id=${VAULT_TOKEN}`,
    `-dev-listen-address=127.0.0.1:${port}`,
  ]);
  // It accepts connections before it has mounted that engine.
  const engine = `http://127.0.0.1:${port}/v1/secret/config`;
  while (!(await fetch(engine, { headers: { "x-vault-token": VAULT_TOKEN } })).ok) await sleep(STARTUP_POLL_MS);
  return { env: { TF_VAR_port: port }, close: stop };
}

export const KUBERNETES_TOKEN = "test-admin-token";

/** The API server accepts connections some seconds before it has made the `default` namespace. */
async function hasDefaultNamespace(port: string): Promise<boolean> {
  const request = get(`https://127.0.0.1:${port}/api/v1/namespaces/default`, {
    headers: { authorization: `Bearer ${KUBERNETES_TOKEN}` },
    // The server has just made its own certificate.
    rejectUnauthorized: false,
  });
  const [response] = await once(request, "response");
  response.resume();
  return response.statusCode === 200;
}

/** Starts a Kubernetes API server and its etcd. There are no controllers and no nodes, so no pod ever runs. */
export async function startKubernetes(): Promise<RunningServer> {
  const directory = mkdtempSync(join(tmpdir(), "kubernetes-"));
  const tokens = join(directory, "tokens.csv");
  const key = join(directory, "service-account.pem");
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  writeFileSync(tokens, `${KUBERNETES_TOKEN},admin,admin,system:masters\n`);
  writeFileSync(key, privateKey.export({ type: "pkcs1", format: "pem" }));

  const etcd = await startProcess(program(ETCD), (port) => [
    `--data-dir=${join(directory, "etcd")}`,
    `--listen-client-urls=http://127.0.0.1:${port}`,
    `--advertise-client-urls=http://127.0.0.1:${port}`,
    "--listen-peer-urls=http://127.0.0.1:0",
  ]);
  const api = await startProcess(program(KUBERNETES, "kube-apiserver"), (port) => [
    `--etcd-servers=http://127.0.0.1:${etcd.port}`,
    `--secure-port=${port}`,
    "--bind-address=127.0.0.1",
    "--advertise-address=127.0.0.1",
    "--endpoint-reconciler-type=none",
    "--authorization-mode=RBAC",
    `--cert-dir=${directory}`,
    `--token-auth-file=${tokens}`,
    `--service-account-key-file=${key}`,
    `--service-account-signing-key-file=${key}`,
    "--service-account-issuer=https://127.0.0.1",
  ]);
  while (!(await hasDefaultNamespace(api.port))) await sleep(STARTUP_POLL_MS);
  return {
    env: { TF_VAR_port: api.port },
    close: async () => {
      await api.stop();
      await etcd.stop();
      rmSync(directory, { recursive: true, force: true });
    },
  };
}
