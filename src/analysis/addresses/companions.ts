/** Finds the calls of a session that are certainly about the same instance, whatever its address is. */
import { groupBy } from "../../collections.js";
import type { Link, ObjectHistory } from "../stories/histories.js";
import type { EvidenceOf, SessionEvidence } from "./evidence.js";

/** What the object tracker recognised a call's object by. Undefined for a call that starts from no object. */
function recognisedBy({ entry, history, step }: Link): string | undefined {
  if (step === "validate") return undefined;
  if (history.mode === "managed") return entry.facts.from;
  return step === "read" || step === "open" ? `config ${entry.facts.config}` : `private ${entry.facts.from}`;
}

/**
 * The histories that may hold the calls of more than one instance. If two objects look the same when core makes the
 * same call for both, the object tracker has to share those calls out between them by chance.
 */
export function findMixedHistories(links: readonly Link[], evidence: SessionEvidence): Set<ObjectHistory> {
  const recognised = links.filter((link) => recognisedBy(link) !== undefined);
  const sameCalls = groupBy(recognised, (link) => {
    const { launch, startedAt, method, typeName } = link.entry;
    // A walk has one launch for each configuration of a provider, and those can have identical objects too.
    const scope = evidence.walkAt(startedAt)?.startedAt ?? `launch ${launch}`;
    return `${scope} ${method.kind} ${typeName} ${recognisedBy(link)}`;
  });
  const shared = [...sameCalls.values()].filter(({ length }) => length > 1);
  return new Set(shared.flat().map(({ history }) => history.root));
}

/** For each history that has ever been mixed, the last session in which it was. `links` are in id order. */
export function lastMixedSessions(links: readonly Link[], evidenceOf: EvidenceOf): Map<ObjectHistory, number> {
  const sessions = new Map<ObjectHistory, number>();
  for (const [session, ofSession] of groupBy(links, ({ entry }) => entry.session)) {
    for (const history of findMixedHistories(ofSession, evidenceOf(session))) sessions.set(history, session);
  }
  return sessions;
}

/**
 * Groups calls by their history, within the span in which an instance keeps its address: one command, or one run block
 * of a test. Data sources and ephemeral resources have no state to go by, so for them the span is one launch.
 */
export function groupByInstance(links: readonly Link[], evidence: SessionEvidence): Link[][] {
  const scopeOf = ({ entry, history }: Link): string | number =>
    history.mode === "managed" ? JSON.stringify(evidence.testRunOf(entry)) : entry.launch;
  const byHistory = groupBy(links, ({ history }) => history.root);
  return [...byHistory.values()].flatMap((ofHistory) => [...groupBy(ofHistory, scopeOf).values()]);
}
