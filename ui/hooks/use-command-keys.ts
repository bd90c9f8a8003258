import type { CommandOutput, CommandState } from "../command-output.js";
import { useHeldCalls, useShell } from "../context.js";
import type { Screen } from "../navigation.js";
import { useKeys } from "./use-keys.js";

export const ANSWER_LABEL = "answer";

interface Options {
  readonly command: CommandOutput | undefined;
  readonly state: CommandState | undefined;
  /** The screen that was opened last, if any. */
  readonly top: Screen | undefined;
  onQuit(): void;
  onInterrupt(): void;
}

/** The keys for the command that runs under the UI, and for leaving the UI. */
export function useCommandKeys({ command, state, top, onQuit, onInterrupt }: Options): void {
  const shell = useShell();
  const held = useHeldCalls();
  const isRunning = state !== undefined && state.outcome === undefined;

  const askForAnswer = (to: CommandOutput): void => {
    const { prompt } = state ?? {};
    const asked = prompt ? `Core asks for ${prompt.subject ?? "approval"}.` : "Core is at no prompt.";
    shell.ask({
      label: ANSWER_LABEL,
      help: `${asked} Enter sends the line, and Esc sends nothing.`,
      isHidden: prompt?.subject !== undefined,
      accept: (text) => to.answer(text),
    });
  };
  const interrupt = (): void => {
    if (!isRunning) onQuit();
    else if (shell.keys.previousAction === "interrupt") onInterrupt();
    else shell.say("It is still running. Ctrl-C again interrupts it; q leaves it running.");
  };

  useKeys("command", {
    answer: command && (() => (isRunning ? askForAnswer(command) : shell.say("The command has ended"))),
    output: command && (() => (top?.kind === "output" ? shell.back() : shell.open({ kind: "output" }))),
    held: held.length > 0 && top?.kind !== "held" && (() => shell.open({ kind: "held" })),
  });
  useKeys("all", { quit: onQuit, interrupt });
}
