import { useLayoutEffect, useState } from "react";
import { reasonOf } from "../../src/errors.js";
import { useShell, useSnapshot } from "../context.js";
import { type CallIds, CallScanner } from "../data/call-scanner.js";
import { useObservable } from "./use-observable.js";

/** The ids of the calls that pass a filter. With no filter, `showsAll` decides whether the routine ones are among them. */
export function useCallIds(filter: string, showsAll: boolean): CallIds {
  const shell = useShell();
  const { reader, selected, version, analysisVersion, isIndexed, isRevealed } = useSnapshot();
  const [scanner] = useState(
    () => new CallScanner((error) => shell.say(`Some calls could not be listed: ${reasonOf(error)}`)),
  );
  // A filter searches text as it is shown, so revealing secrets can change what it matches.
  const query = JSON.stringify([selected, filter, showsAll, filter !== "" && isRevealed]);
  // Without a filter, only a new finding can bring an old call into the list.
  const indexState = `${analysisVersion} ${filter !== "" && isIndexed}`;

  // biome-ignore lint/correctness/useExhaustiveDependencies: with each `version` the recording may have new calls.
  useLayoutEffect(() => {
    if (reader) scanner.update({ reader, sessions: selected, filter, showsAll, query, indexState });
  }, [scanner, reader, selected, filter, showsAll, query, indexState, version]);
  // biome-ignore lint/correctness/useExhaustiveDependencies: a scan must not outlive the `reader` that it uses.
  useLayoutEffect(() => () => scanner.stop(), [scanner, reader]);

  return useObservable(scanner.result);
}
