import { groupBy, only } from "../../collections.js";
import { parseAddress } from "../../model/address.js";
import { type Configuration, formatSource, type ResourceBlock, type SourceLine } from "../../model/configuration.js";
import { type CoreFactOf, type CoreLog, factsOfKind } from "../../model/core-log.js";
import type { TestRuns } from "./test-runs.js";

/** What is known of the block that declares an instance. */
export interface Declaration {
  readonly source: SourceLine | undefined;
  readonly references: readonly string[];
  /** Undefined if tfwire has not read that block itself. */
  readonly block: ResourceBlock | undefined;
}

/**
 * Finds the blocks of one session. Core's log says which file and line it used, and that outranks what tfwire has read:
 * in `terraform test`, the same address can be of another module in each run.
 */
export class Blocks {
  private readonly parsed: ReadonlyMap<string, ResourceBlock[]>;
  private readonly sources: ReadonlyMap<string, CoreFactOf<"source">[]>;
  private readonly references: ReadonlyMap<string, CoreFactOf<"references">[]>;

  constructor(
    log: CoreLog | undefined,
    configuration: Configuration | undefined,
    private readonly tests: TestRuns,
  ) {
    this.parsed = groupBy(configuration?.blocks ?? [], ({ address }) => address);
    this.sources = groupBy(factsOfKind(log, "source"), ({ address }) => address);
    this.references = groupBy(factsOfKind(log, "references"), ({ address }) => address);
  }

  /** `address` is that of an instance, and `at` the time of a call about it. */
  declarationOf(address: string, at: number): Declaration {
    const name = parseAddress(address)?.block ?? "";
    const sources = this.sources.get(name) ?? [];
    // The log has a second source only for a block of another module, and walks that overlap can each use one.
    if (sources.length > 1 && this.tests.mayOverlapAt(at))
      return { source: undefined, references: [], block: undefined };
    const logged = sources.findLast((fact) => fact.at <= at)?.source;
    const isLoggedBlock = ({ source }: ResourceBlock): boolean =>
      !logged || formatSource(source) === formatSource(logged);
    const block = only(this.parsed.get(name)?.filter(isLoggedBlock));
    const references = block?.references ?? this.references.get(name)?.[0]?.references ?? [];
    return { source: logged ?? block?.source, references, block };
  }
}
