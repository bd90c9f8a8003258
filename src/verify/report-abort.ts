import { addExitHook } from "../plugin/exit-hook.js";
import type { StandingObject } from "./apply-preview.js";

/** Runs `work`. If an exception or a signal ends it, `onAbort` gets the real objects that it has left, if there are any. */
export async function reportingAbort(
  work: () => Promise<void>,
  standingNow: () => readonly StandingObject[],
  onAbort: ((standing: readonly StandingObject[]) => void) | undefined,
): Promise<void> {
  const report = (): void => {
    const standing = standingNow();
    if (standing.length > 0) onAbort?.(standing);
  };
  const removeExitHook = addExitHook(report);
  try {
    await work();
  } catch (error) {
    report();
    throw error;
  } finally {
    removeExitHook();
  }
}
