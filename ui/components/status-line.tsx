import type { ReactElement } from "react";
import { groupBy } from "../../src/collections.js";
import type { Session } from "../../src/model/records.js";
import { sessionVerdict } from "../../src/model/verdict.js";
import { marker } from "../../src/render/call.js";
import { spread } from "../../src/render/layout.js";
import { commandText } from "../../src/render/sessions.js";
import { bold, dim, type Line, line, type Span, span } from "../../src/render/styled.js";
import { capitalise, count, formatExit, formatSessions } from "../../src/render/units.js";
import { useArea, useShell, useSnapshot } from "../context.js";
import type { Snapshot } from "../data/snapshot.js";
import { useObservable } from "../hooks/use-observable.js";
import { Lines } from "./lines.js";

/** If more sessions than this are shown, the line counts them and does not list their ids. */
const MAX_LISTED_SESSIONS = 3;

function outcomeSpan(session: Session): Span {
  if (session.gap) return span("has a gap", "error");
  return span(formatExit(session), sessionVerdict(session) === "failure" ? "error" : "dim");
}

/** The selected sessions, with the outcome and the command of the last one. */
function sessionsTitle({ sessions, selected, isLive }: Snapshot): Line {
  const shown = sessions.filter(({ id }) => selected.includes(id));
  const last = shown.at(-1);
  if (!last) return [];
  const name = shown.length > MAX_LISTED_SESSIONS ? count(shown.length, "session") : formatSessions(selected);
  return line(
    bold(` ${capitalise(name)}`),
    "  ",
    isLive ? span("● live", "good") : outcomeSpan(last),
    dim(`  ${shown.length > 1 ? "last: " : ""}${commandText(last)}`),
  );
}

/** Which sessions are shown, their pending calls and findings, whether secrets are revealed, and the cursor's position. */
export function StatusLine(): ReactElement {
  const { width } = useArea();
  const snapshot = useSnapshot();
  const position = useObservable(useShell().position);
  const { status, pending, findings, isRevealed } = snapshot;
  const bySeverity = groupBy(findings, ({ severity }) => severity);
  const right = line(
    status !== "" && span(`${status}  `, "warning"),
    pending.length > 0 && span(`${pending.length} pending  `, "unknown"),
    [...bySeverity].flatMap(([severity, ofSeverity]) => line(marker(severity), ` ${ofSeverity.length}  `)),
    isRevealed && line(span(" SECRETS SHOWN ", "alarm"), " "),
    dim(position.padStart(7)),
  );
  return <Lines lines={[spread(sessionsTitle(snapshot), right, width)]} />;
}
