/** The rules that one call's answer can break by itself. */
import { attemptAnything } from "../../errors.js";
import type { Observation } from "../../model/findings.js";
import type { DecodedCall } from "../../model/records.js";
import { membersAlong, someMember } from "../../protocol/block.js";
import { diagnosticsIn, hasError } from "../../protocol/diagnostics.js";
import { type CallContext, contextFor, findSlot, subjectBlock, valuesIn } from "../../protocol/slots.js";
import { addressable, formatPath, type Path, parsePath } from "../../values/path.js";
import {
  flagOf,
  get,
  isNull,
  itemsOf,
  leavesWhere,
  NULL,
  string,
  textOf,
  unknownPaths,
  type Value,
  valueAt,
} from "../../values/value.js";
import { actionOf, replacePaths } from "./action.js";
import { checkCompatible } from "./compatibility.js";
import { INCONSISTENT_RESULT, INVALID_PLAN, observeBreach, subjectOf, type Verdict, violation } from "./observe.js";
import { checkPlan } from "./plan-validity.js";

const INVALID_OBJECT: Verdict = { rule: "invalid-object", title: "Provider produced invalid object" };
const INVALID_RESULT: Verdict = {
  rule: "invalid-object",
  title: "Provider returned invalid result object after apply",
};
const INVALID_UPGRADE: Verdict = { rule: "invalid-upgrade", title: "Invalid resource state upgrade" };
const INVALID_MOVE: Verdict = { rule: "invalid-move", title: "Provider returned invalid value" };
const INVALID_EPHEMERAL: Verdict = {
  rule: "invalid-ephemeral",
  title: "Provider produced invalid ephemeral resource instance",
};
const INVALID_IDENTITY: Verdict = { rule: "invalid-identity", title: "Provider produced invalid identity" };
const IDENTITY_MISMATCH: Verdict = {
  rule: "invalid-identity",
  title: "Provider produced an identity that doesn't match the schema",
};
const IDENTITY_UPGRADE: Verdict = { rule: "invalid-identity", title: "Invalid resource identity upgrade" };
const importError = (title?: string): Verdict => ({ rule: "invalid-import", title });

interface Answer {
  readonly decoded: DecodedCall;
  readonly context: CallContext;
  readonly request: Value;
  readonly response: Value;
  readonly isDeferred: boolean;
}

interface MethodRules {
  /** Core's error for a value that does not fit the schema. */
  readonly misfit?: Verdict;
  /** Whether core looks at the answer even when it reports an error. */
  readonly despiteErrors?: boolean;
  readonly check?: (answer: Answer, options: CheckOptions) => Observation[];
}

function noUnknowns(verdict: Verdict, value: Value): Observation[] {
  return unknownPaths(value)
    .map(addressable)
    .map((path) =>
      violation(verdict, `${subjectOf(path)} is unknown, where every value must be known.`, {
        path,
        actual: { label: "returned", value: valueAt(value, path) },
      }),
    );
}

function noWriteOnly(verdict: Verdict, context: CallContext, value: Value): Observation[] {
  const block = subjectBlock(context);
  if (!block || !someMember(block, ({ writeOnly }) => writeOnly)) return [];
  const paths = leavesWhere(value, (leaf) => !isNull(leaf)).flatMap(({ path }) => {
    const depth = membersAlong(block, path).find(({ member }) => member.writeOnly)?.depth;
    return depth === undefined ? [] : [path.slice(0, depth)];
  });
  return [...new Map(paths.map((path) => [formatPath(path), path])).values()].map((path) =>
    violation(verdict, `${subjectOf(path)} is write-only, and must come back null.`, {
      path,
      expected: { label: "required", value: NULL },
      actual: { label: "returned", value: valueAt(value, path) },
    }),
  );
}

function storable(verdict: Verdict, { context, response, isDeferred }: Answer, field: string): Observation[] {
  const value = get(response, field);
  return [...(isDeferred ? [] : noUnknowns(verdict, value)), ...noWriteOnly(verdict, context, value)];
}

function failIf(condition: boolean, verdict: Verdict, message: string): Observation[] {
  return condition ? [violation(verdict, message, { path: [] })] : [];
}

/** The breaches of a plan against its configuration, which a replacement's second plan is spared. */
function planBreaches({ context, request: [request], response: [response] }: DecodedCall): Observation[] {
  const [block, prior] = [subjectBlock(context), get(request, "prior_state")];
  const values = { prior, config: get(request, "config"), planned: get(response, "planned_state") };
  return (block ? checkPlan(block, values) : []).map((found) => ({
    ...observeBreach(INVALID_PLAN, found, ["config", "planned"], "", flagOf(response, "legacy_type_system")),
    prior: isNull(prior) ? undefined : { label: "prior", value: valueAt(prior, found.path) },
  }));
}

