/** The changes that tfwire makes to a call when the user asks for them, with `--inject`, `--break` or `--addon`. */

/** `hold` is the time for which a call was stopped at a breakpoint. The others are the actions of `--inject`. */
export const INJECTION_KINDS = ["error", "crash", "vanish", "set", "delay", "hold"] as const;
export type InjectionKind = (typeof INJECTION_KINDS)[number];

export interface Injection {
  readonly kind: InjectionKind;
  /** Such as `set response.planned_state.length`. It names paths, and never quotes a value. */
  readonly description: string;
  /** For `set`: the place in the call, such as `response.planned_state.length`. */
  readonly path?: string;
  /** For a `delay` or a `hold` that has ended: how long the call waited. */
  readonly waitedMs?: number;
}

/** The injection that a finding follows from. */
export interface InjectionBehind {
  /** The call that tfwire changed. */
  readonly call: number;
  /** False if the finding only comes after it, in the same resource or in one that depends on it. */
  readonly certain: boolean;
  readonly description: string;
}

/** Whether an injection only made its call take longer. */
export function isDelay({ kind }: Injection): boolean {
  return kind === "delay" || kind === "hold";
}

export function describeInjections(injections: readonly Injection[]): string {
  return injections.map(({ description }) => description).join("; ");
}

/** The injections that changed what was sent, and not only when. */
export function contentChanges(injections: readonly Injection[] = []): Injection[] {
  return injections.filter((injection) => !isDelay(injection));
}
