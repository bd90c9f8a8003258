/** gRPC status names, by code. */
export const STATUSES: readonly string[] = [
  "OK",
  "CANCELLED",
  "UNKNOWN",
  "INVALID_ARGUMENT",
  "DEADLINE_EXCEEDED",
  "NOT_FOUND",
  "ALREADY_EXISTS",
  "PERMISSION_DENIED",
  "RESOURCE_EXHAUSTED",
  "FAILED_PRECONDITION",
  "ABORTED",
  "OUT_OF_RANGE",
  "UNIMPLEMENTED",
  "INTERNAL",
  "UNAVAILABLE",
  "DATA_LOSS",
  "UNAUTHENTICATED",
];

/** The status of a call that has not ended. */
export const PENDING = "PENDING";

/** The status of a call whose connection closed before a gRPC status arrived. */
export const DROPPED = "DROPPED";

/** Whether a call with this status has no answer at all, not even an error from the provider. */
export function isUnanswered(status: string): boolean {
  return status === PENDING || status === DROPPED || status === "CANCELLED";
}

/** The name of a gRPC status code. A code that gRPC does not define counts as UNKNOWN. */
export function statusName(code: number): string {
  return STATUSES[code] ?? "UNKNOWN";
}
