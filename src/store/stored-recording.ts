import { gunzipSync } from "node:zlib";
import { isHanging, waitingStep } from "../analysis/hanging.js";
import { Cache } from "../cache.js";
import { exchangesByCall } from "../model/call-exchanges.js";
import type { Configuration } from "../model/configuration.js";
import { type CoreFact, type CoreLog, type Walk, walksOfLaunches } from "../model/core-log.js";
import { dependenciesOf } from "../model/dependencies.js";
import { compareNames, type Finding, type Severity, type Story } from "../model/findings.js";
import type { Exchange } from "../model/http.js";
import type { CallScope, FindingScope, MarkCoverage, Recording, StoryScope, TestRun } from "../model/recording.js";
import type { AnnotatedValue, Call, DecodedCall, Launch, OutputChunk, Session, Snapshot } from "../model/records.js";
import type { SecretShape } from "../model/secret-shape.js";
import type { StartState } from "../model/start-state.js";
import { methodAt } from "../protocol/methods.js";
import type { ProviderSchema } from "../protocol/schema.js";
import { PENDING } from "../protocol/status.js";
import { isAlive } from "../system/processes.js";
import { type Database, type Statements, statements } from "./database.js";
import { ensureIndex, unpackFinding } from "./index-format.js";
import { unpackJson } from "./packed-json.js";
import { declaredMarksOf } from "./secret-index.js";
import { unpackInstances } from "./snapshots.js";
import { recordedStartState } from "./start-state.js";
import type { Contents } from "./wire-contents.js";

/** Tests a column against a list of any length. The list is bound as one parameter, in JSON. */
export const IN_LIST = "IN (SELECT value FROM json_each(?))";

const TIME_COLUMNS = "started_at AS startedAt, ended_at AS endedAt";
const EXIT_COLUMNS = "exit_code AS exitCode, signal";

const CALL_TABLES = "calls c JOIN launches l ON l.id = c.launch LEFT JOIN index_calls i ON i.call = c.id";
const CALL_COLUMNS = `c.id, l.session, c.launch, l.provider, c.method, coalesce(i.type, '') AS typeName,
  c.started_at AS startedAt, c.ended_at AS endedAt, coalesce(c.status, '${PENDING}') AS status,
  coalesce(c.status_message, '') AS statusMessage, c.request_bytes AS requestBytes, c.response_bytes AS responseBytes,
  c.injections, i.failed, i.story, i.step, i.address, i.likely_address AS likelyAddress, i.source,
  coalesce(i.test, (SELECT test FROM sessions WHERE id = l.session)) AS test, i.ambiguous, i.severity`;

/** A connection cannot write while it steps through a query, so calls are read in pages of this many. */
const PAGE_SIZE = 1000;
/** Calls are read in id order, and those of providers that ran at the same time take turns. */
const LAUNCHES_KEPT = 64;

/** A record as SQLite returns it, where the members named in `Columns` have another type. */
type RowOf<Record, Columns> = Omit<Record, keyof Columns> & Columns;
type SessionRow = RowOf<Omit<Session, "live">, { command: string; test: string | null; recorderPid: number | null }>;
type LaunchRow = RowOf<Launch, { tls: string | null; mutualTls: number; usage: string | null }>;
type CallRow = RowOf<
  Call,
  {
    method: string;
    failed: number | null;
    ambiguous: number | null;
    source: string | null;
    test: string | null;
    injections: string | null;
  }
>;

export interface StoredSnapshot extends Snapshot {
  readonly id: number;
}

/** A piece of SQL with one `?`, and the value for it. A condition whose value is undefined is left out. */
type Condition = readonly [sql: string, value: string | number | undefined];

function whereClause(conditions: readonly Condition[]): { where: string; values: unknown[] } {
  const used = conditions.filter(([, value]) => value !== undefined);
  return {
    where: used.length > 0 ? `WHERE ${used.map(([sql]) => sql).join(" AND ")}` : "",
    values: used.map(([, value]) => value),
  };
}

function isIn(column: string, list: readonly number[] | undefined): Condition {
  return [`${column} ${IN_LIST}`, list && JSON.stringify(list)];
}

function parseOptional<Data>(json: string | null): Data | null {
  return json === null ? null : JSON.parse(json);
}

