/** The second stage of indexing: links and checks the groups of sessions that have changed, and saves the results. */
import { type Analysis, analyse } from "../analysis/analyse.js";
import type { CallEntry } from "../analysis/sources.js";
import { Cache } from "../cache.js";
import { groupBy } from "../collections.js";
import { compareNames, type Finding, type Story, storyName } from "../model/findings.js";
import { type Call, type DecodedCall, UNLINKED } from "../model/records.js";
import { bytesOfText } from "../values/text.js";
import { readEntries } from "./call-index.js";
import { packFinding } from "./index-format.js";
import { IndexWriter, inBatches } from "./index-writer.js";
import { type AnalysedSession, findOutdatedGroups, type OutdatedGroup } from "./outdated-groups.js";
import { IN_LIST, type StoredRecording } from "./stored-recording.js";

/** The analysis decodes a call several times in a row, as when it compares a re-plan with each possible plan. */
const DECODED_CALLS_KEPT = 64;

const ANALYSED_COLUMNS = "story, step, address, likely_address, source, test, ambiguous, severity";

/** Brings stories and findings up to date, and notes that they cover `revision`. It may throw `IndexConflict`. */
export function analyseOutdatedGroups(recording: StoredRecording, revision: string): void {
  const writer = new IndexWriter(recording);
  const groups = writer.read(() => findOutdatedGroups(recording));
  for (const group of groups) updateGroup(recording, writer, group);
  writer.writeAnalysis(() => recording.sql("UPDATE index_state SET analysed = ?").run(revision));
}

function updateGroup(recording: StoredRecording, writer: IndexWriter, group: OutdatedGroup): void {
  const { sql } = recording;
  const sessions = group.sessions.map(({ id }) => id);
  const { analysis, changedCalls } = writer.read(() => {
    const entries = readEntries(recording, sessions);
    const analysis = analyseGroup(recording, group, entries);
    return { analysis, changedCalls: findChangedCalls(recording, entries, analysis) };
  });

  // The calls take several transactions. If this process stops between them, the next reader must redo the group.
  writer.writeAnalysis(() => {
    sql(`UPDATE index_sessions SET group_hash = NULL WHERE session ${IN_LIST}`).run(JSON.stringify(sessions));
  });
  const updateCall = sql(`UPDATE index_calls SET (${ANALYSED_COLUMNS}) = (?, ?, ?, ?, ?, ?, ?, ?) WHERE call = ?`);
  for (const batch of inBatches(changedCalls)) {
    writer.writeAnalysis(() => {
      for (const id of batch) updateCall.run(callColumns(id, analysis), id);
    });
  }

  // Sorting and printing are done before the lock is taken.
  const stories = storyRows(analysis.stories);
  const findings = findingRows(analysis.findings);
  writer.writeAnalysis(() => {
    replaceStories(recording, sessions, stories);
    replaceFindings(recording, sessions, findings);
    saveAnalysedSessions(recording, group.analysedSessions);
  });
}

function analyseGroup(recording: StoredRecording, group: OutdatedGroup, entries: readonly CallEntry[]): Analysis {
  const { sessions, snapshots, newestSession } = group;
  const decodedCalls = new Cache<number, DecodedCall>(DECODED_CALLS_KEPT);
  // The entries were read in the same transaction, so each of their calls is there.
  const call = (id: number): Call => recording.call(id) as Call;
  return analyse({
    sessions,
    launches: recording.launches(sessions.map(({ id }) => id)),
    entries,
    snapshots,
    newestSession,
    now: Date.now(),
    call,
    decode: (id) => decodedCalls.get(id, () => recording.decode(call(id))),
    knownCulprit: (launch) => recording.contents.knownCulprit?.(launch),
    coreLog: (session) => recording.coreLog(session),
    configuration: (session) => recording.configuration(session),
    output: (launch, since) => recording.output(launch, since),
  });
}

function optionalJson(data: object | null | undefined): string | null {
  return data ? JSON.stringify(data) : null;
}

