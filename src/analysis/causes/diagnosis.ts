import { type Cause, chainOf } from "../../model/cause.js";
import type { Blame } from "../../model/findings.js";

/** What each function in this folder returns if the evidence shows its kind of cause. */
export interface Diagnosis {
  readonly cause: Cause;
  /** Set if the cause shows who is at fault. */
  readonly blame?: Blame;
  /** It is shown unmasked, so it must not hold a value, a key or an address. */
  readonly advice?: string;
}

/** A chain of a thousand resources would otherwise give each finding a cause of up to a thousand steps. */
const MAX_CHAIN_LENGTH = 6;

/** `cause`, with `behind` as its own cause. A chain that is too long keeps its first steps and its root. */
export function because(cause: Cause, behind: Cause | undefined): Cause {
  const chain = [cause, ...chainOf(behind)];
  if (chain.length <= MAX_CHAIN_LENGTH) return { ...cause, cause: behind };
  const [lastStep, root] = chain.slice(-2) as [Cause, Cause];
  const shortened = { ...lastStep, message: "This depends, through further resources, on the next.", cause: root };
  return chain.slice(0, MAX_CHAIN_LENGTH - 2).reduceRight((next, step) => ({ ...step, cause: next }), shortened);
}
