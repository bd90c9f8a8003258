import { useState } from "react";
import { clamp } from "../../src/collections.js";
import { useKeys } from "./use-keys.js";

/** The share of the screen for the command's output. It is larger at a prompt, so that the plan can be read. */
const SHARE = 0.25;
const SHARE_AT_PROMPT = 0.4;
const MAX_SHARE = 0.7;
const ROWS_PER_KEY = 2;

/** The rows of the pane that shows the command's output, with the keys that change that. The least is its title alone. */
export function usePaneHeight(screenHeight: number, isAtPrompt: boolean, isShown: boolean): number {
  const [chosen, setChosen] = useState<number>();
  const limited = (rows: number): number => clamp(Math.floor(rows), 1, Math.floor(screenHeight * MAX_SHARE));
  const height = limited(chosen ?? screenHeight * (isAtPrompt ? SHARE_AT_PROMPT : SHARE));
  useKeys("command", {
    growPane: isShown && (() => setChosen(limited(height + ROWS_PER_KEY))),
    shrinkPane: isShown && (() => setChosen(limited(height - ROWS_PER_KEY))),
  });
  return isShown ? height : 0;
}
