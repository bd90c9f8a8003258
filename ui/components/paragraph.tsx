import type { ReactElement } from "react";
import { wrap } from "../../src/render/layout.js";
import { BLANK, type Line, line } from "../../src/render/styled.js";
import { useArea } from "../context.js";
import { Lines } from "./lines.js";

/** A sentence or two in place of a screen's content. */
export function Paragraph({ text }: { readonly text: Line }): ReactElement {
  const { width, height } = useArea();
  return <Lines lines={[BLANK, ...wrap(line("  ", text), width)].slice(0, height)} />;
}
