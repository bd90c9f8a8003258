import { type DependencyList, useEffectEvent, useLayoutEffect, useState } from "react";
import { useSnapshot } from "../context.js";
import type { Reader } from "../data/reader.js";

/**
 * Reads from the recording in an effect, and again whenever the reader or one of `dependencies` changes. The result is
 * undefined at first, and is the previous one for the moment in which the next is read.
 */
export function useQuery<Result>(query: (reader: Reader) => Result, dependencies: DependencyList): Result | undefined {
  const { reader, isRevealed } = useSnapshot();
  const [latest, setLatest] = useState<{ result: Result; hasSecrets: boolean }>();
  const run = useEffectEvent((from: Reader) => setLatest({ result: query(from), hasSecrets: isRevealed }));
  useLayoutEffect(() => {
    if (reader) run(reader);
  }, [reader, ...dependencies]);
  // A screen that was hidden when secrets were masked again must not show them even for that moment.
  return latest?.hasSecrets && !isRevealed ? undefined : latest?.result;
}
