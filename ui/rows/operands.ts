/** The values that a call's diff can compare, and the two that it starts with. */
import type { Recording } from "../../src/model/recording.js";
import { asProviderSaw, type Call, type DecodedCall } from "../../src/model/records.js";
import { RawStateMessage } from "../../src/protocol/messages.generated.js";
import type { Method } from "../../src/protocol/methods.js";
import { forEachField, holdsRawState, holdsValue, SIDES, subjectBlock } from "../../src/protocol/slots.js";
import { same } from "../../src/values/equality.js";
import { fitRawState } from "../../src/values/json-value.js";
import { formatPath, type Path } from "../../src/values/path.js";
import { NULL, type Value } from "../../src/values/value.js";

/** One side of a diff, with a name such as `planned` or `planned in call 12`. */
export interface Operand {
  readonly name: string;
  readonly value: Value;
}

/** The names of the two operands that are compared. */
export type Pair = readonly [left: string, right: string];

export interface Comparison {
  readonly operands: readonly Operand[];
  readonly initialPair: Pair;
}

/** Short names for the fields that hold a resource's values, as a story's columns have them. */
const OPERAND_NAMES: Readonly<Record<string, string>> = {
  prior_state: "prior",
  proposed_new_state: "proposed",
  planned_state: "planned",
  current_state: "sent",
  raw_state: "stored",
  source_state: "stored",
  upgraded_state: "upgraded",
  target_state: "moved",
  state: "read",
};

/** The two values that matter most in each method. */
export const DEFAULT_PAIRS: Readonly<Partial<Record<Method["kind"], Pair>>> = {
  PlanResourceChange: ["prior", "planned"],
  ApplyResourceChange: ["planned", "applied"],
  ReadResource: ["sent", "read"],
  UpgradeResourceState: ["stored", "upgraded"],
  MoveResourceState: ["stored", "moved"],
  ReadDataSource: ["config", "read"],
  OpenEphemeralResource: ["config", "result"],
};

function operandName({ kind }: Method, fieldName: string, path: Path): string {
  if (fieldName === "new_state") return kind === "ReadResource" ? "read" : "applied";
  return OPERAND_NAMES[fieldName] ?? formatPath(path).slice(1);
}

/** The JSON of a raw state, typed by the resource's schema if it fits that. */
function rawStateValue({ context }: DecodedCall, message: Value): Value {
  const { json } = new RawStateMessage(message);
  const block = subjectBlock(context);
  if (!block) return json;
  return fitRawState(json, block.type) ?? json;
}

/** The values in a call's first request and first response, except for identities and `provider_meta`. */
function operandsOf(decoded: DecodedCall): Operand[] {
  const operands: Operand[] = [];
  for (const side of SIDES) {
    const [message] = decoded[side];
    if (!message) continue;
    forEachField(decoded.context, side, message, (value, { field, path }) => {
      if (!holdsValue(field) && !holdsRawState(field)) return;
      if (field.name === "provider_meta" || field.name.includes("identity")) return;
      operands.push({
        name: operandName(decoded.call.method, field.name, path),
        value: holdsRawState(field) ? rawStateValue(decoded, value) : value,
      });
    });
  }
  return operands;
}

/** The values that the provider had in place of core's, in a call that tfwire changed. */
function providerOperands(decoded: DecodedCall): Operand[] {
  if (!decoded.providerSide) return [];
  const ofCore = operandsOf(decoded);
  return operandsOf(asProviderSaw(decoded))
    .filter(({ name, value }) => !same(value, findOperand(ofCore, name)?.value ?? NULL))
    .map(({ name, value }) => ({ name: `provider's ${name}`, value }));
}

function nameInCall(name: string, { id }: Call): string {
  return `${name} in call ${id}`;
}

function operandsOfOtherCall(recording: Recording, call: Call): Operand[] {
  return operandsOf(recording.decode(call)).map(({ name, value }) => ({ name: nameInCall(name, call), value }));
}

/** For the plan that core makes during an apply, the earlier plan that it must agree with. */
function earlierPlanOf(recording: Recording, call: Call): Call | undefined {
  if (call.step !== "re-plan" || call.story === null) return undefined;
  const calls = [...recording.calls({ story: call.story })];
  return calls.findLast(({ id, step }) => id < call.id && (step === "plan" || step === "replacement plan"));
}

export function findOperand(operands: readonly Operand[], name: string | undefined): Operand | undefined {
  return operands.find((operand) => operand.name === name);
}

/**
 * The operands of a call, with those of its earlier plan and of the call that the user has marked.
 * `requestedLeft` is the value that a finding expected, and goes on the left if the call has it.
 */
export function comparisonFor(
  recording: Recording,
  decoded: DecodedCall,
  markedId: number | undefined,
  requestedLeft: string | undefined,
): Comparison {
  const { call } = decoded;
  const isReplan = call.step === "re-plan";
  const earlierPlan = earlierPlanOf(recording, call);
  const marked = markedId === undefined || markedId === call.id ? undefined : recording.call(markedId);

  const own = operandsOf(decoded).map((operand) =>
    isReplan && operand.name === "planned" ? { ...operand, name: "re-planned" } : operand,
  );
  const operands = [...own, ...providerOperands(decoded)];
  if (earlierPlan) operands.push(...operandsOfOtherCall(recording, earlierPlan));
  if (marked && marked.id !== earlierPlan?.id) operands.push(...operandsOfOtherCall(recording, marked));

  const [defaultLeft, defaultRight] = DEFAULT_PAIRS[call.method.kind] ?? [own[0]?.name ?? "", own[1]?.name ?? ""];
  const right = isReplan ? "re-planned" : defaultRight || defaultLeft;

  // The candidates for the left side, best first.
  const candidates: string[] = [];
  // In a finding about a re-plan, `planned` means the earlier plan, which is added below under its full name.
  const meansEarlierPlan = requestedLeft === "planned" && earlierPlan !== undefined;
  if (requestedLeft && !meansEarlierPlan) candidates.push(requestedLeft);
  if (marked) {
    const markedResult = DEFAULT_PAIRS[marked.method.kind]?.[1] ?? right;
    candidates.push(nameInCall(markedResult, marked));
  }
  if (earlierPlan) {
    const planned = findOperand(operands, nameInCall("planned", earlierPlan));
    const replanned = findOperand(operands, right);
    // If the two plans agree there is nothing to see, and the prior state makes a better comparison.
    if (planned && replanned && !same(planned.value, replanned.value)) candidates.push(planned.name);
  }
  if (call.step === "delete") candidates.push("prior");
  candidates.push(defaultLeft);

  const left = candidates.find((name) => name !== right && findOperand(operands, name)) ?? "";
  return { operands, initialPair: [left, right] };
}
