import { get, isNull, itemsOf, list, object, string, textOf, type Value } from "../values/value.js";
import { MESSAGES } from "./descriptors.generated.js";
import type { Method } from "./methods.js";

export interface Diagnostic {
  readonly isError: boolean;
  readonly summary: string;
  readonly detail: string;
  /** The attribute that it is about, or the empty string. */
  readonly path: string;
}

/** The diagnostics of a decoded answer, wherever its method keeps them. A function's error counts as one. */
export function diagnosticsIn(response: Value | undefined): Diagnostic[] {
  const failure = get(response, "error");
  if (failure.kind === "object") {
    const argument = get(failure, "function_argument");
    const path = isNull(argument) ? "" : `[${textOf(argument)}]`;
    return [{ isError: true, summary: textOf(failure, "text"), detail: "", path }];
  }
  return [get(response, "diagnostics"), get(response, "diagnostic"), get(response, "completed", "diagnostics")]
    .flatMap(itemsOf)
    .map((message) => ({
      isError: textOf(message, "severity") !== "WARNING",
      summary: textOf(message, "summary"),
      detail: textOf(message, "detail"),
      path: textOf(message, "attribute"),
    }));
}

export function hasError(responses: readonly Value[]): boolean {
  return responses.flatMap(diagnosticsIn).some(({ isError }) => isError);
}

/** An answer that carries nothing but an error, or undefined if the method's answer has no room for one. */
export function errorResponse(method: Method, summary: string, detail: string): Value | undefined {
  const has = (name: string): boolean => MESSAGES[method.response]?.some((field) => field.name === name) ?? false;
  const diagnostics = list([object({ severity: string("ERROR"), summary: string(summary), detail: string(detail) })]);
  if (has("diagnostics")) return object({ diagnostics });
  if (has("diagnostic")) return object({ diagnostic: diagnostics });
  if (has("completed")) return object({ completed: object({ diagnostics }) });
  return method.subject === "function"
    ? object({ error: object({ text: string(`${summary}: ${detail}`) }) })
    : undefined;
}
