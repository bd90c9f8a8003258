import type { ReactElement } from "react";
import { widthOf } from "../../src/render/layout.js";
import { dim, type Line, line, span } from "../../src/render/styled.js";
import { useArea, useShell } from "../context.js";
import { useObservable } from "../hooks/use-observable.js";
import type { Action, Binding } from "../keys.js";
import { Lines } from "./lines.js";

/** The hints for these actions are shown however narrow the terminal is. */
const ESSENTIAL_ACTIONS: readonly Action[] = ["back", "help", "quit"];

function hintOf({ keys: [key = ""], hint }: Binding): Line {
  return line(" ", span(key, "accent"), dim(` ${hint} `));
}

/** The footer: the essential keys, and as many as fit of the others that do something now. */
export function Hints(): ReactElement {
  const { width } = useArea();
  const active = useObservable(useShell().keys.active);
  const isReachable = (binding: Binding): boolean =>
    active.find(({ keys }) => keys.includes(binding.keys[0] ?? "")) === binding;
  const hinted = active.filter((binding) => binding.hint !== undefined && isReachable(binding));
  const isNested = active.some(({ action }) => action === "back");
  // On a screen that was opened, its own keys matter more than the way to the findings.
  const essential = hinted.filter(
    ({ action }) => ESSENTIAL_ACTIONS.includes(action) || (action === "findings" && !isNested),
  );
  let room = width - widthOf(essential.flatMap(hintOf));
  const shown = hinted.filter((binding) => {
    if (essential.includes(binding)) return true;
    room -= widthOf(hintOf(binding));
    return room >= 0;
  });
  return <Lines lines={[shown.flatMap(hintOf)]} />;
}
