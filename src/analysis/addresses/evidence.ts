import { ensure } from "../../collections.js";
import { parseAddress } from "../../model/address.js";
import type { Configuration } from "../../model/configuration.js";
import { type CoreFactOf, type CoreLog, factsOfKind, type Walk } from "../../model/core-log.js";
import type { TestStep } from "../../model/tests.js";
import type { CallEntry, Sources } from "../sources.js";
import { Blocks } from "./blocks.js";
import { changesByWalk, type WalkChanges } from "./settled-changes.js";
import { TestRuns } from "./test-runs.js";

/** What core's log and the configuration say about one session. Either may be missing. */
export class SessionEvidence {
  readonly blocks: Blocks;
  readonly tests: TestRuns;
  private readonly walks: readonly CoreFactOf<"walk">[];
  private readonly moves: readonly CoreFactOf<"move">[];
  private walkChanges: readonly WalkChanges[] | undefined;

  constructor(
    readonly log: CoreLog | undefined,
    readonly configuration: Configuration | undefined,
  ) {
    this.tests = new TestRuns(log);
    this.blocks = new Blocks(log, configuration, this.tests);
    this.walks = factsOfKind(log, "walk");
    this.moves = factsOfKind(log, "move");
  }

  /** The walk that core was in at a time, if the log shows it. `startedAt` tells two walks of one kind apart. */
  walkAt(time: number): { readonly walk: Walk; readonly startedAt: number } | undefined {
    if (time > (this.log?.until ?? 0) || this.tests.mayOverlapAt(time)) return undefined;
    const latest = this.walks.findLast(({ at }) => at <= time);
    return latest && { walk: latest.walk, startedAt: latest.at };
  }

  /** The changes of the latest plan walk that had begun by a time, if the log shows them. */
  changesAt(time: number): WalkChanges | undefined {
    this.walkChanges ??= changesByWalk(this.log);
    return this.walkAt(time) && this.walkChanges.findLast(({ startedAt }) => startedAt <= time);
  }

  /** The file and run block of a call in `terraform test`. */
  testRunOf({ known, startedAt }: CallEntry): TestStep | null {
    return known ? known.test : this.tests.at(startedAt);
  }

  /** The address that `moved` blocks gave an instance of the state that the session started from. */
  addressAfterMoves(original: string): string {
    let address = original;
    for (const { moved, from, to } of this.moves) {
      const isWithin = moved !== "instance" && address.startsWith(from + (moved === "module" ? "." : "["));
      if (address === from || isWithin) address = to + address.slice(from.length);
    }
    // Core logs a move to another type before it has asked the provider, which may refuse it.
    return parseAddress(address)?.typeName === parseAddress(original)?.typeName ? address : original;
  }
}

export type EvidenceOf = (session: number) => SessionEvidence;

/** Reads each session's evidence when it is first needed. */
export function evidenceIn(sources: Sources): EvidenceOf {
  const bySession = new Map<number, SessionEvidence>();
  return (session) =>
    ensure(bySession, session, () => new SessionEvidence(sources.coreLog?.(session), sources.configuration?.(session)));
}
