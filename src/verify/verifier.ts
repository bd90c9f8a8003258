/** Takes core's place: sends a fixture's requests to a live provider, one at a time, and checks the answers. */

import { actionOf } from "../analysis/rules/action.js";
import { checkAnswer } from "../analysis/rules/answers.js";
import { checkFinalPlan } from "../analysis/rules/final-plan.js";
import { violation } from "../analysis/rules/observe.js";
import { reasonOf, TfwireError } from "../errors.js";
import { type IgnoreRule, ignoredPaths } from "../fixture/ignore-rules.js";
import type { Observation } from "../model/findings.js";
import { type Call, type DecodedCall, hasSucceeded } from "../model/records.js";
import type { ProviderClient } from "../plugin/client.js";
import { AnyRequest } from "../protocol/messages.generated.js";
import { requestOf } from "../protocol/messages.js";
import { findMethod } from "../protocol/methods.js";
import { type CallContext, findSlot } from "../protocol/slots.js";
import { isWithin } from "../values/path.js";
import { exact } from "../values/plain.js";
import { secretsOfValue } from "../values/template.js";
import type { Value } from "../values/value.js";
import { CreatedObjects } from "./created-objects.js";
import { describeFailedCall } from "./failure.js";
import { lostAttributes } from "./fit-to-schema.js";
import { LiveCalls, type SentCall, type Skip, type SkipReason } from "./live-calls.js";
import { LiveState } from "./live-state.js";
import { notCheckedNote } from "./not-checked.js";
import { isWrite, type RecordedCalls } from "./recorded-calls.js";
import type { RecordedFaults } from "./recorded-faults.js";
import { changedAction, findRegressions } from "./regressions.js";
import { planUntilChange } from "./repeated-plans.js";
import type { ProviderSettings } from "./settings.js";
import type { SuppliedSecrets } from "./supplied-secrets.js";

/** What a check reported, with the calls that it is about. */
export interface ObservationWithCalls {
  readonly observation: Observation;
  /** The recorded call whose request was sent. */
  readonly call: Call;
  /** The live request and answer, if the request could be sent. */
  readonly live?: DecodedCall;
  /** For a re-plan: the id of the recorded plan that it was compared with. */
  readonly firstPlan?: number;
}

export interface VerifierInputs {
  readonly recorded: RecordedCalls;
  readonly faults: RecordedFaults;
  readonly ignore: readonly IgnoreRule[];
  readonly settings: ProviderSettings;
  readonly secrets: SuppliedSecrets;
}

/** Whether the provider's process can take more calls. It cannot after a crash, or if it could not be configured. */
export type ProviderStatus = "usable" | "unusable";

const CHANGED_ANSWER = { rule: "changed-answer" } as const;

function isError({ severity }: Observation): boolean {
  return severity === "error";
}

function statusAfterErrorIn({ method }: Call): ProviderStatus {
  return method.role === "configure" ? "unusable" : "usable";
}

/** The context of a recorded call, with the live provider's protocol and schemas. */
function liveContext({ method, typeName }: Call, client: ProviderClient): CallContext {
  return { method: findMethod(method.kind, client.protocol) ?? method, schemas: client.schemas, typeName };
}

export class Verifier {
  readonly observed: ObservationWithCalls[] = [];
  readonly calls = new LiveCalls();
  readonly created = new CreatedObjects();
  private readonly state = new LiveState();
  /** The stories whose object this run has created or changed. */
  private readonly appliedStories = new Set<number | null>();
  private hasWithheldApply = false;
  /** Each story's last live plan with its recorded id, for comparison with the re-plan that core makes during apply. */
  private readonly plans = new Map<number | null, { id: number; live: DecodedCall }>();
  /** The stories that have diverged from the recording, each with why its remaining calls are skipped. */
  private readonly endedStories = new Map<number | null, Skip>();

  constructor(private readonly inputs: VerifierInputs) {}

