/** The Ink side of the UI: it passes keys to the controller, and draws the lines that the controller returns. */
import { Box, type Key, Text, useInput, useStdout } from "ink";
import { memo, type ReactElement, useEffect, useSyncExternalStore } from "react";
import { type Line, paint } from "../src/render/styled.js";
import type { Controller } from "./controller.js";

const KEY_NAMES: Readonly<Partial<Record<keyof Key, string>>> = {
  upArrow: "up",
  downArrow: "down",
  leftArrow: "left",
  rightArrow: "right",
  pageUp: "pageup",
  pageDown: "pagedown",
  home: "home",
  end: "end",
  return: "enter",
  escape: "esc",
  backspace: "backspace",
  delete: "backspace",
};

const CHARACTER_NAMES: Readonly<Record<string, string>> = {
  " ": "space",
  "\r": "enter",
  "\n": "enter",
  "\t": "tab",
  "\x7f": "backspace",
  "\x03": "ctrl-c",
};

/** The names of the keys in one input event. There can be several: Ink delivers fast typing and pastes as one event. */
function keysOf(input: string, key: Key): string[] {
  if (key.tab) return [key.shift ? "shift-tab" : "tab"];
  const named = Object.entries(KEY_NAMES).find(([flag]) => key[flag as keyof Key]);
  if (named) return [named[1]];
  if (key.ctrl) return [`ctrl-${input}`];
  return [...input].map((character) => CHARACTER_NAMES[character] ?? character);
}

/** Lines are fitted and painted before Ink sees them, so React can skip a row whose text has not changed. */
const Row = memo(({ text }: { text: string }): ReactElement => <Text>{text || " "}</Text>);

function Lines({ lines }: { lines: readonly Line[] }): ReactElement {
  const mode = process.env.NO_COLOR ? "attributes" : "colour";
  const rows = lines.map((line, position) => ({ position, text: paint(line, mode) }));
  return (
    <Box flexDirection="column">
      {rows.map(({ position, text }) => (
        <Row key={position} text={text} />
      ))}
    </Box>
  );
}

export function App({ controller }: { controller: Controller }): ReactElement {
  const { stdout } = useStdout();
  useSyncExternalStore(controller.subscribe, () => controller.revision);
  useInput((input, key) => {
    for (const each of keysOf(input, key)) controller.press(each);
  });
  useEffect(() => {
    const redraw = (): void => controller.redraw();
    stdout.on("resize", redraw);
    redraw();
    return () => {
      stdout.off("resize", redraw);
    };
  }, [stdout, controller]);

  // The last row stays empty. If the output fills the screen, Ink clears it for every frame, which flickers.
  const { header, body, pane, footer } = controller.frame(stdout.columns || 80, (stdout.rows || 24) - 1);
  return (
    <Box flexDirection="column">
      <Lines lines={header} />
      <Lines lines={body} />
      <Lines lines={pane} />
      <Lines lines={[footer]} />
    </Box>
  );
}
