/** One generated resource: its schema, its configuration, and a provider's answers about it, of which one is changed. */

import { type Block, blockFrom, isSingle } from "../../../src/protocol/block.js";
import { asCoreReads } from "../../../src/values/as-core-reads.js";
import { fitRawState } from "../../../src/values/json-value.js";
import { formatNotation } from "../../../src/values/notation.js";
import { stepName } from "../../../src/values/path.js";
import { memberType, type Type } from "../../../src/values/type.js";
import { get, isNull, mapChildren, mapLeaves, NULL, sizeOf, typeOf, type Value } from "../../../src/values/value.js";
import { valueFrom } from "../calls.js";
import { raw } from "../scripted.js";
import { mutate } from "./mutations.js";
import type { Random } from "./random.js";
import { randomBlock, randomBody } from "./schemas.js";
import { encodeLoosely, randomUnknown, randomValue } from "./values.js";

export type Stage = "plan" | "read" | "upgrade" | "data" | "ephemeral" | "re-plan" | "apply";

/** `setup` is the apply that makes the prior state. In it, every answer is valid. */
export type Walk = "setup" | "plan" | "apply";

/** Gives a value to each computed attribute that is null, and makes each write-only one null. */
function fillComputed(random: Random, block: Block, object: Value, mayBeUnknown: boolean): Value {
  if (object.kind !== "object") return object;
  return mapChildren(object, (value, name) => {
    const member = block.members.get(name);
    const own = random.fork(name);
    if (member.writeOnly && !isNull(value)) return NULL;
    if (member.computed && isNull(value)) {
      if (own.chance(25)) return NULL;
      if (mayBeUnknown && own.chance(50)) return randomUnknown(own, member.type);
      return randomValue(own, member.type, { odd: member.nested ? 0 : 20, unknowns: mayBeUnknown });
    }
    if (!member.nested) return value;
    const fill = (inner: Value) => fillComputed(own, member.nested.block, inner, mayBeUnknown);
    if (isSingle(member.nested.nesting)) return fill(value);
    const filled = mapChildren(value, fill);
    const hasMergedElements = sizeOf(asCoreReads(filled, member.type)) < sizeOf(value);
    return hasMergedElements ? value : filled;
  });
}

/** Replaces each unknown with a value of its type, which need not be within its refinements. */
function fillUnknowns(random: Random, value: Value, declared: Type): Value {
  const type = declared.kind === "dynamic" ? typeOf(value) : declared;
  if (value.kind === "unknown") return { type: value.type, ...randomValue(random, type, { odd: 0 }) };
  let index = 0;
  return mapChildren(value, (child, step) => fillUnknowns(random, child, memberType(type, stepName(step) ?? index++)));
}

const withoutRefinements = (value: Value) =>
  mapLeaves(value, (leaf) => (leaf.kind === "unknown" ? { ...leaf, refinements: {} } : leaf));

export class Case {
  readonly typeName: string;
  readonly mode: "resource" | "data" | "ephemeral";
  readonly address: string;
  /** The `Schema.Block` message. */
  readonly schema: object;
  readonly hasPrior: boolean;
  /** What was changed in the answer, once it has been sent. */
  change: string | undefined;
  /** The values that were received and sent, to explain a disagreement. */
  readonly transcript: string[] = [];
  private readonly block: Block;
  private readonly isLegacy: boolean;

  constructor(
    private readonly random: Random,
    readonly stage: Stage,
    index: number,
    /**
     * Terraform 1.5.7 has no write-only attributes or refinements, and crashes on some nested attributes. How it
     * compares a float depends on the float's precision, which tfwire does not keep.
     */
    private readonly isForOldCore: boolean,
  ) {
    this.typeName = `scripted_case${index}`;
    this.mode = stage === "data" || stage === "ephemeral" ? stage : "resource";
    const isManaged = this.mode === "resource";
    this.address = `${isManaged ? "" : `${this.mode}.`}${this.typeName}.a`;
    this.schema = randomBlock(random, {
      depth: 2,
      dynamic: true,
      writeOnly: isManaged && !isForOldCore,
      nestedTypes: !isForOldCore,
    });
    this.block = blockFrom(valueFrom(this.schema));
    this.hasPrior = stage === "read" || stage === "upgrade" || (isManaged && random.chance(40));
    this.isLegacy = random.chance(20);
  }

