import { join } from "node:path";
import { reasonOf, TfwireError } from "../errors.js";
import { ANY_LOOPBACK_PORT, connectTo } from "../plugin/sockets.js";
import { WriteQueue } from "../store/write-queue.js";
import { makePrivateDirectory, removeDirectory } from "../system/private-directory.js";
import { fullAddress } from "../terraform/provider-address.js";
import { formatReattach, type Reattachment } from "../terraform/reattach.js";
import { AttachedSessions } from "./attached-sessions.js";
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
  const sessions = new AttachedSessions(queue, onSession);
  const proxies = await Promise.all(
    targets.map((target, index) =>
      proxyRunning(
        target,
        addresses[index] ?? "",
        directory ? { network: "unix", address: join(directory, `${index}.sock`) } : ANY_LOOPBACK_PORT,
        sessions,
      ),
    ),
  );
  return {
    value: formatReattach(proxies.map(({ entry }) => entry)),
    close: async () => {
      await Promise.all(proxies.map((proxy) => proxy.close()));
      sessions.end();
      await queue.close();
      if (directory) removeDirectory(directory);
    },
  };
}
