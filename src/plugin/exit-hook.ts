import { onExit, signals } from "signal-exit";

/**
 * Runs `cleanUp` when this process exits, or just before a signal kills it. A signal that the program handles
 * itself is left to the program. Returns a function that removes the hook.
 */
export function addExitHook(cleanUp: () => void): () => void {
  const earlierListeners = new Map(signals.map((signal) => [signal, process.listeners(signal)]));
  const removeHook = onExit(cleanUp);

  // signal-exit ends the process if it finds no other listener for the signal. A listener added with `once` is gone
  // as soon as it has run, so signal-exit's own listener has to run first.
  for (const [signal, earlier] of earlierListeners) {
    const added = process.listeners(signal).find((listener) => !earlier.includes(listener));
    if (!added || earlier.length === 0) continue;
    process.off(signal, added);
    process.prependListener(signal, added);
  }
  return removeHook;
}
