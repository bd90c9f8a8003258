/** The lines around a view: the tabs above it, and the hints below. */

import { groupBy } from "../src/collections.js";
import type { Session } from "../src/model/records.js";
import { sessionVerdict } from "../src/model/verdict.js";
import { marker } from "../src/render/call.js";
import { fit, truncate, truncateStart, widthOf, wrap } from "../src/render/layout.js";
import { commandText } from "../src/render/sessions.js";
import { bold, dim, type Line, line, type Span, span } from "../src/render/styled.js";
import { capitalise, count, formatExit, formatSessions } from "../src/render/units.js";
import { type Action, bindingsFor, type KeyContext } from "./keys.js";
import type { Source } from "./source.js";

/** The recording's path is shown beside the tabs only in a terminal at least this wide. */
const MIN_WIDTH_FOR_PATH = 100;
/** The cells that the tabs take, with a gap after them. */
const TABS_WIDTH = 72;

/** If more sessions than this are shown, the status line counts them and does not list their ids. */
const MAX_LISTED_SESSIONS = 3;

/** The hints for these actions are shown however narrow the terminal is. */
const ESSENTIAL_ACTIONS: readonly Action[] = ["findings", "back", "help", "quit"];

/** `left` and `right` at the two ends of a line. If both do not fit, `left` is cut. */
function spread(left: Line, right: Line, width: number): Line {
  const kept = truncate(right, width);
  return line(fit(left, Math.max(0, width - widthOf(kept) - 1)), " ", kept);
}

export function tabsLine(titles: readonly string[], current: number, source: Source, width: number): Line {
  const tabs = titles.flatMap((title, index) =>
    index === current ? [span(` ${index + 1} ${title} `, "tab")] : line(dim(` ${index + 1} `), `${title} `),
  );
  const path = width >= MIN_WIDTH_FOR_PATH ? truncateStart([dim(source.options.path)], width - TABS_WIDTH) : [];
  return spread(tabs, path, width);
}

function outcomeSpan(session: Session): Span {
  if (session.gap) return span("has a gap", "error");
  return span(formatExit(session), sessionVerdict(session) === "failure" ? "error" : "dim");
}

/** The selected sessions, with the outcome and the command of the last one. */
function sessionsTitle(source: Source): Line {
  if (!source.stored) return [];
  const shown = source.memo("shown", () =>
    source.recording.sessions().filter(({ id }) => source.selected.includes(id)),
  );
  const last = shown.at(-1);
  if (!last) return [];
  const name = shown.length > MAX_LISTED_SESSIONS ? count(shown.length, "session") : formatSessions(source.selected);
  return line(
    bold(` ${capitalise(name)}`),
    "  ",
    source.isLive ? span("● live", "good") : outcomeSpan(last),
    dim(`  ${shown.length > 1 ? "last: " : ""}${commandText(last)}`),
  );
}

/** Which sessions are shown, how many findings they have, whether secrets are revealed, and the cursor's position. */
export function statusLine(source: Source, position: string, width: number): Line {
  const bySeverity = groupBy(source.findingIds, ({ severity }) => severity);
  const counts = [...bySeverity].flatMap(([severity, findings]) => line(marker(severity), ` ${findings.length}  `));
  const right = line(
    source.status !== "" && span(`${source.status}  `, "warning"),
    counts,
    source.isRevealed && line(span(" SECRETS SHOWN ", "alarm"), " "),
    dim(position.padStart(7)),
  );
  return spread(sessionsTitle(source), right, width);
}

/** The essential key hints, and as many of the others as fit. */
export function hintsLine(contexts: readonly KeyContext[], hasFindings: boolean, width: number): Line {
  const hints = bindingsFor(contexts).filter(({ hint, action }) => hint && (action !== "findings" || hasFindings));
  const draw = ({ keys: [key = ""], hint }: (typeof hints)[number]): Line =>
    line(" ", span(key, "accent"), dim(` ${hint} `));
  const essential = hints.filter(({ action }) => ESSENTIAL_ACTIONS.includes(action));
  let room = width - widthOf(essential.flatMap(draw));
  return hints.flatMap((each) => {
    if (essential.includes(each)) return draw(each);
    room -= widthOf(draw(each));
    return room >= 0 ? draw(each) : [];
  });
}

/** What is shown until there is a recording with a session in it. */
export function waitingLines({ options }: Source, width: number): Line[] {
  const command = (text: string): Line => line("      ", span(text, "accent"));
  const lines = [
    [],
    line("  ", bold("Nothing is recorded yet.")),
    [],
    line("  In another terminal, in the same directory, type:"),
    command("tfwire run -- terraform plan"),
    [],
    line("  Or have plain terraform commands recorded:"),
    command("tfwire wrap PROVIDER --write"),
    [],
    line("  ", dim(`Waiting for ${options.path}`)),
  ];
  return lines.flatMap((each) => wrap(each, width));
}
