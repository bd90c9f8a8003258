/** Findings about processes and connections, not about values. */
import { minBy } from "../collections.js";
import type { Observation } from "../model/findings.js";
import { plainOutput } from "../model/logs.js";
import { type Call, DROPPED_BY, type Launch, type Session } from "../model/records.js";
import { isFault, parseHandshake } from "../protocol/handshake.js";
import { crashReport } from "../protocol/log-lines.js";
import { isMainSchema } from "../protocol/methods.js";
import { valuesIn } from "../protocol/slots.js";
import { DROPPED, PENDING } from "../protocol/status.js";
import { formatNotation } from "../values/notation.js";
import { formatPath } from "../values/path.js";
import { bool, childrenOf, list, NULL, number, object, string, type Value } from "../values/value.js";
import { violation } from "./rules/observe.js";
import type { Entry, Sources } from "./sources.js";

/** An observation with the calls that it is about, the one at fault first. */
export interface Report {
  readonly observation: Observation;
  readonly launch: number;
  readonly call: number | null;
  readonly calls: readonly number[];
}

/** Core carries on when a provider lacks these. */
const OPTIONAL_METHODS = new Set(["GetMetadata", "GetFunctions", "GetResourceIdentitySchemas"]);

/** The most that core accepts in answer to a schema call. */
const MAX_SCHEMA_BYTES = 64 * 1024 * 1024;

function exitDetails({ exitCode, signal }: Launch): Record<string, Value> {
  return { exit_status: exitCode === null ? NULL : number(exitCode), signal: signal === null ? NULL : string(signal) };
}

function describeExit({ exitCode, signal }: Launch): string {
  return signal ? `was killed by ${signal}` : exitCode === null ? "went away" : `exited with status ${exitCode}`;
}

function checkHandshake(
  launch: Launch,
  session: Session,
  entries: readonly Entry[],
  sources: Sources,
): Observation | undefined {
  const hasEnded = launch.endedAt !== null || !session.live;
  // A provider that was already running has no handshake, and one that core gave up on early owed none.
  const isExcused =
    launch.handshake === null &&
    (launch.binary === null ||
      launch.readyAt !== null ||
      !hasEnded ||
      (launch.exitCode === null && session.exitCode === 0));
  const result = parseHandshake(launch.handshake ?? "", launch.mutualTls);
  if (isExcused || entries.some(({ status }) => status === "OK") || (!isFault(result) && !launch.error))
    return undefined;

  const fault = isFault(result) ? result : { field: "connection", problem: launch.error ?? "", advice: "" };
  const what =
    launch.handshake === null
      ? `The provider printed no handshake, and ${describeExit(launch)}.`
      : `The handshake failed on its ${fault.field}: ${fault.problem}.`;
  return violation({ rule: "handshake", title: "Failed to load plugin schemas" }, `${what} ${fault.advice}`.trim(), {
    details: {
      field: string(fault.field),
      printed: launch.handshake === null ? NULL : string(launch.handshake),
      stderr: string(plainOutput(sources, launch.id, "stderr")),
      ...exitDetails(launch),
    },
  });
}

/** The call that the crashing goroutine's stack mentions most. Among equals, the newest: a crash tends to follow its cause at once. */
function guessCulprit(inFlight: readonly Entry[], panic: string): Entry | undefined {
  const letters = (text: string): string => text.toLowerCase().replace(/[^a-z0-9]/g, "");
  const stack = letters(
    panic
      .split(/\n\ngoroutine /)
      .slice(0, 2)
      .join(""),
  );
  const score = ({ typeName, method }: Entry): number => {
    const short = letters(typeName.replace(/^[^_]*_/, ""));
    const spellings =
      short === ""
        ? []
        : [letters(typeName), `resource${short}`, `${short}resource`, `datasource${short}`, `${short}datasource`];
    return (
      2 * Number(spellings.some((spelling) => stack.includes(spelling))) + Number(stack.includes(letters(method.name)))
    );
  };
  return minBy([...inFlight].reverse(), (entry) => -score(entry));
}

