/**
 * Decides on the address of each call of a session, from all the evidence there is:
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
import type { SessionEvidence } from "./evidence.js";
import { maySend } from "./literals.js";
import { type LogMatch, matchWithLog } from "./log-match.js";

/** An address that comes from more than state and plan files, and outranks theirs. */
export interface Naming {
  readonly address: string;
  readonly isCertain: boolean;
  /** Whether the call may be in the history of another instance. It then goes to the story of its address. */
  readonly isLoose: boolean;
}

type Name = Omit<Naming, "isLoose">;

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

/** `links` are the calls of one session that belong to a story, in id order. */
export function nameCalls(
  links: readonly Link[],
  addressInState: (link: Link) => string | null,
  evidence: SessionEvidence,
  sources: Sources,
): Map<Link, Naming> {
  const mixed = findMixedHistories(links, evidence);
  const isFirm = ({ ambiguous, history }: Link): boolean => !ambiguous && !mixed.has(history.root);
  const likelyCompanions = groupByInstance(
    links.filter(({ validates }) => !validates),
    evidence,
  );
  const companions = likelyCompanions.map((group) => group.filter(isFirm));
  const matches = matchWithLog({ links, addressInState, companions }, evidence, sources);
  const nameInConfiguration = namesInConfiguration(evidence, sources);

  const ownNames = new Map<Link, Name>();
  for (const link of links) {
    const inState = addressInState(link);
    const name =
      nameInFixture(link) ?? nameInLog(matches.get(link), inState) ?? (inState ? undefined : nameInConfiguration(link));
    if (name) ownNames.set(link, name);
  }

  const names = new Map(ownNames);
  for (const group of likelyCompanions) {
    const named = group.filter((link) => ownNames.has(link));
    const certain = named.filter((link) => isFirm(link) && ownNames.get(link)?.isCertain);
    for (const link of group.filter((each) => !ownNames.has(each))) {
      const isCertain = isFirm(link) && certain.length > 0;
      const nearest = minBy(isCertain ? certain : named, ({ entry }) => Math.abs(entry.id - link.entry.id));
      const address = nearest && ownNames.get(nearest)?.address;
      if (address && (isCertain || !addressInState(link))) names.set(link, { address, isCertain });
    }
  }
  for (const link of links) {
    const name = link.validates && !names.has(link) ? names.get(link.validates.call) : undefined;
    if (name)
      names.set(link, { address: name.address, isCertain: name.isCertain && link.validates?.isCertain === true });
  }

  const isLoose = (link: Link): boolean => !isFirm(link) || link.history.mode !== "managed";
  return new Map(
    [...names].map(([link, { address, isCertain }]) => [link, { address, isCertain, isLoose: isLoose(link) }]),
  );
}
