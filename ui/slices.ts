/** Long work is done in short slices, and keys are handled in between. */
import { setImmediate as nextTurn } from "node:timers/promises";

const SLICE_MS = 8;

/**
 * Calls `visit` for each item until it returns true. The first slice runs before this returns, which is enough for most
 * recordings. It resolves to false if `signal` aborted the work.
 */
export async function inSlices<Item>(
  items: Iterable<Item>,
  signal: AbortSignal,
  visit: (item: Item) => unknown,
): Promise<boolean> {
  let sliceEnd = performance.now() + SLICE_MS;
  for (const item of items) {
    if (visit(item) === true) break;
    if (performance.now() < sliceEnd) continue;
    await nextTurn();
    if (signal.aborted) return false;
    sliceEnd = performance.now() + SLICE_MS;
  }
  return !signal.aborted;
}
