/** What `tfwire replay` is given, and what it finds over all the core commands that it serves. */

import { ensure } from "../collections.js";
import type { TfwireError } from "../errors.js";
import { isTestSession } from "../fixture/commands.js";
import { formatIgnoreRule, type IgnoreRule } from "../fixture/ignore-rules.js";
import type { Fixture, FixtureLaunch } from "../fixture/read.js";
import type { Supervised } from "../host/supervise.js";
import type { Call } from "../model/records.js";
import type { Interception } from "./interception.js";
import { isReal } from "./redirect-providers.js";
import type { ReplayServers } from "./servers.js";
import type { Unmatched } from "./unmatched.js";

export interface ReplayOptions extends Supervised {
  /** Further ignore rules, beyond the fixture's own. */
  readonly ignore: readonly IgnoreRule[];
  /** Use the state and the backend that core finds by itself, even if they are real. */
  readonly force: boolean;
  /** Providers that may run for real. */
  readonly real: readonly string[];
  /** Show secrets in messages about unmatched calls. */
  readonly reveal: boolean;
  /** Tells the user something before a command starts. */
  readonly notify: (message: string) => void;
  /** Set if the calls are to be changed, recorded or watched. */
  readonly interception?: Interception;
}

export class ReplayReport {
  answeredCount = 0;
  /** Whether `--inject` or the like changed more than the timing of any call. */
  hasChangedCalls = false;
  /** Why core commands that a script tried to run were not allowed to start. */
  readonly refusals: TfwireError[] = [];
  /** Where the configuration asks for another version of a provider than was recorded. */
  readonly versionProblems = new Set<string>();
  /** The resource types that the configuration uses and the fixture lacks. */
  readonly missingTypes = new Set<string>();
  /** The arguments, as `TYPE.PATH`, that were not compared since they are computed from identical instances. */
  readonly uncompared = new Set<string>();
  private readonly unmatchedByMessage = new Map<string, Unmatched>();
  private readonly lostLaunchesById = new Map<number, FixtureLaunch>();
  private readonly used = new Set<number>();
  /** The `-filter` options of each `terraform test`. */
  private readonly testFilters: (readonly string[])[] = [];

  get unmatched(): Unmatched[] {
    return [...this.unmatchedByMessage.values()];
  }

  /** The launches whose provider went away in the replay, as it had when it was recorded. */
  get lostLaunches(): FixtureLaunch[] {
    return [...this.lostLaunchesById.values()];
  }

  addTestRun(filters: readonly string[]): void {
    this.testFilters.push(filters);
  }

  /** Takes the results of a command that has ended. */
  addServers({ responder, unmatched, lostLaunches, hasChangedCalls }: ReplayServers): void {
    this.hasChangedCalls ||= hasChangedCalls;
    this.answeredCount += responder.answeredCount;
    for (const each of unmatched) ensure(this.unmatchedByMessage, each.message, () => each);
    for (const launch of lostLaunches) this.lostLaunchesById.set(launch.id, launch);
    for (const rule of responder.addedRules) this.uncompared.add(formatIgnoreRule(rule));
    this.addUsed(responder.everUsed);
  }

  addUsed(calls: Iterable<number>): void {
    for (const id of calls) this.used.add(id);
  }

  /**
   * The recorded applies that core should have asked for and has not. After `terraform test`, those are the applies of
   * the files that it was to run. A provider that is `real` is never asked for here.
   */
  unusedApplies({ sessions, calls }: Fixture, real: readonly string[]): Call[] {
    const testSessions = new Set(sessions.filter(isTestSession).map(({ id }) => id));
    const wasToRun = ({ session, test }: Call): boolean =>
      this.testFilters.some(
        (files) => testSessions.has(session) && (files.length === 0 || files.includes(test?.name ?? "")),
      );
    return calls
      .map(({ call }) => call)
      .filter(
        ({ id, method, provider }) =>
          method.kind === "ApplyResourceChange" && !this.used.has(id) && !isReal(provider, real),
      )
      .filter((call) => this.testFilters.length === 0 || wasToRun(call));
  }
}
