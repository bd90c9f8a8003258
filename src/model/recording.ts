import type { ProviderSchema } from "../protocol/schema.js";
import type { CoreLog, Walk } from "./core-log.js";
import type { Finding, Severity, Story } from "./findings.js";
import type { Exchange } from "./http.js";
import type { AnnotatedValue, Call, DecodedCall, Launch, OutputChunk, Session } from "./records.js";
import type { SecretShape } from "./secret-shape.js";
import type { StartState } from "./start-state.js";
import type { TestStep } from "./tests.js";

/** Which calls to read. A call must meet every condition that is given. */
export interface CallScope {
  readonly sessions?: readonly number[];
  readonly launch?: number;
  readonly story?: number;
  /** Only calls with a higher id. */
  readonly after?: number;
  /** At most this many. Only `callIds` applies this limit. */
  readonly limit?: number;
}

/** Which stories to read. A story must meet every condition that is given. */
export interface StoryScope {
  /** Only stories with a call in one of these sessions. */
  readonly sessions?: readonly number[];
  /**
   * A quick first filter. It keeps every story whose name, type or candidates contain this text, and may keep others.
   */
  readonly containing?: string;
}

/** Which findings to read. */
export interface FindingScope {
  readonly sessions?: readonly number[];
}

/** The calls of one run block of `terraform test`, or those of a test file that are outside its run blocks. */
export interface TestRun {
  readonly test: TestStep;
  readonly callCount: number;
}

/** How far a session's configuration showed what core marks sensitive. */
export interface MarkCoverage {
  /** Whether all of the configuration was read. */
  readonly isComplete: boolean;
  /** The blocks that use an attribute of a provider that was not recorded. Only its schema could say if that is sensitive. */
  readonly uncertainBlocks: readonly string[];
}

/**
 * All code reads sessions through this interface, from a recording or a fixture, masked or not. Lists are in id order.
 */
export interface Recording {
  readonly path: string;
  /** A fixture has no bytes and no trace logs. */
  readonly kind: "recording" | "fixture";
  sessions(): Session[];
  launches(sessions?: readonly number[]): Launch[];
  calls(scope?: CallScope): Iterable<Call>;
  /** Much quicker than `calls`. `without` lists gRPC paths to leave out unless the call has a finding or an injection. */
  callIds(scope?: CallScope, without?: readonly string[]): number[];
  /** Much quicker than counting `callIds`. */
  sessionCallCount(session: number): number;
  call(id: number): Call | undefined;
  decode(call: Call): DecodedCall;
  annotate(call: Call): AnnotatedValue[];
  schemas(launch: number): ProviderSchema;
  /** `since` leaves out chunks that were read before that time. */
  output(launch: number, since?: number): Iterable<OutputChunk>;
  /** The HTTP exchanges that are certainly a call's. Undefined if the log of its launch has none at all. */
  exchanges(call: Call): Exchange[] | undefined;
  /** The facts from core's log. Undefined if core wrote none. */
  coreLog(session: number): CoreLog | undefined;
  /** In the order in which they began. Only a session of `terraform test` has any. */
  testRuns(session: number): TestRun[];
  /** In order of name. */
  stories(scope?: StoryScope): Story[];
  /** In order of session, and then of call. */
  findings(scope?: FindingScope): Finding[];
  /** How many findings of each severity the whole recording has. Much quicker than `findings`. */
  findingCounts(): Map<Severity, number>;
  /** Whether a state or plan file supplied core's sensitivity marks for a session. */
  hasMarks(session: number): boolean;
  configurationMarks(session: number): MarkCoverage;
  /** Undefined if that state was not recorded, and for a command such as `terraform test`, which has none. */
  startState(session: number): StartState | undefined;
  /** The id of the session that saved the plan which this one applied. */
  plannedIn(session: number): number | undefined;
  /** For the address of each resource block, those of the blocks that it is known to depend on. */
  dependencies(session: number): ReadonlyMap<string, readonly string[]>;
  /** The walk that each of a session's launches served, by the launch's id, as far as core's log shows it. */
  walks(session: number): ReadonlyMap<number, Walk>;
  /** What the secret that is masked with this id looks like. Undefined if that must not be told, or is not known. */
  secretShape(id: number): SecretShape | undefined;
  close(): void;
}