/** A call's values for `ANALYSED_COLUMNS`. */
function callColumns(id: number, { placements, testRuns, severities }: Analysis): (string | number | null)[] {
  const { story, step, address, likelyAddress, source, ambiguous } = placements.get(id) ?? UNLINKED;
  const test = optionalJson(testRuns.get(id));
  return [
    story,
    step,
    address,
    likelyAddress,
    optionalJson(source),
    test,
    Number(ambiguous),
    severities.get(id) ?? null,
  ];
}

/** The ids of the calls whose row differs from the analysis. Most calls of earlier sessions keep theirs. */
function findChangedCalls({ sql }: StoredRecording, entries: readonly CallEntry[], analysis: Analysis): number[] {
  const savedColumns = sql<unknown[]>(`SELECT ${ANALYSED_COLUMNS} FROM index_calls WHERE call = ?`).raw();
  const hasChanged = (id: number): boolean => {
    const saved = savedColumns.get(id) ?? [];
    return callColumns(id, analysis).some((value, column) => value !== saved[column]);
  };
  return entries.map(({ id }) => id).filter(hasChanged);
}

interface StoryRow extends Pick<Story, "id" | "sessions"> {
  readonly name: string;
  readonly json: string;
}

function storyRows(stories: readonly Story[]): StoryRow[] {
  return stories
    .map((story) => ({ id: story.id, sessions: story.sessions, name: storyName(story), json: JSON.stringify(story) }))
    .sort((a, b) => compareNames(a.name, b.name));
}

function replaceStories({ sql }: StoredRecording, sessions: readonly number[], stories: readonly StoryRow[]): void {
  const sessionList = JSON.stringify(sessions);
  const oldStories = `SELECT story FROM index_story_sessions WHERE session ${IN_LIST}`;
  sql(`DELETE FROM index_stories WHERE id IN (${oldStories})`).run(sessionList);
  sql(`DELETE FROM index_story_sessions WHERE session ${IN_LIST}`).run(sessionList);

  const insertStory = sql("INSERT INTO index_stories (id, name, json) VALUES (?, ?, ?)");
  const insertSession = sql("INSERT INTO index_story_sessions (session, story) VALUES (?, ?)");
  for (const story of stories) {
    insertStory.run(story.id, story.name, story.json);
    for (const session of story.sessions) insertSession.run(session, story.id);
  }
}

interface FindingRow extends Pick<Finding, "session" | "severity"> {
  readonly longTexts: ReadonlyMap<string, string>;
  readonly json: string;
}

function findingRows(findings: readonly Finding[]): FindingRow[] {
  return findings.map((finding) => {
    const longTexts = new Map<string, string>();
    return { session: finding.session, severity: finding.severity, json: packFinding(finding, longTexts), longTexts };
  });
}

/** Rows are updated in place, so that a finding that is open in the UI keeps its id. */
function replaceFindings({ sql }: StoredRecording, sessions: readonly number[], findings: readonly FindingRow[]): void {
  const save = sql(
    `INSERT INTO index_findings (session, position, severity, json) VALUES (?, ?, ?, ?)
     ON CONFLICT DO UPDATE SET severity = excluded.severity, json = excluded.json`,
  );
  const deleteRest = sql("DELETE FROM index_findings WHERE session = ? AND position >= ?");
  const saveText = sql("INSERT OR IGNORE INTO index_long_texts VALUES (?, ?)");
  for (const [hash, text] of new Map(findings.flatMap(({ longTexts }) => [...longTexts])))
    saveText.run(hash, bytesOfText(text));
  const findingsBySession = groupBy(findings, ({ session }) => session);
  for (const session of sessions) {
    const rows = findingsBySession.get(session) ?? [];
    for (const [position, { severity, json }] of rows.entries()) save.run(session, position, severity, json);
    deleteRest.run(session, rows.length);
  }
}

function saveAnalysedSessions({ sql }: StoredRecording, rows: readonly AnalysedSession[]): void {
  const save = sql(
    `INSERT OR REPLACE INTO index_sessions (session, session_hash, matches_given_files, group_hash)
     VALUES (@session, @sessionHash, @matchesGivenFiles, @groupHash)`,
  );
  for (const row of rows) save.run(row);
}