function sessionFrom({ recorderPid, ...row }: SessionRow): Session {
  const hasEnded = row.endedAt !== null;
  const live = !hasEnded && recorderPid !== null && isAlive(recorderPid);
  const gapAtEnd = hasEnded || live ? null : "The recorder stopped before the session ended.";
  const gap = [row.gap, gapAtEnd].filter(Boolean).join(" ") || null;
  return { ...row, command: JSON.parse(row.command), test: parseOptional(row.test), live, gap };
}

function callFrom(row: CallRow): Call {
  return {
    ...row,
    source: parseOptional(row.source),
    test: parseOptional(row.test),
    injections: parseOptional<Call["injections"]>(row.injections) ?? undefined,
    method: methodAt(row.method),
    failed: row.failed === 1,
    ambiguous: row.ambiguous === 1,
  };
}

/** A recording as it is in SQLite, with nothing masked. `updateIndex` fills in types, stories and findings. */
export class StoredRecording implements Recording {
  readonly sql: Statements;
  private readonly exchangesOfLaunches = new Cache<string, ReadonlyMap<number, Exchange[]> | undefined>(LAUNCHES_KEPT);

  constructor(
    readonly db: Database,
    readonly path: string,
    readonly kind: Recording["kind"],
    readonly contents: Contents,
  ) {
    ensureIndex(db);
    this.sql = statements(db);
  }

  sessions(): Session[] {
    const rows = this.sql<SessionRow>(
      `SELECT id, run, command, directory, workspace, core_name AS coreName, core_version AS coreVersion, test,
         ${TIME_COLUMNS}, ${EXIT_COLUMNS}, gap, recorder_pid AS recorderPid
       FROM sessions ORDER BY id`,
    ).all();
    return rows.map(sessionFrom);
  }

  launches(sessions?: readonly number[]): Launch[] {
    const { where, values } = whereClause([isIn("session", sessions)]);
    const rows = this.sql<LaunchRow>(
      `SELECT id, session, provider, binary, version, ${TIME_COLUMNS}, ready_at AS readyAt, handshake,
         mutual_tls AS mutualTls, tls, ${EXIT_COLUMNS}, error, usage
       FROM launches ${where} ORDER BY id`,
    ).all(values);
    return rows.map((row) => ({
      ...row,
      mutualTls: row.mutualTls === 1,
      tls: JSON.parse(row.tls ?? "{}"),
      usage: parseOptional(row.usage),
    }));
  }

  *calls(scope: CallScope = {}): Iterable<Call> {
    const { conditions, start } = this.callFilter(scope);
    let after = start;
    while (true) {
      const { where, values } = whereClause([["c.id > ?", after], ...conditions]);
      const query = `SELECT ${CALL_COLUMNS} FROM ${CALL_TABLES} ${where} ORDER BY c.id LIMIT ${PAGE_SIZE}`;
      const page = this.sql<CallRow>(query).all(values);
      yield* page.map(callFrom);
      const lastOfFullPage = page[PAGE_SIZE - 1];
      if (!lastOfFullPage) return;
      after = lastOfFullPage.id;
    }
  }

  callIds(scope: CallScope = {}, without: readonly string[] = []): number[] {
    return this.orderedCallIds(scope, without, "ASC");
  }

  /** Like `callIds`, but a limit keeps the last ones. */
  lastCallIds(scope: CallScope, without: readonly string[]): number[] {
    return this.orderedCallIds(scope, without, "DESC").reverse();
  }

  private orderedCallIds(scope: CallScope, without: readonly string[], order: "ASC" | "DESC"): number[] {
    const { conditions, start } = this.callFilter(scope);
    const isShown: Condition = [
      `(c.method NOT ${IN_LIST} OR i.severity IS NOT NULL OR c.injections IS NOT NULL)`,
      without.length > 0 ? JSON.stringify(without) : undefined,
    ];
    const { where, values } = whereClause([["c.id > ?", start], ...conditions, isShown]);
    const query = this.sql<number>(`SELECT c.id FROM ${CALL_TABLES} ${where} ORDER BY c.id ${order} LIMIT ?`);
    return query.pluck().all(values, scope.limit ?? -1);
  }

  call(id: number): Call | undefined {
    const row = this.sql<CallRow>(`SELECT ${CALL_COLUMNS} FROM ${CALL_TABLES} WHERE c.id = ?`).get(id);
    return row && callFrom(row);
  }

  decode(call: Call): DecodedCall {
    return this.contents.decode(call, this.indexedThrough(call));
  }

