import type { ReactElement } from "react";
import { dim } from "../../src/render/styled.js";
import type { CommandOutput } from "../command-output.js";
import { Kept } from "../components/kept.js";
import { Paragraph } from "../components/paragraph.js";
import { Welcome } from "../components/welcome.js";
import { useSnapshot } from "../context.js";
import { useObservable } from "../hooks/use-observable.js";
import { type Navigation, type Screen, VIEWS, type ViewName } from "../navigation.js";
import { CallScreen } from "./call/call.js";
import { CallsScreen } from "./calls.js";
import { ComparisonScreen } from "./comparison.js";
import { FindingsScreen } from "./findings.js";
import { HeldScreen } from "./held.js";
import { HelpScreen } from "./help.js";
import { LaunchesScreen } from "./launches.js";
import { OutputScreen } from "./output.js";
import { ResourcesScreen } from "./resources.js";
import { SessionsScreen } from "./sessions.js";
import { StoryScreen } from "./story.js";
import { StringScreen } from "./string.js";
import { TextScreen } from "./text.js";
import { TimelineScreen } from "./timeline.js";

interface Props {
  readonly navigation: Navigation;
  /** The recording's path. */
  readonly path: string;
  readonly command: CommandOutput | undefined;
  /** The filter of the list of calls. */
  readonly filter: string;
  onFilter(filter: string): void;
  onResumeAll(): void;
}

function OpenedScreen({ screen, command, onResumeAll }: Props & { readonly screen: Screen }): ReactElement | undefined {
  switch (screen.kind) {
    case "call":
      return <CallScreen id={screen.id} focus={screen.focus} />;
    case "story":
      return <StoryScreen id={screen.id} />;
    case "comparison":
      return <ComparisonScreen sessions={screen.sessions} />;
    case "string":
      return <StringScreen title={screen.title} read={screen.read} />;
    case "text":
      return <TextScreen lines={screen.lines} />;
    case "held":
      return <HeldScreen startedAt={screen.startedAt} onResumeAll={onResumeAll} />;
    case "output":
      return command && <OutputScreen command={command} />;
    case "help":
      return <HelpScreen />;
  }
}

function WaitingForCommand({ command }: { readonly command: CommandOutput }): ReactElement {
  const { outcome } = useObservable(command.state);
  const text = outcome ? "The command has ended, and the recording has no session of it." : command.waitingText;
  return <Paragraph text={[dim(text)]} />;
}

/** The main view, or the screen on top of it. Those that are out of sight keep their cursors. */
export function Screens(props: Props): ReactElement {
  const { navigation, path, command, filter, onFilter } = props;
  const { view, stack } = navigation;
  const { sessions, selected } = useSnapshot();
  const hasSessions = (view === "Sessions" ? sessions : selected).length > 0;
  const views: Readonly<Record<ViewName, ReactElement>> = {
    Sessions: <SessionsScreen />,
    Calls: <CallsScreen filter={filter} onFilter={onFilter} />,
    Resources: <ResourcesScreen />,
    Findings: <FindingsScreen />,
    Timeline: <TimelineScreen />,
    Launches: <LaunchesScreen />,
  };
  const waiting = command ? <WaitingForCommand command={command} /> : <Welcome path={path} />;
  return (
    <>
      {stack.length === 0 && !hasSessions && waiting}
      {VIEWS.map((name) => (
        <Kept key={name} isShown={name === view && stack.length === 0 && hasSessions}>
          {views[name]}
        </Kept>
      ))}
      {stack.map(({ key, screen }, index) => (
        <Kept key={key} isShown={index === stack.length - 1}>
          <OpenedScreen {...props} screen={screen} />
        </Kept>
      ))}
    </>
  );
}
