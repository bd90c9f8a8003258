/** Reads and writes the errors and warnings of a response, wherever its method keeps them. */
import { list, string, textOf, type Value } from "../values/value.js";
import { findField } from "./descriptors.js";
import type { FieldName } from "./message-view.js";
import {
  AnyResponse,
  DiagnosticMessage,
  FunctionErrorMessage,
  InvokeActionEventCompletedMessage,
} from "./messages.generated.js";
import type { Method } from "./methods.js";

export interface Diagnostic {
  readonly isError: boolean;
  readonly summary: string;
  readonly detail: string;
  /** The attribute that it is about, or the empty string. */
  readonly path: string;
}

/** The diagnostics of a decoded response. A function's error counts as one. */
export function diagnosticsIn(response: Value | undefined): Diagnostic[] {
  const message = new AnyResponse(response);
  if (message.error.asValue.kind === "object") return [functionDiagnostic(message.error)];

  // ListResource calls the field `diagnostic`, and InvokeAction has it in its last event.
  const diagnostics = [...message.diagnostics, ...message.diagnostic, ...message.completed.diagnostics];
  return diagnostics.map(({ severity, summary, detail, attribute }) => ({
    isError: severity !== "WARNING",
    summary,
    detail,
    path: attribute,
  }));
}

/** The path is the index of the argument at fault, if the error names one. */
function functionDiagnostic(error: FunctionErrorMessage): Diagnostic {
  const argument = error.fieldValue("function_argument");
  const path = argument.kind === "null" ? "" : `[${textOf(argument)}]`;
  return { isError: true, summary: error.text, detail: "", path };
}

export function hasError(responses: readonly Value[]): boolean {
  return responses.flatMap(diagnosticsIn).some(({ isError }) => isError);
}

/** A response that carries only an error, or undefined if the method's response has no field for one. */
export function errorResponse(method: Method, summary: string, detail: string): Value | undefined {
  const hasField = (name: FieldName<AnyResponse>): boolean => findField(method.response, name) !== undefined;
  const response = new AnyResponse();
  const diagnostic = new DiagnosticMessage().withFields({
    severity: string("ERROR"),
    summary: string(summary),
    detail: string(detail),
  });
  const diagnostics = list([diagnostic]);

  if (hasField("diagnostics")) return response.withFields({ diagnostics });
  if (hasField("diagnostic")) return response.withFields({ diagnostic: diagnostics });
  if (hasField("completed")) {
    const completed = new InvokeActionEventCompletedMessage().withFields({ diagnostics });
    return response.withFields({ completed });
  }
  if (method.kind === "CallFunction") {
    const error = new FunctionErrorMessage().withFields({ text: string(`${summary}: ${detail}`) });
    return response.withFields({ error });
  }
  return undefined;
}
