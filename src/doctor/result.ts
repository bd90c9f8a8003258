/** What one of `doctor`'s checks found. */
export interface CheckResult {
  /** Core tolerates a `warning`. A check is `skipped` when an earlier one makes it impossible. */
  readonly status: "ok" | "warning" | "failed" | "skipped";
  readonly detail: string;
  /** What the provider's author should change. */
  readonly advice?: string;
}

export const SKIPPED: CheckResult = { status: "skipped", detail: "" };

export function ok(detail: string): CheckResult {
  return { status: "ok", detail };
}

export function warning(detail: string, advice: string): CheckResult {
  return { status: "warning", detail, advice };
}

export function failed(detail: string, advice: string): CheckResult {
  return { status: "failed", detail, advice };
}
