import { Box, Text } from "ink";
import { memo, type ReactElement } from "react";
import { truncate } from "../../src/render/layout.js";
import { type Line, paint } from "../../src/render/styled.js";
import { useArea } from "../context.js";

/** A line is fitted and painted before Ink sees it, so React can skip one whose text has not changed. */
const PaintedLine = memo(({ text }: { readonly text: string }): ReactElement => <Text>{text || " "}</Text>);

interface Props {
  readonly lines: readonly Line[];
  /** Lines are left out, or empty ones added, to make it this high. */
  readonly height?: number;
}

/** All text reaches the terminal through this. A `Line` has had its control characters escaped. */
export function Lines({ lines, height = lines.length }: Props): ReactElement {
  const { width } = useArea();
  const mode = process.env.NO_COLOR ? "attributes" : "colour";
  const rows = Array.from({ length: height }, (_, position) => ({
    position,
    text: paint(truncate(lines[position] ?? [], width), mode),
  }));
  return (
    <Box flexDirection="column" flexShrink={0}>
      {rows.map(({ position, text }) => (
        <PaintedLine key={position} text={text} />
      ))}
    </Box>
  );
}