  annotate(call: Call): AnnotatedValue[] {
    return this.contents.annotate(call, this.indexedThrough(call));
  }

  schemas(launch: number): ProviderSchema {
    return this.contents.schemas(launch);
  }

  *output(launch: number, since = 0): Iterable<OutputChunk> {
    const next = this.sql<Omit<OutputChunk, "text"> & { id: number; data: Buffer }>(
      "SELECT id, stream, at, data FROM output WHERE launch = ? AND at >= ? AND id > ? ORDER BY id LIMIT 1",
    );
    for (let row = next.get(launch, since, 0); row; row = next.get(launch, since, row.id)) {
      yield { stream: row.stream, at: row.at, text: gunzipSync(row.data).toString() };
    }
  }

  exchanges({ id, launch }: Call): Exchange[] | undefined {
    // A launch's log is read again only when it has grown, or when more of its calls have ended or been indexed.
    const progress = this.sql<unknown[]>(
      `SELECT id, ended_at, (SELECT max(id) FROM output WHERE launch = l.id), (SELECT max(call) FROM index_calls),
         iif(ended_at IS NULL, (SELECT number FROM revision), NULL)
       FROM launches l WHERE id = ?`,
    );
    const byCall = this.exchangesOfLaunches.get(String(progress.raw().get(launch)), () =>
      exchangesByCall(this, launch),
    );
    return byCall && (byCall.get(id) ?? []);
  }

  coreLog(session: number): CoreLog | undefined {
    const batches = this.sql<{ until: number; data: Buffer }>(
      "SELECT until, data FROM core_facts WHERE session = ? ORDER BY id",
    ).all(session);
    const last = batches.at(-1);
    return last && { until: last.until, facts: batches.flatMap(({ data }) => unpackJson<CoreFact[]>(data)) };
  }

  testRuns(session: number): TestRun[] {
    const rows = this.sql<{ test: string; callCount: number }>(
      `SELECT i.test, count(*) AS callCount
       FROM launches l CROSS JOIN calls c ON c.launch = l.id CROSS JOIN index_calls i ON i.call = c.id
       WHERE l.session = ? AND i.test IS NOT NULL GROUP BY i.test ORDER BY min(c.id)`,
    ).all(session);
    return rows.map(({ test, callCount }) => ({ test: JSON.parse(test), callCount }));
  }

  configuration(session: number): Configuration | undefined {
    const data = this.sql<Buffer>("SELECT data FROM configurations WHERE session = ?").pluck().get(session);
    return data && unpackJson(data);
  }

  stories(scope: StoryScope = {}): Story[] {
    return this.storyRows<{ json: string }>("id, name, json", scope).map(({ json }) => JSON.parse(json));
  }

  findings({ sessions }: FindingScope = {}): Finding[] {
    const { where, values } = whereClause([isIn("session", sessions)]);
    const query = this.sql<string>(`SELECT json FROM index_findings ${where} ORDER BY session, position`);
    return query
      .pluck()
      .all(values)
      .map((json) => unpackFinding(json, this.sql));
  }

  findingCounts(): Map<Severity, number> {
    const query = this.sql<[Severity, number]>("SELECT severity, count(*) FROM index_findings GROUP BY severity");
    return new Map(query.raw().all());
  }

  sessionCallCount(session: number): number {
    const query = "SELECT count(*) FROM launches l CROSS JOIN calls c ON c.launch = l.id WHERE l.session = ?";
    return this.queryNumber(query, session);
  }

  hasMarks(session: number): boolean {
    if (this.kind === "fixture") return true;
    return this.sql("SELECT 1 FROM snapshots WHERE session = ? OR session IS NULL").get(session) !== undefined;
  }

  configurationMarks(session: number): MarkCoverage {
    const marks = declaredMarksOf(this, session);
    return { isComplete: marks?.isComplete ?? false, uncertainBlocks: marks?.places.uncertainBlocks() ?? [] };
  }

  startState(session: number): StartState | undefined {
    return this.contents.fixture ? this.contents.fixture.startState(session) : recordedStartState(this, session);
  }

  plannedIn(session: number): number | undefined {
    const query = this.sql<number | null>(
      `SELECT max(saved.session) FROM snapshots applied JOIN snapshots saved ON saved.digest = applied.digest
       WHERE applied.session = ? AND applied.kind = 'plan' AND applied.moment = 'start' AND saved.moment = 'end'`,
    );
    return query.pluck().get(session) ?? undefined;
  }

