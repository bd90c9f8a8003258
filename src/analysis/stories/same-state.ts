/**
 * Resources that manage one object in the API all have the same state after a refresh, so the prior state of a plan or
 * an apply does not say which of them it is for. Its configuration does.
 */
import { minBy, unique } from "../../collections.js";
import { requestOf, responseOf } from "../../protocol/messages.js";
import { diff } from "../../values/diff.js";
import type { CallEntry, Sources } from "../sources.js";
import type { ObjectHistory } from "./histories.js";

/**
 * Chooses the object that was last planned or applied with the call's configuration. If there is none, it chooses the
 * one whose stored state, from before the refresh, is nearest to that configuration. All `candidates` have the call's
 * prior state, and the most likely comes first.
 */
export function chooseByConfig(
  entry: CallEntry,
  candidates: readonly ObjectHistory[],
  sources: Sources,
): ObjectHistory | undefined {
  const withSameConfig = candidates.find(({ latestConfig }) => latestConfig === entry.facts.config);
  if (withSameConfig) return withSameConfig;

  // Core upgrades an object's stored state before it makes any other call about it in a launch.
  const upgraded = candidates.flatMap((history) =>
    history.latestUpgrade?.launch === entry.launch ? [{ history, upgrade: history.latestUpgrade }] : [],
  );
  const storedStates = unique(upgraded.map(({ upgrade }) => upgrade.facts.to));
  if (storedStates.length < 2) return candidates[0];

  const { config } = requestOf(sources.decode(entry.id));
  const differences = (upgrade: CallEntry): number =>
    diff(config, responseOf(sources.decode(upgrade.id)).upgraded_state).length;
  return minBy(upgraded, ({ upgrade }) => differences(upgrade))?.history;
}
