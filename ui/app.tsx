/** The root of the UI. It holds the state that several screens share, and gives it to them as contexts. */
import { type ReactElement, useEffect, useMemo, useReducer, useState } from "react";
import { explanationOf } from "../src/errors.js";
import type { Breakpoints, StoppedCall } from "../src/inject/breakpoints.js";
import { Observable, type Readable } from "../src/observable.js";
import type { CommandOutput, CommandState } from "./command-output.js";
import { Area } from "./components/area.js";
import { Keyboard } from "./components/keyboard.js";
import { HeldCallsContext, MarkedCallContext, type Shell, ShellContext, SnapshotContext } from "./context.js";
import type { Source } from "./data/source.js";
import { ANSWER_LABEL, useCommandKeys } from "./hooks/use-command-keys.js";
import { useGlobalKeys } from "./hooks/use-global-keys.js";
import { useObservable } from "./hooks/use-observable.js";
import { useQuestion } from "./hooks/use-question.js";
import { useTerminalSize } from "./hooks/use-terminal-size.js";
import type { KeyPress } from "./input/key-presses.js";
import { KeyRouter } from "./input/key-router.js";
import { Layout } from "./layout.js";
import { type Move, type Navigation, navigate, START } from "./navigation.js";
import { Screens } from "./screens/screens.js";

const NO_COMMAND: Readable<CommandState | undefined> = new Observable(undefined);
const NO_HELD_CALLS: Readable<readonly StoppedCall[]> = new Observable([]);

export interface AppProps {
  readonly source: Source;
  /** The command that runs under the UI, if there is one. */
  readonly command?: CommandOutput;
  readonly breakpoints?: Breakpoints;
  onQuit(): void;
  /** Called when the user asks to interrupt the command. */
  onInterrupt(): void;
}

interface AppKeysProps extends AppProps {
  readonly navigation: Navigation;
  readonly state: CommandState | undefined;
  move(move: Move): void;
}

/** The application's own keys. Their hooks need the contexts, and so cannot be in `App` itself. */
function AppKeys({ source, navigation, move, command, state, onQuit, onInterrupt }: AppKeysProps): null {
  useGlobalKeys(source, navigation, move);
  useCommandKeys({ command, state, top: navigation.stack.at(-1)?.screen, onQuit, onInterrupt });
  return null;
}

export function App(props: AppProps): ReactElement {
  const { source, command, breakpoints } = props;
  const { path } = source.options;
  const size = useTerminalSize();
  const snapshot = useObservable(source.snapshots);
  const commandState = useObservable(command?.state ?? NO_COMMAND);
  const held = useObservable(breakpoints?.stopped ?? NO_HELD_CALLS);
  const [navigation, move] = useReducer(navigate, START);
  const [filter, setFilter] = useState("");
  const [markedCall, setMarkedCall] = useState<number>();
  const [message, setMessage] = useState("");
  const { typing, ask, withdraw, press } = useQuestion();

  const shell = useMemo(
    (): Shell => ({
      keys: new KeyRouter(),
      position: new Observable(""),
      open: (screen) => move({ to: "screen", screen }),
      back: () => move({ to: "previous" }),
      showCalls: (sessions, newFilter) => {
        source.select(sessions);
        if (newFilter !== undefined) setFilter(newFilter);
        move({ to: "view", view: "Calls" });
      },
      toggleMark: (id) => setMarkedCall((current) => (current === id ? undefined : id)),
      ask,
      say: setMessage,
    }),
    [source, ask],
  );

  const hasEnded = commandState?.outcome !== undefined;
  useEffect(() => {
    if (hasEnded) withdraw(ANSWER_LABEL);
  }, [hasEnded, withdraw]);
  useEffect(() => {
    if (markedCall !== undefined)
      setMessage(`Marked call ${markedCall}. The diff of any other call now compares with it.`);
  }, [markedCall]);

  const onPress = (key: KeyPress): void => {
    setMessage("");
    try {
      if (typing) press(key);
      else shell.keys.press(key);
    } catch (error) {
      setMessage(explanationOf(error));
    }
  };

  return (
    <ShellContext value={shell}>
      <SnapshotContext value={snapshot}>
        <HeldCallsContext value={held}>
          <MarkedCallContext value={markedCall}>
            <Keyboard onPress={onPress} />
            <AppKeys {...props} navigation={navigation} move={move} state={commandState} />
            <Area {...size}>
              <Layout navigation={navigation} path={path} command={commandState} typing={typing} message={message}>
                <Screens
                  navigation={navigation}
                  path={path}
                  command={command}
                  filter={filter}
                  onFilter={setFilter}
                  onResumeAll={() => breakpoints?.turnOff()}
                />
              </Layout>
            </Area>
          </MarkedCallContext>
        </HeldCallsContext>
      </SnapshotContext>
    </ShellContext>
  );
}
