import type { ReactElement } from "react";
import { wrap } from "../src/render/layout.js";
import { dim, line, span } from "../src/render/styled.js";
import type { CommandState } from "./command-output.js";
import { Area } from "./components/area.js";
import { ErrorBoundary } from "./components/error-boundary.js";
import { Hints } from "./components/hints.js";
import { LineInput, lineInputHeight } from "./components/line-input.js";
import { Lines } from "./components/lines.js";
import { HeldNotice, PromptNotice } from "./components/notices.js";
import { OutputPane } from "./components/output-pane.js";
import { StatusLine } from "./components/status-line.js";
import { Tabs } from "./components/tabs.js";
import { useArea, useHeldCalls, useSnapshot } from "./context.js";
import { usePaneHeight } from "./hooks/use-pane-height.js";
import type { Typing } from "./hooks/use-question.js";
import { type Navigation, VIEWS } from "./navigation.js";

/** The tabs and the status line. */
const HEADER_HEIGHT = 2;

interface Props {
  readonly navigation: Navigation;
  /** The recording's path. */
  readonly path: string;
  readonly command: CommandState | undefined;
  readonly typing: Typing | undefined;
  readonly message: string;
  /** The screen, which gets the rows that all else leaves. */
  readonly children: ReactElement;
}

/** From top to bottom: the header, the screen, the command's output, any notices, and the footer. */
export function Layout({ navigation, path, command, typing, message, children }: Props): ReactElement {
  const { width, height } = useArea();
  const { version } = useSnapshot();
  const held = useHeldCalls();
  const topKind = navigation.stack.at(-1)?.screen.kind;
  const prompt = command?.prompt;
  const paneHeight = usePaneHeight(height, prompt !== undefined, command !== undefined && topKind !== "output");
  const announcesPrompt = prompt !== undefined && !typing;
  const announcesHeld = held.length > 0 && topKind !== "held";
  const messageLines = wrap(line(" ", span(message, "warning")), width);
  const footerHeight = typing ? lineInputHeight(typing, width) : messageLines.length;
  const noticesHeight = Number(announcesPrompt) + Number(announcesHeld);

  return (
    <>
      <Tabs titles={VIEWS} current={navigation.view} isNumbered note={[dim(path)]} />
      <StatusLine />
      <Area width={width} height={height - HEADER_HEIGHT - paneHeight - noticesHeight - footerHeight}>
        <ErrorBoundary attempt={`${version} ${navigation.view} ${navigation.stack.length}`}>{children}</ErrorBoundary>
      </Area>
      {command && paneHeight > 0 && <OutputPane command={command} height={paneHeight} />}
      {announcesHeld && <HeldNotice held={held} />}
      {announcesPrompt && <PromptNotice prompt={prompt} />}
      {typing && <LineInput typing={typing} />}
      {!typing && (message === "" ? <Hints /> : <Lines lines={messageLines} />)}
    </>
  );
}
