import { type ReactElement, useRef, useState } from "react";
import { ensure, unique } from "../../src/collections.js";
import { parseFilter } from "../../src/model/filter.js";
import type { Call } from "../../src/model/records.js";
import { shortProvider, subjectLine } from "../../src/render/call.js";
import { dim, type Line, line, span } from "../../src/render/styled.js";
import { formatDuration } from "../../src/render/units.js";
import { Lines } from "../components/lines.js";
import { RowList } from "../components/row-list.js";
import { useArea, useHeldCalls, useMarkedCall, useShell, useSnapshot } from "../context.js";
import type { Reader } from "../data/reader.js";
import type { Snapshot } from "../data/snapshot.js";
import { useCallIds } from "../hooks/use-call-ids.js";
import { useKeys } from "../hooks/use-keys.js";
import { useQuery } from "../hooks/use-query.js";
import type { Question } from "../hooks/use-question.js";
import { useRowList } from "../hooks/use-row-list.js";
import { completeFilter } from "../input/complete-filter.js";
import { callTable } from "../rows/call-table.js";

/** A call that has been pending for this long is named above a list that may have scrolled past it. */
const LONG_WAIT_MS = 1000;

interface Props {
  readonly filter: string;
  onFilter(filter: string): void;
}

function filterQuestion(reader: Reader, sessions: readonly number[], { filter, onFilter }: Props): Question {
  const providers = (): string[] => reader.recording.launches(sessions).map(({ provider }) => shortProvider(provider));
  const readers = new Map([
    ["address", () => reader.addresses(sessions)],
    ["type", () => reader.typeNames(sessions)],
    ["provider", () => unique(providers())],
  ]);
  const known = new Map<string, readonly string[]>();
  const valuesOf = (field: string): readonly string[] => ensure(known, field, () => readers.get(field)?.() ?? []);
  return {
    label: "filter",
    initial: filter,
    help: "Such as: step:create type:random_* or status:error. Esc clears the filter.",
    hasHistory: true,
    complete: (beforeCursor) => completeFilter(beforeCursor, valuesOf),
    accept: (text) => {
      // This throws if the text is no filter.
      parseFilter(text);
      onFilter(text.trim());
    },
    clear: () => onFilter(""),
  };
}

function emptyText(isScanning: boolean, filter: string, isLive: boolean): string {
  if (isScanning) return "";
  if (filter !== "") return "No call matches. f changes the filter, and Esc clears it.";
  return isLive ? "Waiting for calls…" : "No calls here. v shows schema, validation and go-plugin calls too.";
}

function longestWaitLine({ pending: [oldest], now }: Snapshot): Line | undefined {
  if (!oldest || now - oldest.startedAt < LONG_WAIT_MS) return undefined;
  const waited = span(`Pending for ${formatDuration(now - oldest.startedAt)}: `, "unknown");
  return line(waited, `${oldest.method.name} `, subjectLine(oldest));
}

/** The calls of the selected sessions, in the order in which they started. */
export function CallsScreen(props: Props): ReactElement {
  const { filter, onFilter } = props;
  const shell = useShell();
  const snapshot = useSnapshot();
  const { reader, version, sessions, selected, isLive, pending } = snapshot;
  const { width, height } = useArea();
  const marked = useMarkedCall();
  const held = useHeldCalls();
  const [showsAll, setShowsAll] = useState(false);
  const [isFollowing, setFollowing] = useState(true);
  // The call under the cursor stays there when the list changes around it.
  const selectedId = useRef(0);
  const { ids, isScanning } = useCallIds(filter, showsAll);

  const isHeld = (call: Call): boolean => held.some((each) => each.startedAt === call.startedAt);
  const open = (call: Call): void =>
    shell.open(isHeld(call) ? { kind: "held", startedAt: call.startedAt } : { kind: "call", id: call.id });
  const content = useQuery(
    (from) => {
      const liveSessions = sessions.flatMap(({ id, live }) => (live ? id : []));
      const table = callTable(from, ids, { width, marked, liveSessions, isHeld, open });
      return { ...table, ids, empty: emptyText(isScanning, filter, isLive) };
    },
    [version, ids, isScanning, width, marked, held, isFollowing],
  );
  const listed = content?.ids ?? [];

  const notes = [
    filter !== "" && line(dim("filter: "), span(filter, "accent"), isScanning && dim("  searching…")),
    isLive && !isFollowing && [dim("The list does not follow new calls. F has it follow again.")],
    listed.length >= height && longestWaitLine(snapshot),
  ].flatMap((note) => (note ? [note] : []));
  const list = useRowList(content, {
    reservedRows: notes.length,
    cursorAfterChange: () => (isFollowing ? listed.length - 1 : listed.findLastIndex((id) => id <= selectedId.current)),
    onMove: (cursor) => {
      selectedId.current = listed[cursor] ?? 0;
      setFollowing(false);
    },
  });

  const cursorId = listed[list.viewport?.cursor ?? 0];
  const goToPending = (): void => {
    const candidates = pending.filter(({ id }) => listed.includes(id));
    const next = candidates.find(({ id }) => !isFollowing && id > (cursorId ?? 0)) ?? candidates[0];
    if (next) list.moveTo(listed.indexOf(next.id));
    else shell.say("No pending call is in this list");
  };
  useKeys("calls", {
    filter: reader && (() => shell.ask(filterQuestion(reader, selected, props))),
    clearFilter: filter !== "" && (() => onFilter("")),
    pending: pending.length > 0 && goToPending,
    showAll: () => setShowsAll(!showsAll),
    mark: cursorId !== undefined && (() => shell.toggleMark(cursorId)),
    follow: () => {
      setFollowing(true);
      shell.showCalls(undefined);
    },
  });

  return (
    <>
      <Lines lines={notes} />
      <RowList list={list} />
    </>
  );
}
