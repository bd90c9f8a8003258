/** Turns recorded requests into the ones that core would send now, given what the live provider has answered so far. */

import type { DecodedCall } from "../model/records.js";
import type { ProviderSchema } from "../protocol/schema.js";
import { type CallContext, findSlot, holdsValue, mapFields, subjectBlock } from "../protocol/slots.js";
import { Tokens } from "../replay/substitution.js";
import { diff } from "../values/diff.js";
import { fingerprint } from "../values/equality.js";
import { plainJson, untyped } from "../values/json-value.js";
import {
  entriesOf,
  forEachLeaf,
  get,
  isNull,
  itemsOf,
  NULL,
  number,
  object,
  textOf,
  type Value,
  withMembers,
} from "../values/value.js";
import { fitToBlock } from "./fit.js";

/** An object as the live provider last described it. */
interface LiveObject {
  readonly state: Value;
  readonly private?: Value;
  readonly identity?: Value;
}

/** For each method: the field that holds the object going in, and the one that holds it coming out. */
const FLOW: Readonly<Record<string, { readonly in?: string; readonly out?: string }>> = {
  UpgradeResourceState: { in: "raw_state", out: "upgraded_state" },
  MoveResourceState: { out: "target_state" },
  ImportResourceState: { out: "state" },
  ReadResource: { in: "current_state", out: "new_state" },
  PlanResourceChange: { in: "prior_state", out: "planned_state" },
  ApplyResourceChange: { in: "prior_state", out: "new_state" },
  ReadDataSource: { out: "state" },
  OpenEphemeralResource: { out: "result" },
};

/** Shorter values, such as `1` or `-`, also stand where the provider did not choose them. */
const MIN_CHOSEN_LENGTH = 4;

const member = (message: Value | undefined, ...names: string[]): Value | undefined =>
  names.map((name) => entriesOf(message).get(name)).find(Boolean);

function objectIn({ call, request }: DecodedCall): Value {
  const value = get(request[0], FLOW[call.method.name]?.in ?? "");
  return call.method.kind === "UpgradeResourceState" ? get(value, "json") : value;
}

function objectOut({ call, response }: DecodedCall): LiveObject {
  const message = itemsOf(get(response[0], "imported_resources"))[0] ?? response[0];
  return {
    state: get(message, FLOW[call.method.name]?.out ?? ""),
    private: member(message, "private", "planned_private", "target_private"),
    identity: member(message, "identity", "new_identity", "planned_identity", "target_identity"),
  };
}

export class World {
  /** By the fingerprint of the recorded state that each stands for. */
  private readonly objects = new Map<string, LiveObject>();
  /** The latest live plan of each story, and the live private data of each ephemeral one. */
  private readonly latest = new Map<number | null, LiveObject>();
  /** Recorded values that the provider chose, and what it has chosen in their place. */
  private readonly chosen = new Tokens<string>();

  /** What configurations have held so far. A choice that equals one of these cannot be told from it, and is left alone. */
  private readonly configured = new Set<string>();

  /** A recorded value with the provider's new choices in it. */
  translate(value: Value): Value {
    return this.chosen.replace(value, (live) => live);
  }

