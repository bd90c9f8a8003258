/** Launches the build, and decides for each recorded call whether it is sent. */
import { invalidSchema } from "../analysis/rules/definitions/invalid-schema.js";
import { observationOf } from "../analysis/rules/observe.js";
import { judgedBy } from "../analysis/rules/releases.js";
import { checkSchemas, describeFault } from "../analysis/rules/schema-validity.js";
import type { Core } from "../model/core.js";
import type { Observation } from "../model/findings.js";
import type { DecodedCall } from "../model/records.js";
import type { ProviderClient } from "../plugin/client.js";
import type { Method } from "../protocol/methods.js";
import type { Progress } from "../store/indexer.js";
import type { Skip, SkipReason } from "./live-calls.js";
import type { ProviderStatus, Verifier } from "./verifier.js";

export interface SendOptions {
  /** Also send reads and imports, which contact real infrastructure. */
  readonly read?: boolean;
  /** Also send reads, imports, and the calls that create, change and delete real objects. */
  readonly apply?: boolean;
  readonly onProgress?: Progress;
}

/** Why the options do not allow a call to be sent, if they do not. */
function whyWithheld({ role, subject }: Method, { read, apply }: SendOptions): SkipReason | undefined {
  if (subject === "stateStore") return "stateStore";
  if (role === "change" && !apply) return "needsApply";
  return role === "read" && !read && !apply ? "needsRead" : undefined;
}

/** What core refuses in the build's schemas. It is only a note if `core` may be a release that accepts it. */
export function schemaProblems({ schemas }: ProviderClient, core: Core): Observation[] {
  return checkSchemas(schemas)
    .map((fault) =>
      judgedBy(core, { message: `${describeFault(fault)}.`, path: fault.path, refusedBy: fault.refusedBy }),
    )
    .map((problem) => observationOf(invalidSchema, problem));
}

/**
 * Goes through the calls in recorded order. A provider is configured only once, so each recorded launch gets a process
 * of its own. The calls of different launches may interleave, and then several processes run at the same time.
 */
export async function sendCalls(
  calls: readonly DecodedCall[],
  verifier: Verifier,
  start: () => Promise<ProviderClient>,
  options: SendOptions,
): Promise<void> {
  const lastCallByLaunch = new Map(calls.map(({ call }) => [call.launch, call.id]));
  const running = new Map<number, ProviderClient>();
  const finished = new Map<number, Skip>();

  const send = async (decoded: DecodedCall): Promise<void> => {
    const { id, launch, method } = decoded.call;
    const client = running.get(launch) ?? (await start());
    running.set(launch, client);
    const reason = whyWithheld(method, options);
    let status: ProviderStatus = "usable";
    if (reason) verifier.skip(decoded, client, reason);
    else status = await verifier.verify(decoded, client);

    if (status === "unusable" || id === lastCallByLaunch.get(launch)) {
      running.delete(launch);
      finished.set(launch, { reason: "afterError", after: id });
      await client.close();
    }
  };

  try {
    for (const [index, decoded] of calls.entries()) {
      const skip = finished.get(decoded.call.launch);
      if (skip) verifier.lose(decoded.call, skip);
      else await send(decoded);
      options.onProgress?.(index + 1, calls.length);
    }
  } finally {
    for (const client of running.values()) await client.close();
  }
}