  /** Passes over a call of the fixture that the user has not allowed to be sent. */
  skip(masked: DecodedCall, client: ProviderClient, reason: SkipReason): void {
    this.hasWithheldApply ||= reason === "needsApply" && masked.call.method.kind === "ApplyResourceChange";
    if (this.isRuledOut(masked.call)) return;
    this.calls.skipped.set(masked.call.id, { reason });
    this.state.skipCall(this.inputs.secrets.unmask(masked), liveContext(masked.call, client));
  }

  /** Passes over a call whose process can take no more calls. Its story ends, since the later calls depend on it. */
  lose(call: Call, skip: Skip): void {
    if (this.isRuledOut(call)) return;
    this.calls.skipped.set(call.id, skip);
    if (call.story !== null) this.endedStories.set(call.story, skip);
  }

  /** Sends the request of a call of the fixture and checks the answer, unless an earlier answer rules that out. */
  async verify(masked: DecodedCall, client: ProviderClient): Promise<ProviderStatus> {
    const { call } = masked;
    if (this.isRuledOut(call)) return "usable";
    const recorded = this.inputs.secrets.unmask(masked);
    let live: DecodedCall;
    this.created.addRequest(recorded);
    try {
      live = await client.call(call.method.kind, exact(this.buildRequest(masked, recorded, client)));
    } catch (error) {
      if (!(error instanceof TfwireError)) throw error;
      const message = `${call.method.name} cannot be sent to this build: ${reasonOf(error)}.`;
      this.created.addAnswer(recorded, undefined);
      this.calls.skipped.set(call.id, { reason: "afterError" });
      this.report({ observation: violation(CHANGED_ANSWER, message), call });
      return statusAfterErrorIn(call);
    }
    this.created.addAnswer(recorded, live);
    live = await this.repeatIfOrderVaries(call, live, client);
    const sent = { live, standIns: this.inputs.secrets.standInsOf(masked) };
    this.calls.sent.set(call.id, sent);
    if (live.call.status === "OK") return this.checkResponse(masked, recorded, sent);

    const observation = await describeFailedCall(live.call, client);
    this.report({ observation, call, live });
    return observation.rule === "crash" ? "unusable" : "usable";
  }

  /** Whether an earlier answer has ended the call's story or made the call needless. If so, the call is skipped. */
  private isRuledOut({ id, story }: Call): boolean {
    const skip = this.calls.skipped.get(id) ?? this.endedStories.get(story);
    if (skip) this.calls.skipped.set(id, skip);
    return skip !== undefined;
  }

  /** Throws if the build has no such method, resource type or function. */
  private buildRequest(masked: DecodedCall, recorded: DecodedCall, client: ProviderClient): Value {
    const { call } = recorded;
    const context = liveContext(call, client);
    const hasMethod = findMethod(call.method.kind, client.protocol) !== undefined;
    // The slot of `result` exists if the build has a schema for the call's subject, be it a block or a function.
    const hasSchema = findSlot(context, "result") !== undefined;
    if (!hasMethod || !hasSchema) throw new TfwireError(`it has no ${call.typeName || call.method.name}`);

    let source = recorded;
    if (call.method.subject === "provider") {
      const config = this.inputs.settings.configFor(masked);
      source = { ...recorded, request: [requestOf(recorded).withFields({ config })] };
    }
    const request = this.state.requestFor(source, context);
    if (call.method.role === "validate") {
      for (const name of lostAttributes(requestOf(source).config, new AnyRequest(request).config)) {
        const message = `The configuration sets .${name}, which this build lacks or has with another type.`;
        this.report({ observation: violation(CHANGED_ANSWER, message, { path: [name] }), call });
      }
    }
    return request;
  }

  /** A read that returns elements in a random order gives an empty plan now and then, so one such plan is no fix. */
  private async repeatIfOrderVaries(call: Call, plan: DecodedCall, client: ProviderClient): Promise<DecodedCall> {
    const { faults, recorded } = this.inputs;
    if (!faults.changesIn(call).some(({ cause }) => cause?.kind === "reordered")) return plan;
    const lastCall = recorded.before(call).at(-1)?.call;
    const read = lastCall?.step === "read" ? this.calls.answerTo(lastCall) : undefined;
    return read ? planUntilChange(read, plan, client) : plan;
  }

