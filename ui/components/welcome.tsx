import type { ReactElement } from "react";
import { wrap } from "../../src/render/layout.js";
import { BLANK, bold, dim, type Line, line, span } from "../../src/render/styled.js";
import { useArea } from "../context.js";
import { Lines } from "./lines.js";

const commandLine = (text: string): Line => line("      ", span(text, "accent"));

/** What `tfwire ui` shows until there is a recording with a session in it. */
export function Welcome({ path }: { readonly path: string }): ReactElement {
  const { width, height } = useArea();
  const lines = [
    BLANK,
    line("  ", bold("Nothing is recorded yet.")),
    BLANK,
    line("  In another terminal, in the same directory, type:"),
    commandLine("tfwire run -- terraform plan"),
    BLANK,
    line("  Or have plain terraform commands recorded:"),
    commandLine("tfwire wrap PROVIDER --write"),
    BLANK,
    line("  ", dim(`Waiting for ${path}`)),
  ];
  return <Lines lines={lines.flatMap((each) => wrap(each, width))} height={height} />;
}