function checkPlanAnswer(
  { decoded, context, request, response, isDeferred }: Answer,
  options: CheckOptions,
): Observation[] {
  const [prior, planned] = [get(request, "prior_state"), get(response, "planned_state")];
  if (actionOf(decoded) === "delete") return failIf(!isNull(planned), INVALID_PLAN, "A plan to destroy must be null.");
  const missing = isNull(prior)
    ? []
    : replacePaths(decoded).filter(
        (path) => !valueAt(prior, path) && !valueAt(planned, path) && !isBelowUnknown(planned, path),
      );
  return [
    ...(isDeferred ? [] : noWriteOnly(INVALID_PLAN, context, planned)),
    ...(isDeferred || options.isReplacementPlan ? [] : planBreaches(decoded)),
    ...missing.map((path) =>
      violation(INVALID_PLAN, `${subjectOf(path)} is said to require replacement, but does not exist.`, { path }),
    ),
  ];
}

function isBelowUnknown(value: Value, path: Path): boolean {
  return path.some((_, length) => valueAt(value, path.slice(0, length))?.kind === "unknown");
}

function checkApplyAnswer({ context, request, response }: Answer): Observation[] {
  const [planned, applied] = [get(request, "planned_state"), get(response, "new_state")];
  const invalid = [...noWriteOnly(INVALID_OBJECT, context, applied), ...noUnknowns(INVALID_RESULT, applied)];
  if (invalid.length > 0 || hasError([response])) return invalid;
  if (isNull(planned))
    return failIf(!isNull(applied), INVALID_RESULT, "The object was deleted, so its new state must be null.");
  const isLegacy = flagOf(response, "legacy_type_system");
  return [
    ...checkCompatible(planned, applied, subjectBlock(context)).map((found) =>
      observeBreach(
        INCONSISTENT_RESULT,
        found,
        ["planned", "applied"],
        " between the plan and the result of the apply",
        isLegacy,
      ),
    ),
    ...failIf(
      isLegacy && isNull(applied),
      INVALID_RESULT,
      "The object was not deleted, so its new state may not be null.",
    ),
  ];
}

function checkImportAnswer(
  { context, request, response, isDeferred }: Answer,
  { isImportCommand }: CheckOptions,
): Observation[] {
  const results = itemsOf(get(response, "imported_resources"));
  const isByIdentity = !isNull(get(request, "identity"));
  const isBlock = !isImportCommand && !isDeferred;
  return [
    ...failIf(
      isBlock && results.length === 0,
      importError("Import returned no resources"),
      "An import block needs exactly one result, and got none.",
    ),
    ...failIf(
      isBlock && results.length > 1,
      importError("Multiple import states not supported"),
      `An import block needs exactly one result, and got ${results.length}.`,
    ),
    ...results.flatMap((result) => [
      ...failIf(textOf(result, "type_name") === "", importError(), "An imported resource has no type_name."),
      ...failIf(
        isBlock && !isByIdentity && isNull(get(result, "state")),
        importError("Import returned null resource"),
        "The imported state is null.",
      ),
      ...failIf(
        isByIdentity && isNull(get(result, "identity", "identity_data")),
        importError(),
        "An import by identity returned no identity.",
      ),
      ...noWriteOnly(
        importError("Import returned a non-null value for a write-only attribute"),
        contextFor(context, textOf(result, "type_name")),
        get(result, "state"),
      ),
    ]),
  ];
}

function checkEphemeralAnswer({ context, request, response, isDeferred }: Answer): Observation[] {
  const block = isDeferred ? undefined : subjectBlock(context);
  const breaches = block
    ? checkPlan(block, { prior: NULL, config: get(request, "config"), planned: get(response, "result") })
    : [];
  return breaches.map((found) => observeBreach(INVALID_EPHEMERAL, found, ["config", "result"], ""));
}

/** What the call's place in its story says about which rules hold. */
export interface CheckOptions {
  readonly isReplacementPlan?: boolean;
  readonly isImportCommand?: boolean;
}

