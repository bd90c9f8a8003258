/** One recorded resource instance, with the configuration that it had in each episode. */

import { isInApply } from "../analysis/episodes.js";
import { TfwireError } from "../errors.js";
import type { ResourceMode } from "../model/address.js";
import type { StoryStep } from "../model/findings.js";
import type { Recording } from "../model/recording.js";
import type { Call } from "../model/records.js";
import type { Block } from "../protocol/block.js";
import { requestOf, responseOf } from "../protocol/messages.js";
import { subjectBlock } from "../protocol/slots.js";
import { get, isNull, isWhollyKnown, NULL, object, type Value } from "../values/value.js";
import { fitToBlock } from "../verify/fit-to-schema.js";
import { atApply, withLateValues } from "./arguments.js";
import { type KeyedEpisode, keyedEpisodes } from "./keyed-episodes.js";
import { configOfState } from "./state-config.js";

export class RecordedResource {
  readonly typeName: string;
  readonly mode: ResourceMode;
  readonly episodes: readonly KeyedEpisode[];

  /** `name` is that of its block in the reproduction. */
  constructor(
    private readonly recording: Recording,
    readonly calls: readonly [Call, ...Call[]],
    readonly name: string,
  ) {
    const [{ typeName, method }] = calls;
    this.typeName = typeName;
    this.mode = method.subject === "data" || method.subject === "ephemeral" ? method.subject : "managed";
    this.episodes = keyedEpisodes(calls);
  }

  /** Its calls in the episode with this key. */
  callsIn(key: string): Call[] {
    return this.episodes.filter((episode) => episode.key === key).flatMap(({ calls }) => calls);
  }

  /** The first call in an episode that has one of these steps. */
  callIn(key: string, ...steps: StoryStep[]): Call | undefined {
    return this.callsIn(key).find(({ step }) => step !== null && steps.includes(step));
  }

  /** Whether an episode deletes the object, and plans no other in its place. */
  isRemovedIn(key: string): boolean {
    const plans = this.callsIn(key).filter(({ step }) => step === "plan");
    const plansDelete = plans.some((plan) => isNull(this.configOf(plan)));
    const isReplaced = this.callIn(key, "replacement plan", "re-plan") !== undefined;
    return plansDelete || (this.callIn(key, "delete") !== undefined && !isReplaced);
  }

  /** Whether an episode starts from an object that was in the state before it. */
  hasPriorObjectIn(key: string): boolean {
    const [first] = this.callsIn(key).filter(({ step }) => step !== "validate");
    return first?.step === "upgrade" || (first?.step === "read" && this.mode === "managed");
  }

  /** The object that an episode starts from, after the refresh if that went well. */
  priorStateIn(key: string): Value {
    const requests = this.callsIn(key).map((call) => requestOf(this.recording.decode(call)));
    const states = [
      ...requests.map(({ prior_state }) => prior_state),
      ...requests.map(({ current_state }) => current_state),
      ...requests.map(({ raw_state }) => raw_state.json),
    ];
    return states.find((state) => !isNull(state)) ?? NULL;
  }

  /** Every state that the provider returned for it. */
  states(): Value[] {
    const answers = this.calls.filter(({ step }) => step === "create" || step === "update" || step === "read");
    return answers.map((call) => responseOf(this.recording.decode(call)).new_state);
  }

  /** The schema of the build that served an episode. */
  blockIn(key: string): Block {
    const block = subjectBlock(this.recording.decode(this.callsIn(key).at(-1) ?? this.calls[0]).context);
    if (!block) throw new TfwireError(`the schema of ${this.typeName} was not recorded`);
    return block;
  }

  /**
   * With `ignore_changes = all`, core sends the prior values as the configuration. Only then does the legacy SDK get an
   * id there.
   */
  ignoresAllIn(key: string): boolean {
    const plan = this.callIn(key, "plan");
    if (!plan) return false;
    const decoded = this.recording.decode(plan);
    return responseOf(decoded).legacy_type_system && !isNull(get(requestOf(decoded).config, "id"));
  }

  /** Its configuration in an episode. What was unknown in the plan is a late value. */
  configIn(key: string): Value {
    if (this.ignoresAllIn(key))
      return this.earlierConfig(key) ?? configOfState(this.blockIn(key), this.priorStateIn(key));
    const calls = this.callsIn(key);
    const configs = this.configsOf(calls.filter(({ step }) => step === "plan"));
    const all = this.configsOf(calls);
    const planned = configs[0] ?? all[0];
    if (planned && isWhollyKnown(planned)) return planned;

    const known = all.findLast(isWhollyKnown) ?? this.earlierConfig(key);
    const fromState = (): Value => {
      const block = this.blockIn(key);
      return configOfState(block, fitToBlock(this.priorStateIn(key), block), planned);
    };
    if (planned) return withLateValues(planned, known ?? fromState());
    // The episode failed before core sent any configuration.
    const guessed = known ?? fromState();
    return isNull(guessed) ? object({}) : guessed;
  }

  private configOf(call: Call): Value {
    return requestOf(this.recording.decode(call)).config;
  }

  private configsOf(calls: readonly Call[]): Value[] {
    return calls.map((call) => this.configOf(call)).filter((config) => !isNull(config));
  }

  /** The last configuration that was applied before an episode, in the schema of that episode. */
  private earlierConfig(key: string): Value | undefined {
    const before = this.episodes.slice(
      0,
      this.episodes.findIndex((episode) => episode.key === key),
    );
    const applied = before.findLast(({ calls }) => calls.some(isInApply));
    return applied && fitToBlock(atApply(this.configIn(applied.key)), this.blockIn(key));
  }
}
