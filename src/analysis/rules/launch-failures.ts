/**
 * Sorts out what went wrong with a launch, so that each failure is reported by one rule only. A failed handshake
 * explains everything else in its launch, and a crash explains the calls that it cut off.
 */
import { CANCELLED_BY_CORE, type Call, DROPPED_BY, type Launch } from "../../model/records.js";
import { sessionVerdict } from "../../model/verdict.js";
import { type HandshakeFault, isFault, parseHandshake } from "../../protocol/handshake.js";
import { isMainSchema } from "../../protocol/methods.js";
import { DROPPED, PENDING } from "../../protocol/status.js";
import { NULL, number, string, type Value } from "../../values/value.js";
import type { CallEntry } from "../sources.js";
import type { LaunchCalls } from "./rule.js";

export const EXIT_DETAILS = {
  exit_status: "the provider's exit status, or null",
  signal: "the signal that killed the provider, or null",
};

export function exitDetails({ exitCode, signal }: Launch): Record<keyof typeof EXIT_DETAILS, Value> {
  return { exit_status: exitCode === null ? NULL : number(exitCode), signal: signal === null ? NULL : string(signal) };
}

/** How a provider ended, as the rest of a sentence that starts with "The provider". */
export function describeExit({ exitCode, signal }: Launch): string {
  if (signal) return `was killed by ${signal}`;
  return exitCode === null ? "ended with no known exit status" : `exited with status ${exitCode}`;
}

/** A wrong handshake, or a correct one after which the connection failed. */
type StartUpFault = Omit<HandshakeFault, "field"> & { readonly field: HandshakeFault["field"] | "connection" };

/** Why Terraform could not start talking to a provider, if it could not. */
export function handshakeFault(launchCalls: LaunchCalls): StartUpFault | undefined {
  const { launch, entries } = launchCalls;
  if (entries.some(({ status }) => status === "OK")) return undefined;
  if (launch.handshake === null && !wasHandshakeDue(launchCalls)) return undefined;
  const result = parseHandshake(launch.handshake ?? "", launch.mutualTls);
  if (isFault(result)) return result;
  return launch.error ? { field: "connection", problem: launch.error, advice: "" } : undefined;
}

/** Whether a provider that printed no handshake should have printed one. */
function wasHandshakeDue({ launch, session }: LaunchCalls): boolean {
  const wasAlreadyRunning = launch.binary === null || launch.readyAt !== null;
  const isStillStarting = launch.endedAt === null && session.live;
  // Terraform stopped the provider early, and succeeded without it.
  const wasNotNeeded = launch.exitCode === null && sessionVerdict(session) === "success";
  return !wasAlreadyRunning && !isStillStarting && !wasNotNeeded;
}

/** Whether the provider's process ended with an error status or a signal, before core had asked it to shut down. */
export function exitedUnexpectedly({ launch, entries }: LaunchCalls): boolean {
  const exitedAbnormally = launch.signal !== null || (launch.exitCode ?? 0) !== 0;
  return exitedAbnormally && !entries.some(({ method }) => method.kind === "Shutdown");
}

/** Terraform cancels a query once it has enough results, which is no failure. */
export function isFinishedQuery({ status, method }: CallEntry): boolean {
  return status === "CANCELLED" && method.kind === "ListResource";
}

/**
 * The calls that were in flight when the provider went away. Core cancels its calls when the provider's process exits,
 * and on a busy machine that can reach the recorder before the end of the provider's connection does.
 */
export function callsCutOff(launchCalls: LaunchCalls): CallEntry[] {
  const { entries, sources } = launchCalls;
  const hasProviderDied = exitedUnexpectedly(launchCalls);
  return entries.filter((entry) => {
    const { id, method, status } = entry;
    if (method.role === "plumbing" || isFinishedQuery(entry)) return false;
    if (status === DROPPED) return sources.call(id).statusMessage === DROPPED_BY.provider;
    return hasProviderDied && status === "CANCELLED" && sources.call(id).statusMessage === CANCELLED_BY_CORE;
  });
}

/**
 * The calls that may have failed for a reason other than a crash or a failed handshake. Schema calls are included even
 * if their status is OK, because Terraform may still have refused the response for its size.
 */
export function possiblyFailedCalls(launchCalls: LaunchCalls): { entry: CallEntry; call: Call }[] {
  const { entries, sources } = launchCalls;
  if (handshakeFault(launchCalls)) return [];
  const cutOff = new Set(callsCutOff(launchCalls));
  return entries
    .filter(({ method, status }) => method.role !== "plumbing" && (status !== "OK" || isMainSchema(method)))
    .filter((entry) => !cutOff.has(entry))
    .map((entry) => ({ entry, call: sources.call(entry.id) }));
}

/** Whether a call has no answer at all, not even an error status from the provider. */
export function isUnanswered({ status }: Call): boolean {
  return status === PENDING || status === DROPPED || status === "CANCELLED";
}
