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
  EDQUOT: "the disk quota is used up",
  EFBIG: "the limit on file size is reached (see ulimit -f)",
  EISDIR: "it is a directory",
  EMFILE: "too many files are open (see ulimit -n)",
  ENFILE: "too many files are open on this system",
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

/** A failure that a caller expects: an error class such as `SyntaxError`, or a code such as `ENOENT`. */
export type ExpectedError = string | (abstract new (...args: never[]) => Error);

/** Whether `error` is one of `expected`. A code also matches when it belongs to the error's cause. */
export function isExpected(error: unknown, expected: readonly ExpectedError[]): boolean {
  const code = errorCode(error) ?? (error instanceof Error ? errorCode(error.cause) : undefined);
  return expected.some((each) => (typeof each === "string" ? each === code : error instanceof each));
}

/** The result of `action`, or undefined if it fails with one of the `expected` errors. Any other error is thrown. */
export function attempt<T>(expected: readonly [ExpectedError, ...ExpectedError[]], action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    if (isExpected(error, expected)) return undefined;
    throw error;
  }
}

/** The reason as a sentence, and then the hint if there is one. */
export function explanationOf(error: unknown): string {
  const hint = error instanceof TfwireError && error.hint ? ` ${error.hint}` : "";
  return `${reasonOf(error).replace(/\.$/, "")}.${hint}`;
}
