import { join } from "node:path";
import type { AddonFactory } from "../addons/index.js";
import { reasonOf, TfwireError } from "../errors.js";
import { ANY_LOOPBACK_PORT, connectTo } from "../plugin/sockets.js";
import type { Endpoint } from "../protocol/handshake.js";
import type { Listener } from "../proxy/listener.js";
import { makePrivateDirectory, removeDirectory } from "../system/private-directory.js";
import { fullAddress } from "../terraform/provider-address.js";
import { formatReattach, type Reattachment } from "../terraform/reattach.js";
import { AttachedSessions } from "./attached-sessions.js";
import { proxyRunningProvider } from "./reattach.js";
import { Recorder } from "./recorder.js";

export interface AttachOptions {
  readonly recording: string;
  /** Whether to listen on loopback TCP, which any local user can reach, and not on a private socket. */
  readonly tcp: boolean;
  /** Called when a session seems to be over. */
  readonly onSession: (calls: number) => void;
  readonly warn: (message: string) => void;
  /** The addon that changes calls, if the user has asked for that. */
  readonly injector?: AddonFactory;
}

export interface Attachment {
  /** The `TF_REATTACH_PROVIDERS` value for core. */
  readonly value: string;
  close(): Promise<void>;
}

async function assertReachable({ provider, endpoint }: Reattachment): Promise<void> {
  try {
    const socket = await connectTo(endpoint);
    socket.destroy();
  } catch (cause) {
    throw new TfwireError(
      `cannot reach ${provider} at ${endpoint.address}: ${reasonOf(cause)}`,
      "A provider prints a new address each time that it starts.",
      { cause },
    );
  }
}

/** Records providers that are already running, until the result is closed. */
export async function attach(targets: readonly Reattachment[], options: AttachOptions): Promise<Attachment> {
  const { recording, tcp, onSession, warn, injector } = options;
  if (targets.length === 0) throw new TfwireError("the TF_REATTACH_PROVIDERS value names no provider");
  const providers = targets.map((target) => ({ target, address: fullAddress(target.provider, "terraform") }));
  for (const target of targets) await assertReachable(target);

  const recorder = await Recorder.start({
    recording,
    tell: warn,
    injector,
    onWriteFailure: (failure) => warn(`not everything is being recorded: ${failure.message}`),
  });
  const sessions = new AttachedSessions(recorder, onSession);
  const directory = tcp ? undefined : makePrivateDirectory();
  const proxies: Listener[] = [];
  const entries: Reattachment[] = [];
  for (const [index, { target, address }] of providers.entries()) {
    const proxy = proxyRunningProvider(address, target.endpoint, sessions);
    const at: Endpoint = directory ? { network: "unix", address: join(directory, `${index}.sock`) } : ANY_LOOPBACK_PORT;
    proxies.push(proxy);
    entries.push({ ...target, endpoint: await proxy.listen(at) });
  }

  return {
    value: formatReattach(entries),
    close: async () => {
      await Promise.all(proxies.map((proxy) => proxy.close()));
      sessions.endSession();
      await recorder.close();
      if (directory) removeDirectory(directory);
    },
  };
}