  dependencies(session: number): ReadonlyMap<string, readonly string[]> {
    return this.contents.fixture?.dependencies ?? dependenciesOf(this.configuration(session), this.coreLog(session));
  }

  walks(session: number): ReadonlyMap<number, Walk> {
    return this.contents.fixture?.walks ?? walksOfLaunches(this.calls({ sessions: [session] }), this.coreLog(session));
  }

  secretShape(id: number): SecretShape | undefined {
    return this.contents.fixture?.shapes.get(id);
  }

  close(): void {
    this.db.close();
  }

  // The UI shows a few rows of many. So it reads ids in the order of display, and then one row at a time.

  storyIds(sessions: readonly number[]): number[] {
    return this.storyRows("id, name", { sessions }).map(({ id }) => id);
  }

  story(id: number): Story | undefined {
    const json = this.sql<string>("SELECT json FROM index_stories WHERE id = ?").pluck().get(id);
    return json === undefined ? undefined : JSON.parse(json);
  }

  /** Worst first, and then by test. */
  findingIds(sessions: readonly number[]): { id: number; severity: Severity }[] {
    return this.sql<{ id: number; severity: Severity }>(
      `SELECT id, severity FROM index_findings WHERE session ${IN_LIST}
       ORDER BY severity = 'note', severity = 'tolerated', json ->> '$.test.name', session, position`,
    ).all(JSON.stringify(sessions));
  }

  finding(id: number): Finding | undefined {
    const json = this.sql<string>("SELECT json FROM index_findings WHERE id = ?").pluck().get(id);
    return json === undefined ? undefined : unpackFinding(json, this.sql);
  }

  /** A finding of a later session can involve the call too, as when an apply contradicts a saved plan. */
  findingIdsOfCall({ id, session }: Call): number[] {
    const query = this.sql<number>(
      `SELECT id FROM index_findings f WHERE session >= ? AND ? IN (SELECT value FROM json_each(f.json, '$.calls'))
       ORDER BY session, position`,
    );
    return query.pluck().all(session, id);
  }

  callCount(launch: number): number {
    return this.queryNumber("SELECT count(*) FROM calls WHERE launch = ?", launch);
  }

  /**
   * When each of a launch's calls began and ended. It leaves out go-plugin's own, and those that took under `leastMs`.
   */
  callTimes(launch: number, leastMs = 0): Pick<Call, "id" | "startedAt" | "endedAt">[] {
    return this.sql<Call>(
      `SELECT id, ${TIME_COLUMNS} FROM calls
       WHERE launch = ? AND (ended_at - started_at < ?) IS NOT TRUE AND method NOT GLOB '/plugin.*' ORDER BY id`,
    ).all(launch, leastMs);
  }

  /** The calls of running launches that have no answer yet, oldest first. It leaves out go-plugin's own. */
  pendingCallIds(sessions: readonly number[]): number[] {
    const query = this.sql<number>(
      `SELECT c.id FROM launches l CROSS JOIN calls c ON c.launch = l.id
       WHERE l.session ${IN_LIST} AND l.ended_at IS NULL AND c.status IS NULL AND c.method NOT GLOB '/plugin.*'
       ORDER BY c.id`,
    );
    return query.pluck().all(JSON.stringify(sessions));
  }

  /** The types, or the certain and likely addresses, that the calls of some sessions have. They are in order of name. */
  distinctOfCalls(what: "type" | "address", sessions: readonly number[]): string[] {
    const column = what === "type" ? "i.type" : "coalesce(i.address, i.likely_address)";
    const query = this.sql<string>(
      `SELECT DISTINCT ${column} FROM ${CALL_TABLES} WHERE l.session ${IN_LIST} AND ${column} != ''`,
    );
    return query.pluck().all(JSON.stringify(sessions)).sort(compareNames);
  }

  // What masking and indexing read.

  /** The ids of the sessions that are `live`. This is quicker than reading every session. */
  liveSessionIds(): number[] {
    const unended = this.sql<{ id: number; recorderPid: number }>(
      `SELECT id, recorder_pid AS recorderPid FROM sessions
       WHERE ended_at IS NULL AND recorder_pid IS NOT NULL ORDER BY id`,
    ).all();
    return unended.filter(({ recorderPid }) => isAlive(recorderPid)).map(({ id }) => id);
  }

