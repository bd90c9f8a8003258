/** Runs the checks that need only one call. */
import { isAmong, UNKNOWN_CORE } from "../../model/core.js";
import type { Observation } from "../../model/findings.js";
import type { DecodedCall } from "../../model/records.js";
import type { MethodName } from "../../protocol/descriptors.generated.js";
import { hasError } from "../../protocol/diagnostics.js";
import { messagesOf, requestOf, responseOf } from "../../protocol/messages.js";
import { valuesIn } from "../../protocol/slots.js";
import type { Value } from "../../values/value.js";
import { callAsCoreReads } from "./as-core-reads.js";
import { RULES } from "./index.js";
import { observationOf } from "./observe.js";
import { isIdentity, schemaMismatch } from "./problems.js";
import { judgedBy, RELEASES } from "./releases.js";
import type { AnswerChecks, AnyAnswer, CheckOptions, Report, RuleDefinition } from "./rule.js";

/** Everything wrong with a call's answer that can be seen without looking at other calls. */
export function checkAnswer(
  decoded: DecodedCall,
  options: CheckOptions = {},
  rules: readonly RuleDefinition[] = RULES,
): Observation[] {
  const { kind, role } = decoded.call.method;
  if (kind === "unknown" || role === "plumbing") return [];
  const asRead = callAsCoreReads(decoded);
  return asRead.response.flatMap((message) => checkResponse(kind, answerOf(asRead, message, options), rules));
}

function answerOf(decoded: DecodedCall, message: Value, options: CheckOptions): AnyAnswer {
  const response = responseOf({ response: [message] });
  const failed = hasError([message]);
  const request = requestOf(decoded);
  const { core = UNKNOWN_CORE } = options;
  const readsDeferral = request.client_capabilities.deferral_allowed || isAmong(core, RELEASES.readDeferrals);
  return {
    ...options,
    core,
    decoded,
    context: decoded.context,
    request,
    response,
    isDeferred: response.deferred.isPresent && readsDeferral,
    hasError: failed,
    isUsed: !failed || decoded.call.method.kind === "ApplyResourceChange",
  };
}

/** Runs the `response`, `value` and `answer` checks in turn. It stops early at an unused or undecodable response. */
function checkResponse(method: MethodName, answer: AnyAnswer, rules: readonly RuleDefinition[]): Observation[] {
  const found: Observation[] = [];
  const reportAs = (rule: RuleDefinition | undefined): Report<string> => {
    return (problem) => {
      if (rule) found.push(observationOf(rule, judgedBy(answer.core, problem)));
    };
  };
  const reportUndecodable = reportAs(ruleForUndecodable(method, rules));

  for (const rule of rules) rule.checks.response?.(answer, reportAs(rule));
  if (!answer.isUsed) return found;

  const message = answer.response.asValue;
  if (message.kind === "undecodable") {
    reportUndecodable({ message: `The answer cannot be decoded: ${message.reason}.`, title: null });
    return found;
  }

  const returned = valuesIn(answer.context, "response", message);
  for (const { value, place } of returned) {
    const mismatch = isIdentity(place) ? undefined : schemaMismatch(value, place, answer.core);
    if (mismatch) reportUndecodable(mismatch);
    for (const rule of rules) rule.checks.value?.({ answer, value, place }, reportAs(rule));
  }

  const sent = valuesIn(answer.context, "request", answer.request.asValue);
  const isDecoded = [...sent, ...returned].every(
    ({ value, place }) => value.kind !== "undecodable" || isIdentity(place),
  );
  if (!isDecoded) return found;
  for (const rule of rules) {
    if (rule.checks.answer) runAnswerCheck(rule.checks.answer, method, answer, reportAs(rule));
  }
  return found;
}

function ruleForUndecodable(method: MethodName, rules: readonly RuleDefinition[]): RuleDefinition | undefined {
  const own = rules.find(({ undecodableIn }) => undecodableIn === method);
  return own ?? rules.find(({ undecodableIn }) => undecodableIn === "other");
}

/** Calls the check for `method`, if there is one, with that method's typed messages. */
function runAnswerCheck<Name extends MethodName>(
  checks: AnswerChecks<string>,
  method: Name,
  answer: AnyAnswer,
  report: Report<string>,
): void {
  const check = checks[method];
  if (!check) return;
  const messages = messagesOf({ request: answer.decoded.request, response: [answer.response.asValue] }, method);
  check({ ...answer, ...messages }, report);
}
