/**
 * Decides on the address of each call, from all the evidence there is:
 *
 * 1. State and plan files give the address of an object whose values no other has (stories/link.ts).
 * 2. Core's log gives the instance that core was working on (log-match.ts).
 * 3. Without a log, the configuration gives the address if only one instance can have made the call
 *    (configuration-names.ts).
 * 4. A call that none of these covers, such as a refresh, gets the address of the other calls about its object.
 */

import { groupBy, minBy } from "../../collections.js";
import { bestAddress } from "../../model/subject.js";
import type { Sources } from "../sources.js";
import type { Link } from "../stories/histories.js";
import type { AddressInState } from "../stories/state-addresses.js";
import { groupByInstance, type MixedHistories } from "./companions.js";
import { ConfigurationNames, type Name } from "./configuration-names.js";
import type { EvidenceOf, SessionEvidence } from "./evidence.js";
import { type LogMatch, type MatchInput, matchWithLog } from "./log-match.js";

/** An address that comes from more than state and plan files, and outranks theirs. */
export interface Naming extends Name {
  /** Whether the call's address chooses its story, because its history may hold the calls of other instances too. */
  readonly goesByAddress: boolean;
}

function nameInFixture({ entry: { known } }: Link): Name | undefined {
  const address = known && bestAddress(known);
  return address ? { address, isCertain: address === known?.address } : undefined;
}

/** The log outranks the state only if it rules the state's address out. */
function nameInLog(match: LogMatch | undefined, addressInState: string | null): Name | undefined {
  if (!match) return undefined;
  const agreesWithState = addressInState !== null && (match.possible?.includes(addressInState) ?? true);
  return agreesWithState ? { address: addressInState, isCertain: true } : match;
}

/** Gives each call of a group that has no name the name of the nearest one that has. */
function shareWithinGroup(
  group: readonly Link[],
  names: Map<Link, Name>,
  { isInOwnHistory, addressInState }: Pick<MatchInput, "isInOwnHistory" | "addressInState">,
): void {
  const named = group.filter((link) => names.has(link));
  const certain = named.filter((link) => isInOwnHistory(link) && names.get(link)?.isCertain);
  for (const link of group.filter((each) => !names.has(each))) {
    const isCertain = isInOwnHistory(link) && certain.length > 0;
    const nearest = minBy(isCertain ? certain : named, ({ entry }) => Math.abs(entry.id - link.entry.id));
    const address = nearest && names.get(nearest)?.address;
    const inState = addressInState(link);
    // The state's address stays, unless it has been ruled out for another call about the same object.
    const isBetter = isCertain || inState === null || (isInOwnHistory(link) && inState !== address);
    if (address && isBetter) names.set(link, { address, isCertain });
  }
}

/** Gives each validation that has no name the name of the call that it comes before. */
function nameValidations(links: readonly Link[], names: Map<Link, Name>): void {
  for (const link of links) {
    const { validates } = link;
    const name = validates && names.get(validates.call);
    if (!name || names.has(link)) continue;
    names.set(link, { address: name.address, isCertain: name.isCertain && validates.isCertain });
  }
}

/** The calls of one session, and what state and plan files say about them. */
interface SessionInput extends Omit<MatchInput, "companions"> {
  /** An address of another time than the call. It is the last resort, and only likely. */
  readonly formerAddress: (link: Link) => string | null;
}

function nameCallsOfSession(input: SessionInput, evidence: SessionEvidence, sources: Sources): Map<Link, Naming> {
  const { links, addressInState, formerAddress, isInOwnHistory } = input;
  const { log, configuration } = evidence;
  const withoutValidations = links.filter(({ validates }) => !validates);
  const groups = groupByInstance(withoutValidations, evidence);
  const matches = matchWithLog(
    { ...input, companions: groups.map((group) => group.filter(isInOwnHistory)) },
    evidence,
    sources,
  );
  const inConfiguration =
    configuration?.isComplete && !log ? new ConfigurationNames(configuration, sources) : undefined;

  const names = new Map<Link, Name>();
  for (const link of links) {
    const inState = addressInState(link);
    const name = nameInFixture(link) ?? nameInLog(matches.get(link), inState) ?? inConfiguration?.nameOf(link, inState);
    if (name) names.set(link, name);
  }
  for (const group of groups) shareWithinGroup(group, names, { isInOwnHistory, addressInState });
  nameValidations(links, names);

  const namings = new Map<Link, Naming>();
  for (const link of links) {
    const name = names.get(link);
    const address = name?.address ?? formerAddress(link);
    const goesByAddress = !isInOwnHistory(link) || link.history.mode !== "managed";
    if (address !== null) namings.set(link, { address, isCertain: name?.isCertain ?? false, goesByAddress });
  }
  return namings;
}

/** `links` are the calls that belong to a story, in id order. A call that only the state names is left out. */
export function nameCalls(
  links: readonly Link[],
  inState: ReadonlyMap<Link, AddressInState>,
  mixed: MixedHistories,
  evidenceOf: EvidenceOf,
  sources: Sources,
): Map<Link, Naming> {
  // A session with neither a log nor a configuration, as under `attach`, has to go by the files of other sessions.
  const countsAsCurrent = (link: Link): boolean => {
    const { log, configuration } = evidenceOf(link.entry.session);
    return inState.get(link)?.isCurrent === true || (!log && !configuration);
  };
  const addressOf = (link: Link): string | null => inState.get(link)?.address ?? null;
  const addressInState = (link: Link): string | null => (countsAsCurrent(link) ? addressOf(link) : null);
  const formerAddress = (link: Link): string | null => (countsAsCurrent(link) ? null : addressOf(link));
  const isInOwnHistory = (link: Link): boolean => !link.ambiguous && !mixed.isMixedAt(link);

  const certainConfigs = new Set<string>();
  const configKey = ({ entry, history }: Link, address: string): string =>
    `${history.workspaceKey} ${entry.facts.config} ${address}`;
  const hadAddress = (link: Link, address: string): boolean =>
    certainConfigs.has(configKey(link, address)) || formerAddress(link) === address;

  const namings = new Map<Link, Naming>();
  // The newest session comes first, because an apply has more evidence than the plain plan before it.
  for (const [session, ofSession] of [...groupBy(links, ({ entry }) => entry.session)].reverse()) {
    const input = { links: ofSession, addressInState, formerAddress, hadAddress, isInOwnHistory };
    for (const [link, naming] of nameCallsOfSession(input, evidenceOf(session), sources)) {
      namings.set(link, naming);
      if (naming.isCertain && link.entry.facts.config) certainConfigs.add(configKey(link, naming.address));
    }
  }
  return namings;
}
