/**
 * Sorts out what went wrong with a launch, so that each failure is reported by one rule only. A crash explains the calls
 * that it cut off, and a start that failed explains everything else in its launch.
 */
import { hasUnwoundRequest } from "../../model/logged-requests.js";
import { plainOutput, printedLines } from "../../model/logs.js";
import { CANCELLED_BY_CORE, type Call, DROPPED_BY, type Launch } from "../../model/records.js";
import { processVerdict, sessionVerdict } from "../../model/verdict.js";
import { type HandshakeFault, isFault, parseHandshake } from "../../protocol/handshake.js";
import { crashReport, crashSummary, hasQuitReport, lastError, reportKind } from "../../protocol/log-lines.js";
import { isMainSchema } from "../../protocol/methods.js";
import { DROPPED } from "../../protocol/status.js";
import { NULL, number, string, type Value } from "../../values/value.js";
import type { CallEntry, Sources } from "../sources.js";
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

/** A sentence that says how and when a provider ended, and quotes what it said. */
export function describeDeath(launch: Launch, when: string, words: string | null | undefined): string {
  const quote = words ? `: ${words.trim().replace(/\.$/, "")}` : "";
  return `The provider ${describeExit(launch)}${when}${quote}.`;
}

/** The signals that a process brings on itself. Any other is sent by a user or by the system. */
const FAULT_SIGNALS: readonly string[] = ["SIGSEGV", "SIGBUS", "SIGILL", "SIGFPE", "SIGABRT", "SIGTRAP"];

/** A provider's process that died, and what it said. */
export interface Death {
  /** Its plain output on stderr. */
  readonly stderr: string;
  readonly panic: string | undefined;
  /** Set if only its log shows a panic. The provider then ran in a test, whose stderr tfwire does not see. */
  readonly hasPanickedInTest?: boolean;
  /** The one line of its output that best says what went wrong. */
  readonly summary: string | undefined;
  /** The signal with which a user or the system ended it, if one did. */
  readonly outsideSignal: string | undefined;
}

/** Several rules ask, and the answer can take a pass over the launch's whole log. */
const deaths = new WeakMap<LaunchCalls, Death | undefined>();

/** How the provider died before core was done with it, if the recording shows that it did. */
function deathOf(launchCalls: LaunchCalls): Death | undefined {
  if (!deaths.has(launchCalls)) deaths.set(launchCalls, findDeath(launchCalls));
  return deaths.get(launchCalls);
}

function findDeath(launchCalls: LaunchCalls): Death | undefined {
  const { launch, session, entries, sources } = launchCalls;
  const wasShutDown = entries.some(({ method }) => method.kind === "Shutdown");
  const hasOutlivedCore = session.signal !== null && entries.some((entry) => wasDroppedBy("core", entry, sources));
  const hasFailed = processVerdict(launch) === "failure" && !wasShutDown && !hasOutlivedCore;
  const hasDroppedCalls = entries.some((entry) => wasLostWithProvider(entry, launchCalls));
  const hasNeverServed = !wasShutDown && !hasAnswered(launchCalls);
  if (!hasFailed && !hasDroppedCalls && !hasNeverServed) return undefined;

  const stderr = plainOutput(sources, launch.id, "stderr");
  const panic = reportOfDeath(launch, stderr);
  if (!panic && hasPanickedInTest(launchCalls)) {
    return { stderr, panic, hasPanickedInTest: true, summary: undefined, outsideSignal: undefined };
  }
  const outsideSignal = panic ? undefined : outsideSignalOf(launch, stderr);
  const error = lastError(hasFailedToStart(launchCalls) ? wholeStderr(launchCalls) : stderr);
  // A closed connection alone proves nothing: a debugger that stops or restarts a provider closes it too.
  const hasExitedInCall =
    launch.exitCode !== null && entries.some((entry) => wasDroppedBeforeShutdown(entry, launchCalls));
  // go-plugin logs its error and exits with 0 if it cannot listen.
  const hasGivenUp = launch.exitCode === 0 && launch.handshake === null && hasNeverServed && error !== undefined;
  if (!hasFailed && !hasExitedInCall && !hasGivenUp && !panic) return undefined;
  if (panic) return { stderr, panic, summary: crashSummary(panic), outsideSignal };
  return { stderr, panic, summary: outsideSignal ? undefined : error, outsideSignal };
}

/**
 * Whether core was killed while it used a provider that was already running. That happens when the process of an
 * acceptance test ends: the provider runs in it, and the test library has the system kill core at that moment. Which
 * of the two connections the recorder then sees close first is a matter of chance, so no finding may depend on it.
 */
export function mayHaveEndedWithTest({ launch, session }: LaunchCalls): boolean {
  return launch.binary === null && session.signal === "SIGKILL";
}

/** Whether the provider's end may be what dropped a call. */
function wasLostWithProvider(entry: CallEntry, launchCalls: LaunchCalls): boolean {
  const { sources } = launchCalls;
  if (wasDroppedBy("provider", entry, sources)) return true;
  return mayHaveEndedWithTest(launchCalls) && wasDroppedBy("core", entry, sources);
}

/** Of the providers that were already running, only those in an acceptance test have a log. */
function hasPanickedInTest(launchCalls: LaunchCalls): boolean {
  const { launch, entries, sources } = launchCalls;
  if (launch.binary !== null) return false;
  if (sources.knownCulprit?.(launch.id)) return true;
  const dropped = entries.filter((entry) => wasLostWithProvider(entry, launchCalls)).map(({ id }) => sources.call(id));
  if (!dropped[0]) return false;
  const lines = [...printedLines(sources, launch.id, dropped[0].startedAt)];
  return dropped.some((call) => hasUnwoundRequest(call, lines));
}

