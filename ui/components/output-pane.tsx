import type { ReactElement } from "react";
import { splitAt } from "../../src/render/layout.js";
import { dim, type Line } from "../../src/render/styled.js";
import type { CommandState } from "../command-output.js";
import { useArea } from "../context.js";
import { Lines } from "./lines.js";

/** At most `limit` rows of a line, broken where a terminal would break it. */
function brokenLine(whole: Line, width: number, limit: number): Line[] {
  const rows: Line[] = [];
  let rest = whole;
  while (rest.length > 0 && rows.length < limit) {
    const [head, tail] = splitAt(rest, width);
    rows.push(head);
    rest = tail;
  }
  return rows;
}

interface Props {
  readonly command: CommandState;
  /** With its title. */
  readonly height: number;
}

/** The end of the command's output. Lines without a letter or a digit are left out, since the pane has few rows. */
export function OutputPane({ command: { title, outcome = "running", tail }, height }: Props): ReactElement {
  const { width } = useArea();
  const [rule] = splitAt([dim(`── ${outcome}: ${title} ${"─".repeat(width)}`)], width);
  const withText = tail.filter((each) => each.some(({ text }) => /[\p{L}\p{N}]/u.test(text)));
  const rows = withText.slice(-height).flatMap((each) => brokenLine(each, width, height));
  return <Lines lines={[rule, ...rows.slice(Math.max(0, rows.length - height + 1))]} height={height} />;
}