function checkCrash(
  launch: Launch,
  entries: readonly Entry[],
  lost: readonly Entry[],
  sources: Sources,
): Report | undefined {
  const wasShutDown = entries.some(({ method }) => method.kind === "Shutdown");
  const hasFailed = launch.signal !== null || (launch.exitCode ?? 0) !== 0;
  if (lost.length === 0 && (wasShutDown || !hasFailed)) return undefined;
  const stderr = plainOutput(sources, launch.id, "stderr");
  const panic = crashReport(stderr);
  const culprit = guessCulprit(lost, panic ?? stderr);
  const calls = [...(culprit ? [culprit] : []), ...lost.filter((entry) => entry !== culprit)].map(({ id }) => id);
  const guess =
    lost.length > 1
      ? `${lost.length} calls were in flight; the likely culprit is call ${culprit?.id}, which is a guess.`
      : culprit
        ? `Only call ${culprit.id} was in flight, so it is the likely culprit (a guess).`
        : "No call was in flight.";
  const observation = violation(
    { rule: "crash", title: "Plugin did not respond" },
    `The provider ${describeExit(launch)}${panic ? `: ${panic.split("\n")[0]}` : ""}. ${guess}`,
    {
      // A signal comes from outside: a user, or the system running out of memory.
      blame: launch.signal !== null && !panic ? "unknown" : "provider",
      details: {
        panic: panic ? string(panic) : NULL,
        ...(!panic && { stderr: string(stderr) }),
        ...exitDetails(launch),
        culprit: culprit ? number(culprit.id) : NULL,
        guess: bool(true),
      },
    },
  );
  return { observation, launch: launch.id, call: culprit?.id ?? null, calls };
}

function heaviestAttributes(call: Call, sources: Sources): { path: string; size: number }[] {
  const decoded = sources.decode(call.id);
  const sizes = (["request", "response"] as const).flatMap((side) =>
    decoded[side].flatMap((message) =>
      valuesIn(decoded.context, side, message).flatMap(({ value, place }) =>
        childrenOf(value).map(([step, child]) => ({
          path: formatPath([...place.path, step]).slice(1),
          size: Buffer.byteLength(formatNotation(child)),
        })),
      ),
    ),
  );
  return sizes.sort((a, b) => b.size - a.size).slice(0, 3);
}

function tooLarge(call: Call, sources: Sources): Observation {
  const size = Math.max(call.requestBytes, call.responseBytes);
  const heaviest = heaviestAttributes(call, sources);
  const listed = heaviest.map((each) => `${each.path} (${each.size} bytes)`).join(", ");
  return violation(
    { rule: "rpc-error", title: "Plugin error" },
    `A message of ${size} bytes is too large: ${call.statusMessage || "core takes 64 MiB of schema"}.${listed && ` The heaviest attributes: ${listed}.`}`,
    {
      blame: "unknown",
      details: {
        status: string(call.status),
        size: number(size),
        heaviest: list(heaviest.map((each) => object({ path: string(each.path), size: number(each.size) }))),
      },
    },
  );
}

function checkStatus(call: Call, launch: Launch, session: Session, sources: Sources): Observation | undefined {
  const { status, statusMessage, method } = call;
  if (status === "OK") return call.responseBytes > MAX_SCHEMA_BYTES ? tooLarge(call, sources) : undefined;
  if (status === "RESOURCE_EXHAUSTED" && /larger than max|too large/i.test(statusMessage))
    return tooLarge(call, sources);
  if (status === "UNIMPLEMENTED" && (OPTIONAL_METHODS.has(method.name) || method.role === "unknown")) return undefined;
  // Core stops a query once it has enough results.
  if ((status === PENDING && session.live) || (status === "CANCELLED" && method.kind === "ListResource"))
    return undefined;
  if (status !== PENDING && status !== DROPPED && status !== "CANCELLED") {
    const title =
      { UNIMPLEMENTED: "Unsupported plugin method", UNAVAILABLE: "Plugin did not respond" }[status] ?? "Plugin error";
    return violation(
      { rule: "rpc-error", title },
      `${method.name} failed with ${status}${statusMessage && `: ${statusMessage}`}`,
      { details: { status: string(status) } },
    );
  }
  const lastSeen = call.endedAt ?? launch.endedAt ?? session.endedAt;
  const waited = lastSeen === null ? undefined : Math.round(lastSeen - call.startedAt);
  const ending = waited === undefined ? "The recording stops there" : `Core waited ${(waited / 1000).toFixed(1)} s`;
  return violation({ rule: "unfinished-call" }, `${method.name} was never answered. ${ending}.`, {
    blame: "unknown",
    details: { waited_ms: waited === undefined ? NULL : number(waited) },
  });
}

export function checkLaunch(launch: Launch, session: Session, entries: readonly Entry[], sources: Sources): Report[] {
  const handshake = checkHandshake(launch, session, entries, sources);
  if (handshake) return [{ observation: handshake, launch: launch.id, call: null, calls: [] }];

  const unusual = entries.filter(
    ({ method, status }) => (status !== "OK" || isMainSchema(method)) && method.role !== "plumbing",
  );
  const lost = unusual.filter(
    ({ id, status }) => status === DROPPED && sources.call(id).statusMessage === DROPPED_BY.provider,
  );
  const crash = checkCrash(launch, entries, lost, sources);
  const others = unusual.flatMap(({ id }): Report[] => {
    const observation = crash?.calls.includes(id) ? undefined : checkStatus(sources.call(id), launch, session, sources);
    return observation ? [{ observation, launch: launch.id, call: id, calls: [id] }] : [];
  });
  return crash ? [crash, ...others] : others;
}
