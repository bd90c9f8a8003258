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
function findMixedHistories(links: readonly Link[], evidence: SessionEvidence): Set<ObjectHistory> {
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

/** The sessions in which each history is mixed, which means that it may hold the calls of more than one instance. */
export class MixedHistories {
  private readonly bySession = new Map<number, ReadonlySet<ObjectHistory>>();
  private readonly lastSessions = new Map<ObjectHistory, number>();

  /** `links` are in id order. */
  constructor(links: readonly Link[], evidenceOf: EvidenceOf) {
    for (const [session, ofSession] of groupBy(links, ({ entry }) => entry.session)) {
      const mixed = findMixedHistories(ofSession, evidenceOf(session));
      this.bySession.set(session, mixed);
      for (const history of mixed) this.lastSessions.set(history, session);
    }
  }

  /** Whether a call's history is mixed in the call's own session. */
  isMixedAt({ entry, history }: Link): boolean {
    return this.bySession.get(entry.session)?.has(history.root) ?? false;
  }

  /** Whether a call's history is mixed in a later session. */
  isMixedAfter({ entry, history }: Link): boolean {
    return (this.lastSessions.get(history.root) ?? 0) > entry.session;
  }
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
