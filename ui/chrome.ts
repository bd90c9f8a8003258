/** The lines around a view: the tabs above it, and the hints below. */

import { groupBy } from "../src/collections.js";
import { marker } from "../src/render/call.js";
import { fit, truncate, truncateStart, widthOf, wrap } from "../src/render/layout.js";
import { commandText } from "../src/render/sessions.js";
import { bold, dim, type Line, line, span } from "../src/render/styled.js";
import { count, formatExit, formatSessions } from "../src/render/units.js";
import { bindingsFor, type KeyContext } from "./keys.js";
import type { Source } from "./source.js";

/** `left` and `right` at the two ends of a line. The left gives way. */
export function spread(left: Line, right: Line, width: number): Line {
  const kept = truncate(right, width);
  return line(fit(left, Math.max(0, width - widthOf(kept) - 1)), " ", kept);
}

export function tabsLine(titles: readonly string[], current: number, source: Source, width: number): Line {
  const tabs = titles.flatMap((title, index) =>
    index === current ? [span(` ${index + 1} ${title} `, "tab")] : line(dim(` ${index + 1} `), `${title} `),
  );
  return spread(tabs, width >= 100 ? truncateStart([dim(source.options.path)], width - 72) : [], width);
}

/** Which sessions are shown, how they stand, and whether secrets are. */
export function statusLine(source: Source, position: string, width: number): Line {
  const shown = source.stored
    ? source.memo("shown", () => source.recording.sessions().filter(({ id }) => source.selected.includes(id)))
    : [];
  const last = shown.at(-1);
  const outcome = source.isLive
    ? span("● live", "good")
    : last && span(last.gap ? "has a gap" : formatExit(last), last.gap || last.exitCode ? "error" : "dim");
  const counts = [...groupBy(source.findingIds, ({ severity }) => severity)].flatMap(([severity, { length }]) =>
    line(marker(severity), ` ${length}  `),
  );
  const title =
    last &&
    line(
      bold(` ${shown.length > 3 ? count(shown.length, "session") : formatSessions(source.selected).replace("s", "S")}`),
      "  ",
      outcome,
      dim(`  ${shown.length > 1 ? "last: " : ""}${commandText(last)}`),
    );
  const right = line(
    source.status !== "" && span(`${source.status}  `, "warning"),
    counts,
    source.isRevealed && line(span(" SECRETS SHOWN ", "alarm"), " "),
    dim(position.padStart(7)),
  );
  return spread(title ?? [], right, width);
}

/** As many hints as fit. The ways to the findings, to help and out are always among them. */
export function hintsLine(contexts: readonly KeyContext[], hasFindings: boolean, width: number): Line {
  const hints = bindingsFor(contexts).filter(({ hint, action }) => hint && (action !== "findings" || hasFindings));
  const draw = ({ keys: [key = ""], hint }: (typeof hints)[number]): Line =>
    line(" ", span(key, "accent"), dim(` ${hint} `));
  const fixed = new Set(hints.filter(({ action }) => ["findings", "back", "help", "quit"].includes(action)));
  let room = width - widthOf([...fixed].flatMap(draw));
  return hints.flatMap((each) => {
    if (fixed.has(each)) return draw(each);
    room -= widthOf(draw(each));
    return room >= 0 ? draw(each) : [];
  });
}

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
