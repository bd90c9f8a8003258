import type { Printable } from "../values/json.js";
import type { SourceLine } from "./configuration.js";
import { type TestStep, testJson } from "./tests.js";

/** Which resource instance a call, a story or a finding is about, and in which test. */
export interface Subject {
  /** Set only if it is certain. */
  readonly address: string | null;
  /** The best guess, if there is no `address`. */
  readonly likelyAddress: string | null;
  /** The block of the instance that `address` or `likelyAddress` names. */
  readonly source: SourceLine | null;
  readonly test: TestStep | null;
}

export const NO_SUBJECT: Subject = { address: null, likelyAddress: null, source: null, test: null };

/** The address, or else the likely one. It does not show which it is, so text for the user takes `addressText`. */
export function bestAddress({ address, likelyAddress }: Pick<Subject, "address" | "likelyAddress">): string | null {
  return address ?? likelyAddress;
}

/** The address, or the likely one with a `?` after it. */
export function addressText({ address, likelyAddress }: Subject): string | undefined {
  return address ?? (likelyAddress ? `${likelyAddress}?` : undefined);
}

/** The members of `--json` output. Only `address` is there when it is not known. */
export function subjectJson({ address, likelyAddress, source, test }: Subject): Record<string, Printable | undefined> {
  return {
    address,
    likely_address: likelyAddress ?? undefined,
    source: source ? { file: source.file, line: source.line } : undefined,
    test: testJson(test),
  };
}
