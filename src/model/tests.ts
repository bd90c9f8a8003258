/** The tests that sessions and calls are part of. */
import type { Printable } from "../values/json.js";

/** A Go acceptance test and the number of its step, or a file of `terraform test` and the name of its run block. */
export interface TestStep {
  readonly name: string;
  /** Absent outside any step, as in the final destroy, and if it is not known. */
  readonly step?: number | string;
}

/** Such as `step 2` or `run first`. */
export function formatStep(test: TestStep | null): string | undefined {
  if (test?.step === undefined) return undefined;
  return `${typeof test.step === "number" ? "step" : "run"} ${test.step}`;
}

/** Such as `TestAccThing, step 2` or `tests/a.tftest.hcl, run first`. */
export function formatTest(test: TestStep): string {
  return [test.name, formatStep(test) ?? []].flat().join(", ");
}

/** The names by which a user can ask for it: its test's, and `NAME/STEP`. */
export function namesOfTest({ name, step }: TestStep): string[] {
  return step === undefined ? [name] : [name, `${name}/${step}`];
}

/** Whether it is the test or step that the user has named, or a subtest of that. */
export function isWithinTest(test: TestStep | null, wanted: string): boolean {
  return test !== null && namesOfTest(test).some((name) => name === wanted || name.startsWith(`${wanted}/`));
}

export function testJson(test: TestStep | null): Printable | undefined {
  return test ? { name: test.name, step: test.step } : undefined;
}

/** What several calls have in common: their test if it is the same, with their step if that is the same too. */
export function commonTest(tests: readonly (TestStep | null)[]): TestStep | null {
  const [first] = tests;
  if (!first || tests.some((test) => test?.name !== first.name)) return null;
  return tests.every((test) => test?.step === first.step) ? first : { name: first.name };
}
