import { type ReactElement, useMemo } from "react";
import { wrap } from "../../src/render/layout.js";
import { BLANK, bold, type Line, line, span } from "../../src/render/styled.js";
import { useArea } from "../context.js";
import { KEY_SECTIONS, keyLabel } from "../keys.js";
import { TextScreen } from "./text.js";

const KEY_WIDTH = Math.max(...KEY_SECTIONS.flatMap(({ rows }) => rows.map(({ keys }) => keyLabel(keys).length))) + 2;

function helpLines(width: number): Line[] {
  return KEY_SECTIONS.flatMap(({ title, rows }) => [
    [bold(title)],
    ...rows.flatMap(({ keys, help }) =>
      wrap(line("  ", span(keyLabel(keys).padEnd(KEY_WIDTH), "accent"), help), width, KEY_WIDTH),
    ),
    BLANK,
  ]);
}

/** Every key, starting with those that work everywhere. */
export function HelpScreen(): ReactElement {
  const { width } = useArea();
  return <TextScreen lines={useMemo(() => helpLines(width), [width])} />;
}