  source(walk: Walk): string {
    const random = this.random.fork(`source in ${walk}`);
    const late = walk !== "setup" && this.mode === "resource" ? 12 : 0;
    const body = randomBody(random, this.block, late);
    const ignores = walk !== "setup" && this.hasPrior && random.chance(this.isLegacy ? 70 : 10);
    const lifecycle = ignores ? "lifecycle {\nignore_changes = [a0]\n}\n" : "";
    return `${this.mode} "${this.typeName}" "a" ${body.slice(0, -1)}${lifecycle}}\n`;
  }

  /** The response to a request, in the notation of fixtures. */
  answer(method: string, request: Value, walk: Walk): object {
    const { block, random } = this;
    const config = get(request, "config");
    const send = (field: string, stage: Stage, value: Value) =>
      this.send(field, value, request, stage === this.stage && walk !== "setup");
    switch (method) {
      case "PlanResourceChange": {
        const stage = walk === "apply" ? "re-plan" : "plan";
        const planned = fillComputed(random.fork(`plan ${walk === "setup"}`), block, config, walk !== "setup");
        const replaces = random.fork(`replaces ${stage === this.stage}`).chance(10);
        return {
          ...send("planned_state", stage, planned),
          legacy_type_system: this.isLegacy,
          requires_replace: replaces ? [".a0"] : [],
        };
      }
      case "ApplyResourceChange": {
        const planned = get(request, "planned_state");
        if (isNull(planned)) return { new_state: null };
        const applied = fillUnknowns(random.fork("apply"), planned, block.type);
        return { ...send("new_state", "apply", applied), legacy_type_system: this.isLegacy };
      }
      case "ReadResource":
        return send("new_state", "read", get(request, "current_state"));
      case "UpgradeResourceState":
        return send("upgraded_state", "upgrade", fitRawState(get(request, "raw_state", "json"), block.type));
      case "ReadDataSource":
        return send("state", "data", fillComputed(random.fork("read"), block, config, false));
      case "OpenEphemeralResource":
        return send("result", "ephemeral", fillComputed(random.fork("open"), block, config, false));
      default:
        return {};
    }
  }

  private send(field: string, healthy: Value, request: Value, isChanged: boolean): object {
    const random = this.random.fork("change");
    const kind = isChanged
      ? random.pick(["nothing", "bytes after it", "deferred", ...Array(15).fill("value")])
      : "nothing";
    const options = {
      prior: get(request, "prior_state"),
      except: this.isForOldCore ? "a number as a float" : undefined,
      becomesPrior: this.stage === "read" || this.stage === "upgrade",
    };
    const mutated = kind === "value" ? mutate(random, this.block, healthy, options) : undefined;
    const chosen = mutated?.value ?? healthy;
    const value = this.isForOldCore ? withoutRefinements(chosen) : chosen;
    if (isChanged) this.change = mutated?.change ?? kind;
    const show = (each: Value) => formatNotation(each, { lossless: true });
    this.transcript.push(`request ${show(request)}`, `${field} ${show(value)}`);

    const ending = Buffer.from(kind === "bytes after it" ? "c1ff" : "", "hex");
    const canDefer = field !== "upgraded_state" && this.stage !== "apply";
    return {
      [field]: raw(Buffer.concat([encodeLoosely(value, this.block.type), ending])),
      deferred: kind === "deferred" && canDefer ? { reason: "ABSENT_PREREQ" } : undefined,
    };
  }
}
