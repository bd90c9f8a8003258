/**
 * The requests in a provider's log. terraform-plugin-go makes up an id for each request, puts it on every line that is
 * logged with the request's context, and logs the start and the end of the request itself.
 */
import { groupBy } from "../collections.js";
import type { LogEntry } from "../protocol/log-lines.js";
import { namesOf, type Subject } from "../protocol/methods.js";
import type { LogLine } from "./logs.js";
import type { Call } from "./records.js";

/**
 * How a request ended. It is `unwound` if its handler ended although the provider's code never returned to it, as
 * happens in a panic. It is `unknown` if the log does not have the library's own lines.
 */
export type Outcome = "returned" | "unwound" | "unfinished" | "unknown";

export interface LoggedRequest {
  readonly lines: readonly LogLine[];
  readonly startedAt: number;
  /** When it was served, or else the time of its last line. */
  readonly endedAt: number;
  readonly outcome: Outcome;
  /** Whether its response has an error diagnostic, if the log says. */
  readonly failed: boolean | undefined;
}

const LIBRARY_MODULE = "sdk.proto";
const RECEIVED = ["Received request"];
const SERVED = ["Served request"];
// The second wording is that of releases from before mid-2022.
const CALLED_PROVIDER = ["Sending request downstream", "Calling downstream"];
const PROVIDER_RETURNED = ["Received downstream response", "Called downstream", "Error from downstream"];

/** The field that holds the name of a request's type. */
const TYPE_FIELDS: Readonly<Partial<Record<Subject, string>>> = {
  resource: "tf_resource_type",
  data: "tf_data_source_type",
  ephemeral: "tf_ephemeral_resource_type",
  list: "tf_list_resource_type",
  action: "tf_action_type",
  stateStore: "tf_state_store_type",
};

/** A test of whether a line could be from a call of this method and type. One that names neither could. */
export function couldBeFrom({ method, typeName }: Call): (line: LogEntry) => boolean {
  const rpcNames: readonly unknown[] = namesOf(method);
  const typeField = method.subject && TYPE_FIELDS[method.subject];
  return ({ fields }) => {
    const isSameMethod = fields.tf_rpc === undefined || rpcNames.includes(fields.tf_rpc);
    const loggedType = typeField && fields[typeField];
    return isSameMethod && (loggedType === undefined || loggedType === typeName);
  };
}

/** The requests that have the method and type of `call`, in the order of their first lines. */
export function requestsLike(call: Call, lines: readonly LogLine[]): LoggedRequest[] {
  const linesById = groupBy(lines, ({ fields }) => fields.tf_req_id);
  linesById.delete(undefined);
  const isLikeCall = couldBeFrom(call);
  // Only the first line counts. A provider that combines several servers calls their methods under the same id.
  const alike = [...linesById.values()].filter(([first]) => first && isLikeCall(first));
  return alike.map((own) => requestOf(own, call.method.responseStream));
}

/** Whether the log shows that the request of a call like this one ended in a panic. */
export function hasUnwoundRequest(call: Call, lines: readonly LogLine[]): boolean {
  return requestsLike(call, lines).some(({ outcome }) => outcome === "unwound");
}

function requestOf(lines: readonly LogLine[], isStream: boolean): LoggedRequest {
  const libraryLines = lines.filter(({ fields }) => fields["@module"] === LIBRARY_MODULE);
  const find = (messages: readonly string[]): LogLine | undefined =>
    libraryLines.find(({ message }) => messages.includes(message));
  const served = find(SERVED);
  const returned = find(PROVIDER_RETURNED);

  let outcome: Outcome = "unknown";
  // The library logs no return for a stream.
  if (served) outcome = find(CALLED_PROVIDER) && !returned && !isStream ? "unwound" : "returned";
  else if (find(RECEIVED)) outcome = "unfinished";

  const errorCount = returned?.fields.diagnostic_error_count;
  return {
    lines,
    startedAt: lines[0]?.at ?? 0,
    endedAt: (served ?? lines.at(-1))?.at ?? 0,
    outcome,
    failed: typeof errorCount === "number" ? errorCount > 0 : undefined,
  };
}
