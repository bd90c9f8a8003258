/**
 * Makes core's calls for one resource instance, in core's order. It imitates `terraform.NodePlannableResourceInstance`
 * and `terraform.NodeApplyableResourceInstance`. Each method throws `CommandFailed` where core would stop.
 */
import { type Action, actionOf } from "../analysis/rules/action.js";
import { checkFinalPlan } from "../analysis/rules/final-plan.js";
import { type DecodedCall, hasSucceeded } from "../model/records.js";
import { type Block, completeBlock } from "../protocol/block.js";
import { ServerCapabilitiesMessage } from "../protocol/messages.generated.js";
import { responseOf } from "../protocol/messages.js";
import type { ProviderSchema } from "../protocol/schema.js";
import { asRawState } from "../values/json-value.js";
import { get, isNull, NULL, number, object, type Value } from "../values/value.js";
import type { StateEntry } from "./seed.js";
import { type LiveObject, stateEntry } from "./state-entry.js";
import { IMITATED_CORE, type Transcript } from "./transcript.js";

const NO_OBJECT: LiveObject = { state: NULL, private: undefined, identity: undefined };

export interface Plan {
  readonly action: Action;
  /** For a replacement, the plan of the new object. */
  readonly decoded: DecodedCall;
}

export class ResourceCalls {
  /** The object in the state, if there is one. */
  stored: StateEntry | undefined;

  constructor(
    private readonly transcript: Transcript,
    private readonly schemas: ProviderSchema,
    private readonly block: Block,
  ) {}

  /** The stored object, as each walk first gets it from the provider. */
  async upgrade(): Promise<LiveObject> {
    const { stored, transcript } = this;
    if (!stored) return NO_OBJECT;
    const request = { version: number(stored.schemaVersion), raw_state: object({ json: stored.attributes }) };
    const state = responseOf(await transcript.call("UpgradeResourceState", request)).upgraded_state;
    return {
      state: completeBlock(this.block, state),
      private: stored.private,
      identity: await this.upgradeIdentity(stored),
    };
  }

  async read(prior: LiveObject): Promise<LiveObject> {
    if (isNull(prior.state)) return prior;
    const request = { current_state: prior.state, private: prior.private, current_identity: prior.identity };
    const response = responseOf(await this.transcript.call("ReadResource", request));
    if (isNull(response.new_state)) return NO_OBJECT;
    const state = completeBlock(this.block, response.new_state);
    return { state, private: response.sentValue("private"), identity: response.sentValue("new_identity") };
  }

  async import(id: Value): Promise<LiveObject> {
    const [imported] = responseOf(await this.transcript.call("ImportResourceState", { id })).imported_resources;
    if (imported?.type_name !== this.transcript.typeName) return NO_OBJECT;
    return {
      state: imported.state,
      private: imported.sentValue("private"),
      identity: imported.sentValue("identity"),
    };
  }

  async plan(prior: LiveObject, config: Value): Promise<Plan> {
    await this.transcript.call("ValidateResourceConfig", { config });
    const decoded = await this.transcript.call("PlanResourceChange", planRequest(prior, config));
    const action = actionOf(decoded);
    if (action !== "replace") return { action, decoded };

    const successor = { ...NO_OBJECT, private: responseOf(decoded).sentValue("planned_private") };
    const request = planRequest(successor, config);
    return { action, decoded: await this.transcript.call("PlanResourceChange", request, { isReplacementPlan: true }) };
  }

  /** The apply walk. Unless `changes` is true, it ends before anything would be deleted, created or updated. */
  async apply(plan: Plan, config: Value, changes: boolean): Promise<void> {
    let prior = await this.upgrade();
    if (plan.action === "replace") {
      if (changes) await this.delete(prior, responseOf(plan.decoded).sentValue("planned_private"));
      prior = NO_OBJECT;
    }
    await this.transcript.call("ValidateResourceConfig", { config });
    const replan = await this.transcript.call("PlanResourceChange", planRequest(prior, config));
    this.transcript.stopAtErrors(replan, checkFinalPlan(plan.decoded, replan, { core: IMITATED_CORE }));
    if (!changes || actionOf(replan) === "no-op") return;

    const planned = responseOf(replan);
    await this.change({
      prior_state: prior.state,
      planned_state: planned.planned_state,
      config,
      planned_private: planned.sentValue("planned_private"),
      planned_identity: planned.sentValue("planned_identity"),
    });
  }

  /** Plans the deletion, if the provider has asked for that, and returns the private data for `delete`. */
  async planDelete(prior: LiveObject): Promise<Value | undefined> {
    if (!new ServerCapabilitiesMessage(this.schemas.capabilities).plan_destroy) return prior.private;
    const request = { ...planRequest(prior, NULL), proposed_new_state: NULL };
    return responseOf(await this.transcript.call("PlanResourceChange", request)).sentValue("planned_private");
  }

  async delete(prior: LiveObject, plannedPrivate: Value | undefined): Promise<void> {
    const request = { prior_state: prior.state, planned_state: NULL, config: NULL };
    await this.change({ ...request, planned_private: plannedPrivate, planned_identity: prior.identity });
  }

  /** Keeps an object in the state, as core does after a refresh and after an apply. */
  store(live: LiveObject): void {
    this.stored = stateEntry({ schemas: this.schemas, typeName: this.transcript.typeName }, live) ?? this.stored;
  }

  /** Core stores what an apply returns even if the apply fails, so that the object can still be deleted. */
  private async change(request: Readonly<Record<string, Value | undefined>>): Promise<void> {
    const decoded = await this.transcript.send("ApplyResourceChange", request);
    const response = responseOf(decoded);
    const isDeleted = isNull(request.planned_state) && hasSucceeded(decoded.call) && isNull(response.new_state);
    if (isDeleted) this.stored = undefined;
    else
      this.store({
        state: response.new_state,
        private: response.sentValue("private"),
        identity: response.sentValue("new_identity"),
      });
    await this.transcript.check(decoded);
  }

  private async upgradeIdentity({ identity, identityVersion }: StateEntry): Promise<Value | undefined> {
    const schema = this.schemas.schema("identity", this.transcript.typeName);
    if (!schema || !identity) return undefined;
    if (schema.version === identityVersion) return identity;
    const request = {
      version: number(identityVersion),
      raw_identity: object({ json: asRawState(get(identity, "identity_data")) }),
    };
    return responseOf(await this.transcript.call("UpgradeResourceIdentity", request)).sentValue("upgraded_identity");
  }
}

function planRequest(prior: LiveObject, config: Value): Record<string, Value | undefined> {
  return { prior_state: prior.state, config, prior_private: prior.private, prior_identity: prior.identity };
}
