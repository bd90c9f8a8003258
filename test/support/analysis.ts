/** Scripted calls for the analysis, with no CLI and no store. Messages are plain data in the notation of `--json`. */
import { analyse } from "../../src/analysis/analyse.js";
import { factsOf } from "../../src/analysis/facts.js";
import type { Sources } from "../../src/analysis/sources.js";
import { findingJson } from "../../src/model/findings.js";
import type { Recording } from "../../src/model/recording.js";
import type { DecodedCall, Launch, Session } from "../../src/model/records.js";
import { printJson } from "../../src/values/json.js";
import { decodedCall } from "./calls.js";
import { IDENTITIES, SCHEMA, thing } from "./scripted.js";

/** One call. `fields` replaces those of its record, such as `status`, and `schema` replaces the scripted provider's. */
export function call(method: string, request: object, response?: object, { schema, ...fields } = {}): DecodedCall {
  const decoded = decodedCall(method, request, response, schema ?? { ...SCHEMA, ...IDENTITIES });
  return { ...decoded, call: { ...decoded.call, ...fields } };
}

/** One provider process, which by default starts and ends normally. `fields` may include its `stderr`. */
export const launch = (calls: DecodedCall[], fields = {}) => ({ calls, fields });

/** One Terraform command, which by default succeeds. */
export const session = (subcommand: string, launches: ReturnType<typeof launch>[], fields = {}) => ({
  launches,
  fields: { command: ["terraform", subcommand], ...fields },
});

type ScriptedSession = ReturnType<typeof session>;

/** A command that makes all its calls in one launch. */
export const command = (subcommand: string, ...calls: DecodedCall[]) => session(subcommand, [launch(calls)]);

// The calls for a `scripted_thing`. States list only the attributes that are not null, and `rest` joins the response.

export const THING_TYPE = { type_name: "scripted_thing" };
const stateOf = (attributes: object | null) => attributes && thing(attributes);

export function plan({ prior = null, config, planned, ...rest }) {
  const request = { ...THING_TYPE, prior_state: stateOf(prior), config: stateOf(config) };
  return call("PlanResourceChange", request, { planned_state: stateOf(planned), ...rest });
}

export function apply({ prior = null, config = null, planned, applied, ...rest }) {
  const request = {
    ...THING_TYPE,
    prior_state: stateOf(prior),
    config: stateOf(config),
    planned_state: stateOf(planned),
  };
  return call("ApplyResourceChange", request, { new_state: stateOf(applied), ...rest });
}

export function read({ sent, returned, ...rest }) {
  return call(
    "ReadResource",
    { ...THING_TYPE, current_state: stateOf(sent) },
    { new_state: stateOf(returned), ...rest },
  );
}

export function upgrade({ stored, upgraded }) {
  const request = { ...THING_TYPE, raw_state: { json: stateOf(stored) } };
  return call("UpgradeResourceState", request, { upgraded_state: stateOf(upgraded) });
}

const TIMES = { startedAt: 0, endedAt: 100 };
const EXIT = { exitCode: 0, signal: null };
const SESSION = {
  ...TIMES,
  ...EXIT,
  run: null,
  directory: "/project",
  workspace: "default",
  coreName: null,
  coreVersion: "1.15.5",
  test: null,
  live: false,
  gap: null,
};
const LAUNCH = {
  ...TIMES,
  ...EXIT,
  provider: "scripted",
  binary: "/plugins/scripted",
  version: null,
  readyAt: 1,
  handshake: "1|6|unix|/plugin.sock|grpc|",
  mutualTls: false,
  tls: {},
  error: null,
  stderr: "",
};

/** Numbers the sessions, launches and calls from 1, each in the order given. */
export function sourcesOf(...scripted: ScriptedSession[]): Sources {
  const sessions: Session[] = [];
  const launches: (Launch & { stderr: string })[] = [];
  const calls: DecodedCall[] = [];
  for (const eachSession of scripted) {
    sessions.push({ ...SESSION, ...eachSession.fields, id: sessions.length + 1 });
    for (const eachLaunch of eachSession.launches) {
      launches.push({ ...LAUNCH, ...eachLaunch.fields, id: launches.length + 1, session: sessions.length });
      for (const decoded of eachLaunch.calls) {
        const ids = { id: calls.length + 1, launch: launches.length, session: sessions.length };
        calls.push({ ...decoded, call: { ...decoded.call, ...ids } });
      }
    }
  }
  return {
    sessions,
    launches,
    snapshots: [],
    entries: calls.map((decoded) => ({ ...decoded.call, facts: factsOf(decoded) })),
    call: (id) => calls[id - 1].call,
    decode: (id) => calls[id - 1],
    output: (id) => [{ stream: "stderr", at: 0, text: launches[id - 1].stderr }],
  };
}

export const jsonOf = (findings) => findings.map((finding) => JSON.parse(printJson(findingJson(finding))));

/** The findings of some sessions, as `explain --json` prints them. */
export const findingsOf = (...sessions: ScriptedSession[]) => jsonOf(analyse(sourcesOf(...sessions)).findings);

/** The findings of calls that are all in one launch of `terraform plan`. */
export const findingsIn = (...calls: DecodedCall[]) => findingsOf(command("plan", ...calls));

/** The parts of a recording that episodes, comparisons and timing read. */
export function recordingOf(...sessions: ScriptedSession[]): Recording {
  const sources = sourcesOf(...sessions);
  const { stories, placements } = analyse(sources);
  const calls = sources.entries.map(({ id }) => ({ ...sources.call(id), ...placements.get(id) }));
  return {
    sessions: () => sources.sessions,
    launches: (ids) => sources.launches.filter((each) => ids.includes(each.session)),
    stories: () => stories,
    calls: (scope) => calls.filter((each) => scope.sessions?.includes(each.session) ?? each.story === scope.story),
    decode: ({ id }) => sources.decode(id),
    coreLog: () => undefined,
  };
}
