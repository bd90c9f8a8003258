/** Writes scripted sessions into a recording in memory, row by row as a recorder does. */
import { encodeMessage } from "../../src/protocol/encode.js";
import { findMethod } from "../../src/protocol/methods.js";
import { openInMemory } from "../../src/store/database.js";
import { resetIndex } from "../../src/store/index-format.js";
import { updateIndex } from "../../src/store/indexer.js";
import { addSnapshot } from "../../src/store/maintenance.js";
import { packSnapshot } from "../../src/store/snapshots.js";
import { StoredRecording } from "../../src/store/stored-recording.js";
import { WireContents } from "../../src/store/wire-contents.js";
import { contextOf, valueFrom } from "../support/calls.js";
import { SCHEMA, SCRIPTED, thing, UNKNOWN } from "../support/scripted.js";

const TYPE = "scripted_thing";

// Calls of the scripted provider. An object is given by the attributes that it has set, or is null.

export const call = (method: string, request: object, response: object) => ({ method, request, response });
const objectOf = (attributes) => attributes && thing(attributes);
const plannedFrom = (prior, config) => config && { ...config, id: prior?.id ?? UNKNOWN };

export const validate = (config) => call("ValidateResourceConfig", { type_name: TYPE, config: thing(config) }, {});
export const upgrade = (state) =>
  call(
    "UpgradeResourceState",
    { type_name: TYPE, raw_state: { json: thing(state) } },
    { upgraded_state: thing(state) },
  );
export const read = (state, result = state) =>
  call("ReadResource", { type_name: TYPE, current_state: thing(state) }, { new_state: objectOf(result) });
export const plan = (prior, config, response = {}) =>
  call(
    "PlanResourceChange",
    { type_name: TYPE, prior_state: objectOf(prior), config: objectOf(config) },
    { planned_state: objectOf(plannedFrom(prior, config)), ...response },
  );
export const forceReplacement = (prior, config) => plan(prior, config, { requires_replace: [".name"] });
export const apply = (prior, config, result) =>
  call(
    "ApplyResourceChange",
    {
      type_name: TYPE,
      prior_state: objectOf(prior),
      config: objectOf(config),
      planned_state: objectOf(plannedFrom(prior, config)),
    },
    { new_state: objectOf(result) },
  );

/** A launch of the validate walk. From their number, linking knows how many launches the plan walk has. */
export const VALIDATE_WALK = [call("ValidateProviderConfig", {}, {})];

function instancesOf(objects: object, planned: boolean) {
  return Object.entries(objects).map(([name, attributes]) => ({
    address: `${TYPE}.${name}`,
    typeName: TYPE,
    provider: SCRIPTED,
    planned,
    attributes: valueFrom(thing(attributes)),
    sensitive: [],
  }));
}

/** `objects` maps the name of each resource to its attributes. */
export const stateFile = (objects: object) => ({
  kind: "state",
  digest: JSON.stringify(objects),
  instances: instancesOf(objects, false),
});

/** `configs` maps the name of each resource that the plan creates to its configuration. */
export function planFile(digest: string, configs: object = {}) {
  const planned = Object.entries(configs).map(([name, config]) => [name, plannedFrom(null, config)]);
  return { kind: "plan", digest, instances: instancesOf(Object.fromEntries(planned), true) };
}

/** An apply of four calls that creates one object, and leaves it in the state under `name`. */
export function creation(name: string, config: object, result: object) {
  const launches = [VALIDATE_WALK, [plan(null, config)], [plan(null, config), apply(null, config, result)]];
  return { launches, end: [stateFile({ [name]: result })] };
}

const { schemas } = contextOf("GetProviderSchema");
const encode = (method, typeName, side, message) =>
  encodeMessage({ method, typeName, schemas }, side, valueFrom(message));
const SCHEMA_METHOD = findMethod("GetProviderSchema", 6);
const SCHEMA_BYTES = encode(SCHEMA_METHOD, "", "response", SCHEMA);

export class ScriptedRecording {
  readonly db = openInMemory();
  readonly stored = this.openReader();

