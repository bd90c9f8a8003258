/** A failure that the user can act on: the message names the cause, the hint the next step. */
export class TfwireError extends Error {
  override readonly name: string = "TfwireError";

  constructor(
    message: string,
    readonly hint?: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

const SYSTEM_ERRORS: Readonly<Record<string, string>> = {
  EACCES: "permission denied",
  ECONNREFUSED: "connection refused",
  EISDIR: "it is a directory",
  ENOENT: "no such file or directory",
  ENOEXEC: "it is not a program for this system",
  ENOSPC: "the disk is full",
  ENOTDIR: "a part of the path is not a directory",
  EPERM: "operation not permitted",
  EROFS: "the file system is read-only",
};

/** The `code` of a system or SQLite error. */
export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

/** Why something failed, in words that fit after a colon. */
export function reasonOf(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  // OpenSSL puts its reason between an error number and a place in its own source.
  return SYSTEM_ERRORS[errorCode(error) ?? ""] ?? /:SSL routines:\w*:([^:]+)/.exec(message)?.[1] ?? message;
}

/** The result of `action`, or undefined if it throws: for probes whose failure is an answer. */
export function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
