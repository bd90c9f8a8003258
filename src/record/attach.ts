import { join } from "node:path";
import { reasonOf, TfwireError } from "../errors.js";
import { makePrivateDirectory, removeDirectory } from "../plugin/private-directory.js";
import { ANY_LOOPBACK_PORT, connectTo } from "../plugin/sockets.js";
import { isMainSchema, methodAt } from "../protocol/methods.js";
import { WriteQueue } from "../store/write-queue.js";
import { now, SessionWriter } from "../store/writer.js";
import { fullAddress } from "../terraform/provider-address.js";
import { formatReattach, type Reattachment } from "../terraform/reattach.js";
import { proxyRunning } from "./reattach-proxy.js";

export interface AttachOptions {
  readonly recording: string;
  /** Listen on loopback TCP, which any local user can reach, rather than on a private socket. */
  readonly tcp: boolean;
  readonly onSession: (calls: number) => void;
  readonly warn: (message: string) => void;
}

export interface Attachment {
  /** The `TF_REATTACH_PROVIDERS` value for core. */
  readonly value: string;
  close(): Promise<void>;
}

/** A session is over when core has held no connection for this long. */
const IDLE_MS = 1000;

/** Tells core's commands apart, which we cannot see: each asks for a schema first, with no connection open. */
class Commands {
  private current: SessionWriter | undefined;
  private connections = 0;
  private idle: { timer: NodeJS.Timeout; since: number } | undefined;

  constructor(
    private readonly queue: WriteQueue,
    private readonly onSession: (calls: number) => void,
  ) {}

  connected(firstPath: string): SessionWriter {
    if (this.connections++ === 0 && isMainSchema(methodAt(firstPath))) this.end();
    clearTimeout(this.idle?.timer);
    this.idle = undefined;
    this.current ??= new SessionWriter(this.queue, {
      run: null,
      command: [],
      directory: process.cwd(),
      workspace: "default",
    });
    return this.current;
  }

  disconnected(): void {
    if (--this.connections === 0) this.idle = { timer: setTimeout(() => this.end(), IDLE_MS), since: now() };
  }

  end(): void {
    clearTimeout(this.idle?.timer);
    this.current?.end({ exitCode: null, signal: null }, this.idle?.since);
    if (this.current) this.onSession(this.current.callCount);
    this.current = undefined;
  }
}

/** Records providers that are already running, until closed. */
export async function attach(
  targets: readonly Reattachment[],
  { recording, tcp, onSession, warn }: AttachOptions,
): Promise<Attachment> {
  if (targets.length === 0) throw new TfwireError("the TF_REATTACH_PROVIDERS value names no provider");
  const addresses = targets.map(({ provider }) => fullAddress(provider, "terraform"));
  for (const { provider, endpoint } of targets) {
    const socket = await connectTo(endpoint).catch((cause: unknown) => {
      throw new TfwireError(
        `cannot reach ${provider} at ${endpoint.address}: ${reasonOf(cause)}`,
        "A provider prints a new address each time that it starts.",
        { cause },
      );
    });
    socket.destroy();
  }

  const directory = tcp ? undefined : makePrivateDirectory();
  const queue = new WriteQueue(recording, (failure) => warn(`not everything is being recorded: ${failure.message}`));
  const commands = new Commands(queue, onSession);
  const hooks = { sessionFor: (path: string) => commands.connected(path), onDisconnect: () => commands.disconnected() };
  const proxies = await Promise.all(
    targets.map((target, index) =>
      proxyRunning(
        target,
        addresses[index] ?? "",
        directory ? { network: "unix", address: join(directory, `${index}.sock`) } : ANY_LOOPBACK_PORT,
        hooks,
      ),
    ),
  );
  return {
    value: formatReattach(proxies.map(({ entry }) => entry)),
    close: async () => {
      await Promise.all(proxies.map((proxy) => proxy.close()));
      commands.end();
      await queue.close();
      if (directory) removeDirectory(directory);
    },
  };
}
