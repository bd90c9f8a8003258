import type { ReactElement } from "react";
import type { StoppedCall } from "../../src/inject/breakpoints.js";
import { fit } from "../../src/render/layout.js";
import { span } from "../../src/render/styled.js";
import type { Prompt } from "../command-output.js";
import { useArea } from "../context.js";
import { Lines } from "./lines.js";

/** One line that is hard to miss. The key comes first, so that it is never cut off. */
function Notice({ text }: { readonly text: string }): ReactElement {
  const { width } = useArea();
  return <Lines lines={[fit([span(` ${text} `, "tab")], width)]} />;
}

/** Says that core waits for an answer. It takes no keys: those that the user is pressing were meant for the UI. */
export function PromptNotice({ prompt: { subject = "approval" } }: { readonly prompt: Prompt }): ReactElement {
  return <Notice text={`Press i to answer: core asks for ${subject}.`} />;
}

export function HeldNotice({ held }: { readonly held: readonly StoppedCall[] }): ReactElement {
  const { method, typeName } = held[0]?.call ?? {};
  const others = held.length > 1 ? `, and ${held.length - 1} more` : "";
  return <Notice text={`Press b to open the held call: ${[method, typeName].join(" ").trim()}${others}.`} />;
}