  private checkResponse(masked: DecodedCall, recorded: DecodedCall, sent: SentCall): ProviderStatus {
    const { call } = recorded;
    const { live } = sent;
    const earlier = { wasApplied: this.appliedStories.has(call.story), isAnyWithheld: this.hasWithheldApply };
    const note = notCheckedNote(recorded, sent, earlier);
    if (note) {
      this.observed.push({ observation: note, call, live });
      this.calls.skipped.set(call.id, { reason: "afterNotChecked" });
      this.endStory(call, "afterNotChecked");
      return "usable";
    }
    if (call.method.kind === "ApplyResourceChange") this.appliedStories.add(call.story);

    const violations = checkAnswer(live, {
      core: this.inputs.recorded.coreOf(call.session),
      isReplacementPlan: call.step === "replacement plan",
    });
    for (const observation of violations) this.report({ observation, call, live });
    if (violations.some(isError)) return statusAfterErrorIn(call);

    if (call.step === "plan" || call.step === "replacement plan") this.plans.set(call.story, { id: call.id, live });
    if (call.step === "re-plan") this.checkReplan(call, live);
    if (this.inputs.faults.isHealthy(call)) this.checkRegressions(masked, recorded, live);
    else if (call.step === "plan") this.followUnhealthyPlan(recorded, live);
    this.state.addAnswer(recorded, live);
    this.inputs.secrets.addAnswer(masked);
    return "usable";
  }

  private checkReplan(call: Call, live: DecodedCall): void {
    const plan = this.plans.get(call.story);
    if (!plan || actionOf(plan.live) === "replace") return;
    // If the configuration changed between the plan and the re-plan, that is no fault of any build.
    const violations = checkFinalPlan(plan.live, live, { core: this.inputs.recorded.coreOf(call.session) }).filter(
      (found) => found.blame === "provider" && !this.inputs.faults.wasAccepted(call, found),
    );
    for (const observation of violations) this.report({ observation, call, live, firstPlan: plan.id });
  }

  private checkRegressions(masked: DecodedCall, recorded: DecodedCall, live: DecodedCall): void {
    const { call, context } = recorded;
    const ignored = ignoredPaths(this.inputs.ignore, context);
    const hadSecrets = masked.request.some((message) => secretsOfValue(message).length > 0);
    for (const { kind, observation } of findRegressions(recorded, live, hadSecrets)) {
      if (ignored.some((path) => isWithin(observation.path ?? [], path))) continue;
      this.observed.push({ observation, call, live });
      // After a changed value the story goes on, since its later calls show what that does to existing objects.
      if (kind === "action") this.endStory(call, "afterError");
    }
  }

  /** A plan that was at fault when recorded may now have another action. The recorded apply then no longer fits it. */
  private followUnhealthyPlan(recorded: DecodedCall, live: DecodedCall): void {
    const { call } = recorded;
    const action = actionOf(live);
    // A plan that failed has no action.
    if (!hasSucceeded(call) || action === actionOf(recorded)) return;
    if (action === "replace" && actionOf(recorded) === "update") {
      for (const { observation } of changedAction(recorded, live)) this.report({ observation, call, live });
      return;
    }
    const following = this.inputs.recorded.followingPlan(call);
    const write = following.find((each) => isWrite(each.call));
    // After an empty plan the story goes on with the object as it is, so that a recorded destroy still deletes it.
    if (write && action === "no-op") this.state.skipApply(this.inputs.secrets.unmask(write), live);
    else if (write) this.endStory(call, "otherAction");
    for (const { call: later } of following) {
      const isNeedless = later.step === "replacement plan" || (write !== undefined && action === "no-op");
      if (isNeedless) this.calls.skipped.set(later.id, { reason: "needless" });
    }
  }

  /** As in core, an error ends the story and a tolerated finding does not. */
  private report(observed: ObservationWithCalls): void {
    this.observed.push(observed);
    if (isError(observed.observation)) this.endStory(observed.call, "afterError");
  }

  private endStory({ id, story }: Call, reason: SkipReason): void {
    if (story !== null) this.endedStories.set(story, { reason, after: id });
  }
}
