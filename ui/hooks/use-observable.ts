import { useSyncExternalStore } from "react";
import type { Readable } from "../../src/observable.js";

/** The current value. The component is drawn again when that changes. */
export function useObservable<Value>(observable: Readable<Value>): Value {
  return useSyncExternalStore(observable.subscribe, () => observable.value);
}
