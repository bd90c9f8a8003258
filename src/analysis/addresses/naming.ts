/**
 * Decides on the address of each call, from all the evidence there is:
 *
 * 1. State and plan files give the address of an object whose values no other has (stories/link.ts).
 * 2. Core's log gives the instance that core was working on (log-match.ts).
 * 3. Without a log, the configuration gives the address if only one instance can have made the call.
 * 4. A call that none of these covers, such as a refresh, gets the address of the other calls about its object.
 */
import { groupBy, minBy, only } from "../../collections.js";
import { parseAddress } from "../../model/address.js";
import { requestOf } from "../../protocol/messages.js";
import type { Sources } from "../sources.js";
import type { Link } from "../stories/histories.js";
import { findMixedHistories, groupByInstance } from "./companions.js";
import type { EvidenceOf, SessionEvidence } from "./evidence.js";
import { maySend } from "./literals.js";
import { type LogMatch, type MatchInput, matchWithLog } from "./log-match.js";

/** An address that comes from more than state and plan files, and outranks theirs. */
export interface Naming {
  readonly address: string;
  readonly isCertain: boolean;
  /** Whether the call may be in the history of another instance. It then goes to the story of its address. */
  readonly isLoose: boolean;
}

type Name = Omit<Naming, "isLoose">;

interface Sharing extends Pick<MatchInput, "addressInState"> {
  /** Whether a call is certainly about the same object as the other firm calls of its history. */
  readonly isFirm: (link: Link) => boolean;
}

function nameInFixture({ entry: { known } }: Link): Name | undefined {
  const address = known?.address ?? known?.likelyAddress;
  return address ? { address, isCertain: address === known?.address } : undefined;
}

/** The log outranks the state only if it rules the state's address out. */
function nameInLog(match: LogMatch | undefined, addressInState: string | null): Name | undefined {
  if (!match) return undefined;
  const agreesWithState = addressInState !== null && (match.possible?.includes(addressInState) ?? true);
  return agreesWithState ? { address: addressInState, isCertain: true } : match;
}

/** Returns a function that names a call if just one block can have made it, and that block has just one instance. */
function namesInConfiguration(
  { configuration, log }: SessionEvidence,
  sources: Sources,
): (link: Link) => Name | undefined {
  const blocks = configuration?.isComplete && !log ? configuration.blocks : [];
  const blocksByType = groupBy(blocks, ({ address }) => {
    const parsed = parseAddress(address);
    return `${parsed?.mode} ${parsed?.typeName}`;
  });
  return ({ entry, history, step }) => {
    const ofType = blocksByType.get(`${history.mode} ${entry.typeName}`) ?? [];
    // An object with a prior state may have been imported without a block, or use `ignore_changes`.
    const comesFromBlock = step !== "validate" && entry.facts.config !== undefined && entry.facts.from === undefined;
    if (!comesFromBlock || ofType.every(({ isRepeated }) => isRepeated)) return undefined;
    const { config } = requestOf(sources.decode(entry.id));
    const block = only(ofType.filter((each) => maySend(each, [], config)));
    return block && !block.isRepeated ? { address: block.address, isCertain: true } : undefined;
  };
}

/** Gives each call of a group that has no name the name of the nearest one that has. */
function shareWithinGroup(group: readonly Link[], names: Map<Link, Name>, { isFirm, addressInState }: Sharing): void {
  const named = group.filter((link) => names.has(link));
  const certain = named.filter((link) => isFirm(link) && names.get(link)?.isCertain);
  for (const link of group.filter((each) => !names.has(each))) {
    const isCertain = isFirm(link) && certain.length > 0;
    const nearest = minBy(isCertain ? certain : named, ({ entry }) => Math.abs(entry.id - link.entry.id));
    const address = nearest && names.get(nearest)?.address;
    if (address && (isCertain || !addressInState(link))) names.set(link, { address, isCertain });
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

function nameCallsOfSession(
  input: Omit<MatchInput, "companions">,
  evidence: SessionEvidence,
  sources: Sources,
): Map<Link, Naming> {
  const { links, addressInState } = input;
  const mixed = findMixedHistories(links, evidence);
  const isFirm = ({ ambiguous, history }: Link): boolean => !ambiguous && !mixed.has(history.root);
  const withoutValidations = links.filter(({ validates }) => !validates);
  const groups = groupByInstance(withoutValidations, evidence);
  const matches = matchWithLog(
    { ...input, companions: groups.map((group) => group.filter(isFirm)) },
    evidence,
    sources,
  );
  const nameInConfiguration = namesInConfiguration(evidence, sources);

  const names = new Map<Link, Name>();
  for (const link of links) {
    const inState = addressInState(link);
    const name =
      nameInFixture(link) ?? nameInLog(matches.get(link), inState) ?? (inState ? undefined : nameInConfiguration(link));
    if (name) names.set(link, name);
  }
  for (const group of groups) shareWithinGroup(group, names, { isFirm, addressInState });
  nameValidations(links, names);

  const namings = new Map<Link, Naming>();
  for (const [link, { address, isCertain }] of names) {
    namings.set(link, { address, isCertain, isLoose: !isFirm(link) || link.history.mode !== "managed" });
  }
  return namings;
}

/** `links` are the calls that belong to a story, in id order. A call that only the state names is left out. */
export function nameCalls(
  links: readonly Link[],
  addressInState: MatchInput["addressInState"],
  evidenceOf: EvidenceOf,
  sources: Sources,
): Map<Link, Naming> {
  const namings = new Map<Link, Naming>();
  const certainConfigs = new Set<string>();
  const configKey = ({ entry, history }: Link, address: string): string =>
    `${history.workspaceKey} ${entry.facts.config} ${address}`;
  const hadSameConfig = (link: Link, address: string): boolean => certainConfigs.has(configKey(link, address));

  // The newest session comes first, because an apply has more evidence than the plain plan before it.
  for (const [session, ofSession] of [...groupBy(links, ({ entry }) => entry.session)].reverse()) {
    const input = { links: ofSession, addressInState, hadSameConfig };
    for (const [link, naming] of nameCallsOfSession(input, evidenceOf(session), sources)) {
      namings.set(link, naming);
      if (naming.isCertain && link.entry.facts.config) certainConfigs.add(configKey(link, naming.address));
    }
  }
  return namings;
}
