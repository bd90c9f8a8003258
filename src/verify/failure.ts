import { violation } from "../analysis/rules/observe.js";
import type { Observation } from "../model/findings.js";
import type { Call } from "../model/records.js";
import type { ProviderClient } from "../plugin/client.js";
import { crashReport, crashSummary } from "../protocol/log-lines.js";
import { formatExit } from "../render/units.js";
import { within } from "../system/timers.js";
import { NULL, number, string } from "../values/value.js";

/** The gRPC statuses that a client sees when the provider's process dies during a call. */
const CONNECTION_LOST_STATUSES: ReadonlySet<string> = new Set(["UNAVAILABLE", "INTERNAL", "CANCELLED"]);

/** The exit of a provider that crashed is noticed a little later than the loss of its connection. */
const EXIT_WAIT_MS = 1000;

/** Describes a live call whose gRPC status is not OK: as a `crash` if the provider has exited, else as an `rpc-error`. */
export async function describeFailedCall(call: Call, { plugin }: ProviderClient): Promise<Observation> {
  const { method, status, statusMessage } = call;
  const exit = await within(CONNECTION_LOST_STATUSES.has(status) ? EXIT_WAIT_MS : 0, plugin.exited);
  if (!exit) {
    return violation({ rule: "rpc-error" }, `${method.name} failed with ${status}: ${statusMessage}`, {
      details: { status: string(status) },
    });
  }
  const summary = `The provider crashed in ${method.name} (${formatExit(exit)})`;
  const exitStatus = exit.exitCode === null ? NULL : number(exit.exitCode);
  const panic = crashReport(plugin.stderr);
  if (!panic) {
    return violation({ rule: "crash" }, `${summary}.`, {
      details: { stderr: string(plugin.stderr), exit_status: exitStatus },
    });
  }
  return violation({ rule: "crash" }, `${summary}: ${crashSummary(panic)}.`, {
    details: { panic: string(panic), exit_status: exitStatus },
  });
}
