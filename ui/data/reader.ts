import { maskInFlight, maskRecording, revealRecording } from "../../src/fixture/open.js";
import type { Finding, Story } from "../../src/model/findings.js";
import type { Call, DecodedCall } from "../../src/model/records.js";
import { maskAddress } from "../../src/secrets/mask-records.js";
import type { ShownRecording } from "../../src/secrets/masked.js";
import type { MaskedRecording } from "../../src/secrets/masked-recording.js";
import type { NamedSecrets } from "../../src/secrets/secret-set.js";
import { secretsVersion } from "../../src/store/secret-index.js";
import type { StoredRecording } from "../../src/store/stored-recording.js";

export type Timed = Pick<Call, "id" | "startedAt" | "endedAt">;

/**
 * The only way in which screens read a recording. Unless the reader was made with `isRevealed`, all that it returns is
 * masked, and it has no way to the stored data.
 */
export class Reader {
  readonly recording: ShownRecording;
  readonly #stored: StoredRecording;
  readonly #named: NamedSecrets | undefined;
  /** Undefined if secrets are revealed. */
  readonly #masked: MaskedRecording | undefined;

  constructor(stored: StoredRecording, named: NamedSecrets | undefined, isRevealed: boolean) {
    this.#stored = stored;
    this.#named = named;
    this.#masked = isRevealed ? undefined : maskRecording(stored, named);
    this.recording = this.#masked ?? revealRecording(stored);
  }

  /** The newest calls, in order. `without` is as for `callIds`. */
  lastCallIds(sessions: readonly number[], limit: number, without: readonly string[]): number[] {
    return this.#stored.lastCallIds({ sessions, limit }, without);
  }

  /** In order of name. */
  storyIds(sessions: readonly number[]): number[] {
    return this.#stored.storyIds(sessions);
  }

  story(id: number): Story | undefined {
    const story = this.#stored.story(id);
    return story && (this.#masked?.maskStory(story) ?? story);
  }

  /** Worst first, and then by test. */
  findingIds(sessions: readonly number[]): ReturnType<StoredRecording["findingIds"]> {
    return this.#stored.findingIds(sessions);
  }

  finding(id: number): Finding | undefined {
    const finding = this.#stored.finding(id);
    return finding && (this.#masked?.maskFinding(finding) ?? finding);
  }

  findingsOfCall(call: Call): Finding[] {
    return call.severity ? this.#stored.findingIdsOfCall(call).flatMap((id) => this.finding(id) ?? []) : [];
  }

  callCount(launch: number): number {
    return this.#stored.callCount(launch);
  }

  /** The calls of a launch that took at least `leastMs`, without go-plugin's own. */
  callTimes(launch: number, leastMs: number): Timed[] {
    return this.#stored.callTimes(launch, leastMs);
  }

  /** The calls that wait for an answer, oldest first, without go-plugin's own. */
  pendingCalls(sessions: readonly number[]): Call[] {
    return this.#stored.pendingCallIds(sessions).flatMap((id) => this.recording.call(id) ?? []);
  }

  addresses(sessions: readonly number[]): string[] {
    const masker = this.#masked?.currentMasker();
    const addresses = this.#stored.distinctOfCalls("address", sessions);
    return masker ? addresses.map((address) => maskAddress(masker, address)) : addresses;
  }

  typeNames(sessions: readonly number[]): string[] {
    return this.#stored.distinctOfCalls("type", sessions);
  }

  /** Text that changes whenever decoding the call would give another result. */
  versionOf(call: Call): string {
    const maskVersion = this.#masked && secretsVersion(this.#stored);
    return JSON.stringify([{ ...call, method: null }, this.#stored.indexedThrough(call), maskVersion]);
  }

  /**
   * The messages of a call that is held at a breakpoint, as they may be shown. `startedAt` finds the call in the recording.
   * The result is undefined until the secrets of its request are known.
   */
  showInFlight(startedAt: number, inFlight: DecodedCall): DecodedCall | undefined {
    const pending = this.#stored.pendingCallIds(this.#stored.liveSessionIds()).map((id) => this.#stored.call(id));
    const call = pending.find((each) => each?.startedAt === startedAt);
    if (!call || this.#stored.indexedThrough(call) === 0) return undefined;
    const decoded = { ...inFlight, call };
    return this.#masked ? maskInFlight(this.#stored, decoded, this.#named) : decoded;
  }
}