const RULES: Readonly<Record<string, MethodRules>> = {
  PlanResourceChange: { misfit: INVALID_PLAN, check: checkPlanAnswer },
  ApplyResourceChange: { misfit: INVALID_OBJECT, despiteErrors: true, check: checkApplyAnswer },
  ImportResourceState: { misfit: importError(), check: checkImportAnswer },
  OpenEphemeralResource: { misfit: INVALID_EPHEMERAL, check: checkEphemeralAnswer },
  ReadResource: { check: (answer) => storable(INVALID_OBJECT, answer, "new_state") },
  UpgradeResourceState: {
    misfit: INVALID_UPGRADE,
    check: (answer) => storable(INVALID_UPGRADE, answer, "upgraded_state"),
  },
  MoveResourceState: { misfit: INVALID_MOVE, check: (answer) => storable(INVALID_MOVE, answer, "target_state") },
  ReadDataSource: {
    check: ({ response, isDeferred }) =>
      isDeferred
        ? []
        : [
            ...failIf(
              isNull(get(response, "state")),
              { rule: "invalid-object", title: "Provider produced null object" },
              "A data source's result may not be null.",
            ),
            ...noUnknowns(INVALID_OBJECT, get(response, "state")),
          ],
  },
  ListResource: {
    check: ({ response }) =>
      failIf(
        isNull(get(response, "identity")) && diagnosticsIn(response).length === 0,
        { rule: "invalid-list-result" },
        "A list result has no identity.",
      ),
  },
};

/** Values that do not fit their schema, and identities that are not wholly known. */
function checkValues({ decoded, context, response }: Answer, misfit: Verdict): Observation[] {
  const { name } = context.method;
  return valuesIn(context, "response", response).flatMap(({ value, place }) => {
    const isIdentity = place.field.name === "identity_data";
    const ofIdentity = (usual: Verdict): Verdict => (name === "UpgradeResourceIdentity" ? IDENTITY_UPGRADE : usual);
    if (value.kind === "undecodable") {
      // Without a schema the fault is in the recording, not in the provider.
      if (!findSlot(place.context, place.field.name, place.index)) return [];
      const path = attemptAnything(() => parsePath(value.path)) ?? [];
      return [
        violation(
          isIdentity ? ofIdentity(IDENTITY_MISMATCH) : misfit,
          `${subjectOf(path)} in ${place.field.name} does not fit the schema: ${value.reason}.`,
          { path },
        ),
      ];
    }
    const mayBeUnknown = name === "PlanResourceChange" && ["create", "replace"].includes(actionOf(decoded));
    return isIdentity && !mayBeUnknown ? noUnknowns(ofIdentity(INVALID_IDENTITY), value) : [];
  });
}

function reportDiagnostics({ context, response }: Answer): Observation[] {
  return diagnosticsIn(response).map(({ isError, summary, detail, path }) => ({
    rule: "diagnostic",
    severity: isError ? "error" : "note",
    blame: context.method.role === "validate" ? "input" : "unknown",
    message: detail ? `${summary}: ${detail}` : summary,
    path: path ? attemptAnything(() => parsePath(path)) : undefined,
    details: { summary: string(summary) },
  }));
}

function checkResponse(decoded: DecodedCall, response: Value, options: CheckOptions): Observation[] {
  const { context } = decoded;
  const request = decoded.request[0] ?? NULL;
  const answer: Answer = { decoded, context, request, response, isDeferred: !isNull(get(response, "deferred")) };
  const { misfit = INVALID_OBJECT, despiteErrors, check } = RULES[context.method.name] ?? {};
  const reported = reportDiagnostics(answer);
  if (hasError([response]) && !despiteErrors) return reported;
  if (response.kind === "undecodable") return [violation(misfit, `The answer cannot be decoded: ${response.reason}.`)];

  const deferral: Verdict = {
    rule: "unexpected-deferral",
    title: "Provider deferred changes when Terraform did not allow deferrals",
  };
  const isUnasked = answer.isDeferred && !flagOf(request, "client_capabilities", "deferral_allowed");
  const values = [...valuesIn(context, "request", request), ...valuesIn(context, "response", response)];
  const isWhole = values.every(
    ({ value, place }) => value.kind !== "undecodable" || place.field.name === "identity_data",
  );
  return [
    ...reported,
    ...failIf(isUnasked, deferral, "The provider deferred, though the request did not allow it."),
    ...checkValues(answer, misfit),
    ...((isWhole && check?.(answer, options)) || []),
  ];
}

/** Everything wrong with a call's answer that can be seen without looking at other calls. */
export function checkAnswer(decoded: DecodedCall, options: CheckOptions = {}): Observation[] {
  if (decoded.call.method.role === "unknown" || decoded.call.method.role === "plumbing") return [];
  return decoded.response.flatMap((response) => checkResponse(decoded, response, options));
}
