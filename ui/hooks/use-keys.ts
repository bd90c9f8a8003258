import { useEffectEvent, useLayoutEffect } from "react";
import { useShell } from "../context.js";
import type { KeyPress } from "../input/key-presses.js";
import type { Action, ActionIn, KeyContext } from "../keys.js";

/** An action that is `false` or undefined is not available now. Its key is then free, and its hint is not shown. */
export type KeyHandlers<Name extends Action> = Partial<Record<Name, ((press: KeyPress) => void) | false>>;

/** Handles actions of the key table, for as long as the component is on the screen. */
export function useKeys<Context extends KeyContext>(context: Context, handlers: KeyHandlers<ActionIn<Context>>): void {
  const { keys } = useShell();
  const byAction: KeyHandlers<Action> = handlers;
  const available = Object.entries(byAction).flatMap(([action, handler]) => (handler ? action : []));
  // As one string, the list can be a dependency of the effect.
  const actions = available.join();
  const handle = useEffectEvent((action: Action, press: KeyPress) => {
    const handler = byAction[action];
    if (handler) handler(press);
  });
  useLayoutEffect(() => keys.add({ context, actions: actions.split(","), handle }), [keys, context, actions]);
}
