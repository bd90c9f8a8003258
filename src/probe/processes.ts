/** The provider's processes. Core starts one for each walk. The probe keeps one for each set of settings, to be quick. */
import { type DecodedCall, hasSucceeded } from "../model/records.js";
import type { ProviderClient } from "../plugin/client.js";
import { type Diagnostic, diagnosticsIn } from "../protocol/diagnostics.js";
import { exact } from "../values/plain.js";
import { withSetsInOrder } from "../values/set-order.js";
import { object, type Value } from "../values/value.js";
import type { Settings } from "./seed.js";

/** A process, and the calls that configured it. If the last of those failed, it can take no others. */
export interface Process {
  readonly client: ProviderClient;
  readonly setUp: readonly DecodedCall[];
}

/** The recordings of a test suite can have other settings in every test. */
const MAX_PROCESSES = 8;

export function diagnosticText({ summary, detail }: Diagnostic): string {
  return [summary, detail].filter(Boolean).join(": ");
}

/** The provider's first error in a call, or else the call's status. */
export function errorOf({ call, response }: DecodedCall): string {
  const error = response.flatMap(diagnosticsIn).find(({ isError }) => isError);
  return error ? diagnosticText(error) : `${call.status} ${call.statusMessage}`.trim();
}

export class Processes {
  callCount = 0;
  private readonly running = new Map<Settings, Process>();
  private readonly open = new Set<ProviderClient>();

  constructor(
    private readonly launch: () => Promise<ProviderClient>,
    readonly timeoutMs: number,
  ) {}

  call(
    client: ProviderClient,
    method: string,
    request: Value,
    timeoutMs: number = this.timeoutMs,
  ): Promise<DecodedCall> {
    this.callCount += 1;
    return client.call(method, exact(withSetsInOrder(request)), timeoutMs);
  }

  /** A new process, which the caller has to close. */
  async start(settings: Value): Promise<Process> {
    const client = await this.launch();
    this.open.add(client);
    const setUp: DecodedCall[] = [];
    for (const method of ["ValidateProviderConfig", "ConfigureProvider"]) {
      if (setUp.every(({ call }) => hasSucceeded(call)))
        setUp.push(await this.call(client, method, object({ config: settings })));
    }
    return { client, setUp };
  }

  /** The running process for these settings, or a new one. */
  async with(settings: Settings): Promise<Process> {
    const known = this.running.get(settings);
    if (known) return known;
    const [oldest] = this.running.values();
    if (oldest && this.running.size >= MAX_PROCESSES) await this.close(oldest.client);
    const started = await this.start(settings.live);
    this.running.set(settings, started);
    return started;
  }

  /** Ends a process, so that the next call with its settings gets a new one. It may have been ended already. */
  async close(client: ProviderClient): Promise<void> {
    for (const [settings, process] of this.running) {
      if (process.client === client) this.running.delete(settings);
    }
    if (this.open.delete(client)) await client.close();
  }

  async closeAll(): Promise<void> {
    for (const client of this.open) await this.close(client);
  }
}
