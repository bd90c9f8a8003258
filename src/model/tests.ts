/** The tests that sessions and calls are part of. */

/** A Go acceptance test and the number of its step, or a file of `terraform test` and the name of its run block. */
export interface TestStep {
  readonly name: string;
  /** Absent outside any step, as in the final destroy, and if it is not known. */
  readonly step?: number | string;
}

/** Such as `TestAccThing, step 2` or `tests/a.tftest.hcl, run first`. */
export function formatTest({ name, step }: TestStep): string {
  if (step === undefined) return name;
  return `${name}, ${typeof step === "number" ? "step" : "run"} ${step}`;
}

/** What several calls have in common: their test if it is the same, with their step if that is the same too. */
export function commonTest(tests: readonly (TestStep | null)[]): TestStep | null {
  const [first] = tests;
  if (!first || tests.some((test) => test?.name !== first.name)) return null;
  return tests.every((test) => test?.step === first.step) ? first : { name: first.name };
}
