/** Takes core's place: sends a fixture's requests to a live provider, one at a time, and checks the answers. */

import { actionOf } from "../analysis/rules/action.js";
import { checkAnswer } from "../analysis/rules/answers.js";
import { checkFinalPlan } from "../analysis/rules/final-plan.js";
import { violation } from "../analysis/rules/observe.js";
import { reasonOf, TfwireError } from "../errors.js";
import { type IgnoreRule, ignoredPaths } from "../fixture/ignore-rules.js";
import type { Core } from "../model/core.js";
import type { Observation } from "../model/findings.js";
import type { Call, DecodedCall, SecretRecord } from "../model/records.js";
import type { ProviderClient } from "../plugin/client.js";
import { AnyRequest } from "../protocol/messages.generated.js";
import { requestOf } from "../protocol/messages.js";
import { findMethod } from "../protocol/methods.js";
import { type CallContext, findSlot, type Side } from "../protocol/slots.js";
import { secretsInCall } from "../secrets/collect.js";
import { unmaskMessage } from "../secrets/stand-ins.js";
import type { Environment } from "../system/files.js";
import { isWithin } from "../values/path.js";
import { exact } from "../values/plain.js";
import { secretsOfValue } from "../values/template.js";
import type { Value } from "../values/value.js";
import { describeFailedCall } from "./failure.js";
import { lostAttributes } from "./fit-to-schema.js";
import { LiveState } from "./live-state.js";
import { notCheckedNote, secretVariable } from "./not-checked.js";
import type { RecordedFaults } from "./recorded-faults.js";
import { findRegressions } from "./regressions.js";
import type { ProviderSettings } from "./settings.js";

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
  /** The ids of the recorded calls whose request was sent. */
  readonly sent = new Set<number>();
  /** The secrets in the live calls. Findings must mask them. */
  readonly liveSecrets: SecretRecord[] = [];
  private readonly state = new LiveState();
  /** The stories whose object this run has created or changed. */
  readonly appliedStories = new Set<number | null>();
  /** Each story's last live plan with its recorded id, for comparison with the re-plan that core makes during apply. */
  private readonly plans = new Map<number | null, { id: number; live: DecodedCall }>();
  /** The stories that have diverged from the recording. Their remaining calls are skipped. */
  private readonly endedStories = new Set<number>();

  constructor(
    private readonly ignore: readonly IgnoreRule[],
    private readonly faults: RecordedFaults,
    private readonly settings: ProviderSettings,
    private readonly env: Environment,
    /** By session. Answers are judged as the core that made the recording would judge them. */
    private readonly cores: ReadonlyMap<number, Core> = new Map(),
  ) {}

  /** Passes over a call of the fixture that the user has not allowed to be sent. */
  skip(masked: DecodedCall, client: ProviderClient): void {
    if (this.hasStoryEnded(masked.call)) return;
    this.state.skipCall(this.unmask(masked), liveContext(masked.call, client));
  }

  /** Sends the request of a call of the fixture and checks the answer, unless the call's story has ended. */
  async verify(masked: DecodedCall, client: ProviderClient): Promise<ProviderStatus> {
    const { call } = masked;
    if (this.hasStoryEnded(call)) return "usable";
    const recorded = this.unmask(masked);
    let live: DecodedCall;
    try {
      live = await client.call(call.method.kind, exact(this.buildRequest(masked, recorded, client)));
    } catch (error) {
      if (!(error instanceof TfwireError)) throw error;
      const message = `${call.method.name} cannot be sent to this build: ${reasonOf(error)}.`;
      this.reportAndEndStory({ observation: violation(CHANGED_ANSWER, message), call });
      return statusAfterErrorIn(call);
    }
    this.sent.add(call.id);
    this.liveSecrets.push(...secretsInCall(live));
    if (live.call.status === "OK") return this.checkResponse(masked, recorded, live);

    const observation = await describeFailedCall(live.call, client);
    this.reportAndEndStory({ observation, call, live });
    return observation.rule === "crash" ? "unusable" : "usable";
  }

  /** Secrets get the value that the user supplies in the environment, or else a stand-in. */
  private unmask(masked: DecodedCall): DecodedCall {
    const supplied = (id: number): string | undefined => this.env[secretVariable(id)];
    const unmaskSide = (side: Side): Value[] =>
      masked[side].map((message) => unmaskMessage(masked.context, side, message, supplied));
    return { ...masked, request: unmaskSide("request"), response: unmaskSide("response") };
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
      source = { ...recorded, request: [requestOf(recorded).withFields({ config: this.settings.configFor(masked) })] };
    }
    const request = this.state.requestFor(source, context);
    if (call.method.role === "validate") {
      for (const name of lostAttributes(requestOf(source).config, new AnyRequest(request).config)) {
        const message = `The configuration sets .${name}, which this build lacks or has with another type.`;
        this.reportAndEndStory({ observation: violation(CHANGED_ANSWER, message, { path: [name] }), call });
      }
    }
    return request;
  }

  private checkResponse(masked: DecodedCall, recorded: DecodedCall, live: DecodedCall): ProviderStatus {
    const { call } = recorded;
    const isHealthy = this.faults.isHealthy(call);
    if (isHealthy && call.method.role !== "configure") {
      const note = notCheckedNote(recorded, live, this.appliedStories.has(call.story));
      if (note) {
        this.reportAndEndStory({ observation: note, call, live });
        return "usable";
      }
    }
    if (call.method.kind === "ApplyResourceChange") this.appliedStories.add(call.story);

    const violations = checkAnswer(live, {
      core: this.cores.get(call.session),
      isReplacementPlan: call.step === "replacement plan",
    });
    for (const observation of violations) this.reportViolation({ observation, call, live });
    if (violations.some(isError)) return statusAfterErrorIn(call);

    if (call.step === "plan" || call.step === "replacement plan") this.plans.set(call.story, { id: call.id, live });
    if (call.step === "re-plan") this.checkReplan(call, live);
    if (isHealthy) this.checkRegressions(masked, recorded, live);
    else if (call.step === "plan") this.checkUnhealthyPlan(recorded, live);
    this.state.addAnswer(recorded, live);
    return "usable";
  }

  private checkReplan(call: Call, live: DecodedCall): void {
    const plan = this.plans.get(call.story);
    if (!plan || actionOf(plan.live) === "replace") return;
    // If the configuration changed between the plan and the re-plan, that is no fault of any build.
    const violations = checkFinalPlan(plan.live, live, { core: this.cores.get(call.session) }).filter(
      (found) => found.blame === "provider" && !this.faults.wasAccepted(call, found),
    );
    for (const observation of violations) this.reportViolation({ observation, call, live, firstPlan: plan.id });
  }

  private checkRegressions(masked: DecodedCall, recorded: DecodedCall, live: DecodedCall): void {
    const { call, context } = recorded;
    const ignored = ignoredPaths(this.ignore, context);
    const hadSecrets = masked.request.some((message) => secretsOfValue(message).length > 0);
    for (const { kind, observation } of findRegressions(recorded, live, hadSecrets)) {
      if (ignored.some((path) => isWithin(observation.path ?? [], path))) continue;
      this.observed.push({ observation, call, live });
      // After a changed value the story goes on, since its later calls show what that does to existing objects.
      if (kind === "action") this.endStory(call);
    }
  }

  /** A plan that was at fault when recorded may now have another action. The recorded apply then no longer fits it. */
  private checkUnhealthyPlan(recorded: DecodedCall, live: DecodedCall): void {
    const hasSameAction = actionOf(recorded) === actionOf(live);
    this.faults.addPlanResult(recorded.call, hasSameAction);
    if (!hasSameAction) this.endStory(recorded.call);
  }

  /** As in core, an error ends the story and a tolerated finding does not. */
  private reportViolation(observed: ObservationWithCalls): void {
    this.observed.push(observed);
    if (isError(observed.observation)) this.endStory(observed.call);
  }

  private reportAndEndStory(observed: ObservationWithCalls): void {
    this.observed.push(observed);
    this.endStory(observed.call);
  }

  private endStory({ story }: Call): void {
    if (story !== null) this.endedStories.add(story);
  }

  private hasStoryEnded({ story }: Call): boolean {
    return story !== null && this.endedStories.has(story);
  }
}