  requestFor(recorded: DecodedCall, context: CallContext): Value {
    const { method, story } = recorded.call;
    const fitted = mapFields(context, "request", recorded.request[0] ?? object({}), (value, place) => {
      const block = holdsValue(place.field) ? findSlot(place.context, place.field.name, place.index)?.block : undefined;
      const current = place.field.name === "config" || place.field.name === "arguments" ? this.translate(value) : value;
      return block ? fitToBlock(current, block) : current;
    });
    const hasIdentity = context.schemas.message("identity", context.typeName) !== undefined;
    const live = this.objects.get(this.keyOf(recorded, objectIn(recorded)));
    const carry = (
      from: LiveObject | undefined,
      [state, secret, identity]: readonly [string, string, string],
    ): Record<string, Value | undefined> => ({
      ...(from && { [state]: from.state, [secret]: from.private, [identity]: from.identity }),
      ...(!hasIdentity && { [identity]: undefined }),
    });
    const meta = context.schemas.message("providerMeta") ? {} : { provider_meta: undefined };

    switch (method.name) {
      case "UpgradeResourceState":
        return this.upgradeRequest(fitted, live, context.schemas, context.typeName);
      case "ReadResource":
        return withMembers(fitted, { ...meta, ...carry(live, ["current_state", "private", "current_identity"]) });
      case "PlanResourceChange":
        return withMembers(fitted, {
          ...meta,
          ...carry(live, ["prior_state", "prior_private", "prior_identity"]),
          proposed_new_state: undefined,
          planned_private: undefined,
        });
      case "ApplyResourceChange": {
        const isDelete = isNull(get(fitted, "planned_state"));
        const planned = isDelete ? live && { ...live, state: NULL } : this.latest.get(story);
        return withMembers(fitted, {
          ...meta,
          ...(live && { prior_state: live.state }),
          ...carry(planned, ["planned_state", "planned_private", "planned_identity"]),
        });
      }
      case "RenewEphemeralResource":
      case "CloseEphemeralResource":
        return withMembers(fitted, { private: this.latest.get(story)?.private });
      case "ImportResourceState":
        return withMembers(fitted, isNull(get(fitted, "id")) ? {} : { id: this.translate(get(fitted, "id")) });
      default:
        return withMembers(fitted, meta);
    }
  }

  /** Takes in a live answer, in place of the recorded one. */
  learn(recorded: DecodedCall, live: DecodedCall): void {
    const { method, story } = recorded.call;
    const [before, now] = [objectOut(recorded), objectOut(live)];
    forEachLeaf(get(recorded.request[0], "config"), (leaf) => this.configured.add(textOf(leaf)));
    if (method.kind === "PlanResourceChange" || method.subject === "ephemeral") this.latest.set(story, now);
    if (method.kind === "PlanResourceChange" || isNull(before.state)) return;

    // An upgrade is not sent private data or an identity, and leaves them as they were.
    const kept =
      method.kind === "UpgradeResourceState" ? this.objects.get(this.keyOf(recorded, objectIn(recorded))) : undefined;
    this.objects.set(this.keyOf(recorded, before.state), {
      ...now,
      ...(kept && { private: kept.private, identity: kept.identity }),
    });
    if (method.kind === "UpgradeResourceState" || method.kind === "ReadResource") return;
    for (const change of diff(before.state, now.state)) {
      const [was, is] = [textOf(change.before), textOf(change.after)];
      if (was.length >= MIN_CHOSEN_LENGTH && is !== "" && !this.configured.has(was)) this.chosen.add(was, is);
    }
  }

  /** Passes over a read that is not sent: the live object changes as the recorded one did. */
  assume(recorded: DecodedCall, context: CallContext): void {
    const [sent, read] = [objectIn(recorded), objectOut(recorded)];
    const [live, block] = [this.objects.get(this.keyOf(recorded, sent)), subjectBlock(context)];
    if (recorded.call.method.kind !== "ReadResource" || !live || !block || isNull(read.state)) return;
    const changed = Object.fromEntries(
      diff(sent, read.state).map(({ path: [name] }) => [String(name), get(read.state, String(name))]),
    );
    this.objects.set(this.keyOf(recorded, read.state), {
      ...live,
      private: live.private ?? read.private,
      state: fitToBlock(withMembers(live.state, changed), block),
    });
  }

  private keyOf({ call }: DecodedCall, state: Value): string {
    return `${call.story} ${isNull(state) ? "none" : fingerprint(state)}`;
  }

  /** A live object is sent as core would have stored it. So is a recorded one that a newer schema wrote. */
  private upgradeRequest(
    recorded: Value,
    live: LiveObject | undefined,
    schemas: ProviderSchema,
    typeName: string,
  ): Value {
    const schema = schemas.schema("resource", typeName);
    if (!schema || (!live && BigInt(textOf(recorded, "version") || 0) <= schema.version)) return recorded;
    const state = live?.state ?? fitToBlock(get(recorded, "raw_state", "json"), schema.block);
    return withMembers(recorded, {
      version: number(schema.version),
      raw_state: object({ json: untyped(plainJson(state)) }),
    });
  }
}