  /** Text that changes when a call of a live session begins to hang, and now and then while the oldest one does. */
  hangingState(session: number): string {
    const pending = this.sql<Pick<CallRow, "method" | "startedAt">>(
      `SELECT c.method, c.started_at AS startedAt FROM launches l CROSS JOIN calls c ON c.launch = l.id
       WHERE l.session = ? AND l.ended_at IS NULL AND c.status IS NULL ORDER BY c.id`,
    ).all(session);
    const now = Date.now();
    const hanging = pending.filter(({ method, startedAt }) => isHanging(methodAt(method), now - startedAt));
    return hanging[0] ? `(${hanging.length},${waitingStep(now - hanging[0].startedAt)})` : "";
  }

  /** A snapshot's instances are unpacked only when they are asked for. */
  snapshots(): StoredSnapshot[] {
    type SnapshotRow = Omit<StoredSnapshot, "instances"> & { blob: string };
    const rows = this.sql<SnapshotRow>(
      "SELECT id, session, moment, kind, digest, blob FROM snapshots ORDER BY id",
    ).all();
    return rows.map(({ blob, ...row }) => ({
      ...row,
      instances: () => {
        const data = this.sql<Buffer>("SELECT data FROM blobs WHERE hash = ?").pluck().get(blob);
        return data ? unpackInstances(data) : [];
      },
    }));
  }

  /**
   * The last message of a call that may be shown: 0 for none, and undefined for all. A message is not shown until its
   * secrets are in the index, because until then they could not be masked where they recur.
   */
  indexedThrough({ id }: Call): number | undefined {
    const lastMessage = this.sql<number | null>("SELECT last_message FROM index_calls WHERE call = ?").pluck().get(id);
    if (lastMessage === undefined) return 0;
    return lastMessage ?? undefined;
  }

  firstUnindexedAt(launch: number): number | undefined {
    const query = this.sql<number | null>(
      "SELECT min(started_at) FROM calls WHERE launch = ? AND id > (SELECT coalesce(max(call), 0) FROM index_calls)",
    );
    return query.pluck().get(launch) ?? undefined;
  }

  /** The result of a query for one number. Null counts as 0. */
  queryNumber(query: string, ...values: unknown[]): number {
    return this.sql<number | null>(query).pluck().get(values) ?? 0;
  }

  /** The conditions for a scope's calls, and the id after which those calls start. */
  private callFilter({ sessions, launch, story, after = 0 }: CallScope): { conditions: Condition[]; start: number } {
    // The `+` makes SQLite read calls in id order. Without it, it would sort all of a session's calls for each page.
    const conditions: Condition[] = [isIn("+l.session", sessions), ["c.launch = ?", launch], ["i.story = ?", story]];
    if (!sessions || launch !== undefined || story !== undefined) return { conditions, start: after };

    // Only the range of ids that the sessions span is read.
    const range = this.sql<{ first: number | null; last: number | null }>(
      `SELECT min((SELECT min(id) FROM calls WHERE launch = l.id)) AS first,
              max((SELECT max(id) FROM calls WHERE launch = l.id)) AS last
       FROM launches l WHERE session ${IN_LIST}`,
    ).get(JSON.stringify(sessions));
    conditions.push(["c.id <= ?", range?.last ?? 0]);
    return { conditions, start: Math.max(after, (range?.first ?? 0) - 1) };
  }

  /** In order of name, and then of id. `columns` must include those two. */
  private storyRows<Row>(
    columns: string,
    { sessions, containing }: StoryScope,
  ): (Row & { id: number; name: string })[] {
    const { where, values } = whereClause([
      [`id IN (SELECT story FROM index_story_sessions WHERE session ${IN_LIST})`, sessions && JSON.stringify(sessions)],
      // The type and the candidates are in the JSON, so the text is searched for with JSON's escapes.
      ["instr(name || json, ?)", containing && JSON.stringify(containing).slice(1, -1)],
    ]);
    const query = `SELECT ${columns} FROM index_stories ${where} ORDER BY position`;
    const rows = this.sql<Row & { id: number; name: string }>(query).all(values);
    // The stories of each group of sessions are in order already, so this sort only merges the groups.
    return rows.sort((a, b) => compareNames(a.name, b.name) || a.id - b.id);
  }
}