/** With its JSON log lines, because a provider may log its error as one. There are few before its first call. */
function wholeStderr({ launch, sources }: LaunchCalls): string {
  const chunks = [...sources.output(launch.id)].filter(({ stream }) => stream === "stderr");
  return chunks.map(({ text }) => text).join("");
}

/** The crash report in a provider's stderr, unless the provider outlived it and was then killed from outside. */
function reportOfDeath(launch: Launch, stderr: string): string | undefined {
  const report = crashReport(stderr);
  if (!report || reportKind(report) === "fatal") return report;
  return outsideSignalOf(launch, stderr) ? undefined : report;
}

function outsideSignalOf({ signal }: Launch, stderr: string): string | undefined {
  if (signal === null) return hasQuitReport(stderr) ? "SIGQUIT" : undefined;
  return FAULT_SIGNALS.includes(signal) ? undefined : signal;
}

function hasAnswered({ entries }: LaunchCalls): boolean {
  return entries.some(({ status }) => status === "OK");
}

function wasDroppedBy(side: keyof typeof DROPPED_BY, { id, method, status }: CallEntry, sources: Sources): boolean {
  return method.role !== "plumbing" && status === DROPPED && sources.call(id).statusMessage === DROPPED_BY[side];
}

/**
 * Whether the provider closed its connection during a call, before core had asked it to shut down. Core asks that when
 * it gives up on a call, as after a second Ctrl-C, and then either side can be the first to close.
 */
export function wasDroppedBeforeShutdown(entry: CallEntry, { entries, sources }: LaunchCalls): boolean {
  if (!wasDroppedBy("provider", entry, sources)) return false;
  const shutdown = entries.find(({ method }) => method.kind === "Shutdown");
  return !shutdown || shutdown.startedAt > (entry.endedAt ?? 0);
}

/**
 * The signal that ended the core command, and with it this launch. A terminal sends SIGHUP and SIGQUIT to core and its
 * providers alike, and under `wrap` only the provider's end is seen.
 */
export function commandSignal(launchCalls: LaunchCalls): string | undefined {
  const { session } = launchCalls;
  const death = deathOf(launchCalls);
  if (!death) return session.signal ?? undefined;
  const signal = death.outsideSignal;
  const isHangUp = signal === "SIGHUP" && session.exitCode === null;
  // Go exits with 2 on SIGQUIT.
  const isQuit = signal === "SIGQUIT" && (session.exitCode ?? 2) === 2;
  return signal === session.signal || isHangUp || isQuit ? signal : undefined;
}

/** The provider's death, unless it died together with core, or after a first line that core had refused. */
export function crashOf(launchCalls: LaunchCalls): Death | undefined {
  const death = deathOf(launchCalls);
  if (!death || commandSignal(launchCalls)) return undefined;
  // Core kills a provider at a wrong first line, so whether it gets to exit by itself is a matter of chance.
  return death.panic || !wrongFirstLine(launchCalls) ? death : undefined;
}

/** Whether core never got to use the provider. */
export function hasFailedToStart(launchCalls: LaunchCalls): boolean {
  const { launch, entries } = launchCalls;
  const hasCalls = entries.some(({ method }) => method.role !== "plumbing");
  const isMissingHandshake = launch.handshake === null && launch.readyAt === null && !hasCalls;
  const wasRefused = launch.error !== null || wrongFirstLine(launchCalls) !== undefined;
  return launch.binary !== null && !hasAnswered(launchCalls) && (isMissingHandshake || wasRefused);
}

/** A wrong handshake, or a correct one after which the connection failed. */
type StartUpFault = Omit<HandshakeFault, "field"> & { readonly field: HandshakeFault["field"] | "connection" };

function faultIn(line: string, { mutualTls }: Launch): HandshakeFault | undefined {
  const result = parseHandshake(line, mutualTls);
  return isFault(result) ? result : undefined;
}

function wrongFirstLine(launchCalls: LaunchCalls): HandshakeFault | undefined {
  const { launch } = launchCalls;
  return launch.handshake === null || hasAnswered(launchCalls) ? undefined : faultIn(launch.handshake, launch);
}

/** Why Terraform could not start talking to a provider that has not crashed, if it could not. */
export function handshakeFault(launchCalls: LaunchCalls): StartUpFault | undefined {
  const { launch } = launchCalls;
  if (hasAnswered(launchCalls) || crashOf(launchCalls)) return undefined;
  const wrongLine = wrongFirstLine(launchCalls);
  if (wrongLine) return wrongLine;
  const wasCutShort = launch.exitCode !== 0 && commandSignal(launchCalls) !== undefined;
  if (wasCutShort) return undefined;
  if (launch.handshake === null) return wasHandshakeDue(launchCalls) ? faultIn("", launch) : undefined;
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

/** Terraform cancels a query once it has enough results, which is no failure. */
export function isFinishedQuery({ status, method }: CallEntry): boolean {
  return status === "CANCELLED" && method.kind === "ListResource";
}

/**
 * The calls that were in flight when the provider crashed. Core cancels its calls when the provider's process exits,
 * and on a busy machine that can reach the recorder before the end of the provider's connection does.
 */
export function callsCutOff(launchCalls: LaunchCalls): CallEntry[] {
  const { entries, sources } = launchCalls;
  if (!crashOf(launchCalls)) return [];
  return entries.filter((entry) => {
    const { id, method, status } = entry;
    if (wasLostWithProvider(entry, launchCalls)) return true;
    if (method.role === "plumbing" || isFinishedQuery(entry)) return false;
    return status === "CANCELLED" && sources.call(id).statusMessage === CANCELLED_BY_CORE;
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
