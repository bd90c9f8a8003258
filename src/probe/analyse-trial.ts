/** Gives the calls of a trial to the analysis of `explain`, as if they had been recorded. */
import { adviceFor } from "../analysis/advice.js";
import { analyse } from "../analysis/analyse.js";
import { factsOf } from "../analysis/facts.js";
import { RULES } from "../analysis/rules/index.js";
import type { CallEntry, Sources } from "../analysis/sources.js";
import type { Finding, Observation, Rule } from "../model/findings.js";
import type { Call, DecodedCall, Launch, Session } from "../model/records.js";
import { NO_SUBJECT } from "../model/subject.js";
import { IMITATED_CORE } from "./transcript.js";
import type { TrialRun } from "./trial-run.js";

/** The name of the resource's block, and of the block that imports its object. */
export const BLOCK_NAME = "probe";
export const IMPORT_BLOCK_NAME = "imported";

/**
 * The rules, without their checks of a whole launch or of all sessions. The transcript describes a lost call itself,
 * these launches are not the processes that really ran, and an import that finds nothing may have had a wrong id.
 */
const RULES_ABOUT_CALLS = RULES.map((rule) => ({
  ...rule,
  checks: { ...rule.checks, launch: undefined, sessions: undefined },
}));

/** The usual advice for these is to read the provider's log, which a probe does not keep. */
const LOST_CALL_ADVICE: Partial<Record<Rule, string>> = {
  "unfinished-call": "The provider may wait or retry for ever. If it only takes long, give a longer --timeout.",
  "rpc-error":
    "The call failed with a gRPC error, not with a diagnostic. That is often an exception that nothing caught.",
};

const ENDED = { startedAt: 0, endedAt: 0, signal: null };

function sessionsOf({ commands, transcript }: TrialRun): Session[] {
  return commands.map(({ command }, index) => ({
    ...ENDED,
    id: index + 1,
    run: null,
    command: ["terraform", command],
    directory: ".",
    workspace: "default",
    coreName: IMITATED_CORE.name ?? null,
    coreVersion: IMITATED_CORE.version ?? null,
    test: null,
    // A status of 0 would tell the analysis that core had accepted every answer.
    exitCode: transcript.stops.some(({ decoded }) => decoded.call.session === index + 1) ? 1 : 0,
    live: false,
    gap: null,
  }));
}

function launchesOf({ transcript }: TrialRun, provider: string): Launch[] {
  return transcript.walks.map(({ command }, index) => ({
    ...ENDED,
    id: index + 1,
    session: command + 1,
    provider,
    binary: null,
    version: null,
    readyAt: 0,
    exitCode: 0,
    handshake: null,
    mutualTls: true,
    tls: {},
    error: null,
    usage: null,
  }));
}

function sourcesOf(run: TrialRun, provider: string): Sources {
  const { calls, walks, typeName } = run.transcript;
  const entries = calls.map((decoded): CallEntry => {
    const { call } = decoded;
    const name = run.commands[call.session - 1]?.isImport ? IMPORT_BLOCK_NAME : BLOCK_NAME;
    const known = call.typeName === "" ? undefined : { ...NO_SUBJECT, address: `${typeName}.${name}` };
    return { ...call, facts: factsOf(decoded), known, knownWalk: walks[call.launch - 1]?.kind };
  });
  const decode = (id: number): DecodedCall => calls[id - 1] as DecodedCall;
  return {
    sessions: sessionsOf(run),
    launches: launchesOf(run, provider),
    entries,
    snapshots: [],
    call: (id) => decode(id).call,
    decode,
    output: () => [],
  };
}

function findingOf(observation: Observation, { id, session, launch, provider }: Call, typeName: string): Finding {
  const place = { session, launch, provider, typeName, story: null, call: id, calls: [id] };
  return {
    ...observation,
    ...NO_SUBJECT,
    ...place,
    advice: LOST_CALL_ADVICE[observation.rule] ?? adviceFor(observation),
  };
}

/** The lost calls, and what `RULES_ABOUT_CALLS` find. A finding's `session` counts the trial's commands from 1. */
export function analyseTrial(run: TrialRun): Finding[] {
  const { stops, calls, isSuspect, typeName } = run.transcript;
  const lost = stops.flatMap(({ lost, decoded }) => (lost ? findingOf(lost, decoded.call, typeName) : []));
  const provider = calls[0]?.call.provider ?? "";
  const found = isSuspect ? analyse(sourcesOf(run, provider), RULES_ABOUT_CALLS).findings : [];
  return [...lost, ...found.map((finding) => ({ ...finding, ...NO_SUBJECT, typeName }))];
}