  /** Another reader of the same recording, with caches of its own. */
  openReader() {
    return new StoredRecording(this.db, ":memory:", "recording", new WireContents(this.db));
  }

  /** Records whole sessions. Each is as for `writes`. */
  record(...sessions: object[]) {
    for (const session of sessions) Array.from(this.writes(session));
    return this;
  }

  /**
   * Records a session, and pauses after each write. `launches` lists the calls of each launch, and `start` and `end`
   * list files. With `hasLateSchema`, the schema is recorded after the calls.
   */
  *writes({
    command = "apply",
    options = [],
    directory = "/a",
    workspace = "default",
    launches,
    start = [],
    end = [],
    hasLateSchema,
  }) {
    const columns = { command: JSON.stringify(["terraform", command, ...options]), directory, workspace };
    const session = this.insert("sessions", { ...columns, started_at: 1, recorder_pid: process.pid });
    yield;
    for (const file of start) yield this.insertFile(session, "start", file);
    for (const calls of launches) {
      const launch = this.insert("launches", { session, provider: SCRIPTED, mutual_tls: 0, started_at: 1 });
      if (!hasLateSchema) yield this.insertSchema(launch);
      for (const each of calls) yield* this.callWrites(launch, each);
      if (hasLateSchema) yield this.insertSchema(launch);
      yield this.write("UPDATE launches SET ended_at = 3 WHERE id = ?", launch);
    }
    yield this.write("UPDATE sessions SET ended_at = 3, exit_code = 0 WHERE id = ?", session);
    for (const file of end) yield this.insertFile(session, "end", file);
  }

  /** Makes the sessions that have not ended look as if their recorder had died. That leaves the revision as it is. */
  loseRecorders() {
    this.db.exec("UPDATE sessions SET recorder_pid = NULL");
  }

  /** As `--state` and `--plan` do. */
  give(file) {
    addSnapshot(this.stored, file);
    return this;
  }

  /** Brings the index up to date, and returns all that it says about the calls. */
  results() {
    updateIndex(this.stored);
    const { stored } = this;
    return { stories: stored.stories(), findings: stored.findings(), calls: [...stored.calls()] };
  }

  /** The results of a new index of a copy of the recording. */
  rebuiltResults() {
    const copy = new this.db.constructor(this.db.serialize());
    resetIndex(copy);
    const stored = new StoredRecording(copy, ":memory:", "recording", new WireContents(copy));
    updateIndex(stored);
    return { stories: stored.stories(), findings: stored.findings(), calls: [...stored.calls()] };
  }

  write(sql: string, ...values: unknown[]) {
    const { lastInsertRowid } = this.stored.sql(sql).run(values);
    this.stored.sql("UPDATE revision SET number = number + 1").run();
    return Number(lastInsertRowid);
  }

  private insert(table: string, columns: object) {
    const names = Object.keys(columns);
    const sql = `INSERT OR IGNORE INTO ${table} (${names}) VALUES (${names.map(() => "?")})`;
    return this.write(sql, ...Object.values(columns));
  }

  private insertSchema(launch: number) {
    this.insert("blobs", { hash: "schema", data: SCHEMA_BYTES });
    this.insert("schemas", { launch, method: SCHEMA_METHOD.path, blob: "schema" });
  }

  private insertFile(session: number, moment: string, file) {
    const { kind, digest, blob } = packSnapshot(file);
    this.insert("blobs", blob);
    this.insert("snapshots", { session, moment, kind, digest, blob: blob.hash });
  }

  private *callWrites(launch: number, scripted) {
    const method = findMethod(scripted.method, 6);
    const id = this.insert("calls", { launch, method: method.path, started_at: 1 });
    for (const side of ["request", "response"]) {
      const typeName = scripted.request.type_name ?? scripted.request.target_type_name;
      const data = encode(method, typeName, side, scripted[side]);
      yield this.insert("messages", { call: id, side, at: 2, size: data.length, compressed: 0, data });
    }
    yield this.write("UPDATE calls SET ended_at = 2, status = 'OK' WHERE id = ?", id);
  }
}
