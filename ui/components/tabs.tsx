import type { ReactElement } from "react";
import { spread, truncateStart, widthOf } from "../../src/render/layout.js";
import { dim, type Line, line, span } from "../../src/render/styled.js";
import { useArea } from "../context.js";
import { Lines } from "./lines.js";

/** A note is left out if it would be cut to fewer cells than this. */
const MIN_NOTE_WIDTH = 28;

interface Props {
  readonly titles: readonly string[];
  readonly current: string;
  /** Whether each title has the digit that goes to it. */
  readonly isNumbered?: boolean;
  /** Shown at the right end, where there is room. */
  readonly note?: Line;
}

export function Tabs({ titles, current, isNumbered = false, note = [] }: Props): ReactElement {
  const { width } = useArea();
  const tabs = titles.flatMap((title, index) => {
    const number = isNumbered ? ` ${index + 1}` : "";
    return title === current ? [span(`${number} ${title} `, "tab")] : line(dim(number), ` ${title} `);
  });
  const room = width - widthOf(tabs) - 2;
  return (
    <Lines
      lines={[room >= Math.min(MIN_NOTE_WIDTH, widthOf(note)) ? spread(tabs, truncateStart(note, room), width) : tabs]}
    />
  );
}
