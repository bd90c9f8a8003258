import { basename, dirname } from "node:path";
import { ensure, only } from "../../collections.js";
import type { TestStep } from "../../model/tests.js";
import type { TestLogEntry } from "../../protocol/test-log.js";

/** The library logs an error only when it gives the test up. */
function endsStep({ "@level": level, "@message": message }: TestLogEntry): boolean {
  return level === "error" || message === "Finished TestStep" || message === "Skipping TestStep due to SkipFunc";
}

/** Follows the test library's entries in a log, to tell which test and step a directory belongs to. */
export class TestSteps {
  /**
   * The current step of each test, by the last part of its directory's path and by its name. The library makes that
   * part up, and the rest of the path may lead through a symbolic link.
   */
  private readonly steps = new Map<string, Map<string, number | undefined>>();

  /** Entries from before the time `since` are those of an earlier run. */
  constructor(private readonly since: number) {}

  note(entry: TestLogEntry): void {
    const { test_name: name, test_working_directory: directory, test_step_number: step } = entry;
    if (typeof name !== "string" || typeof directory !== "string") return;
    if (Date.parse(String(entry["@timestamp"])) < this.since) return;
    const tests = ensure(this.steps, basename(directory), () => new Map());
    if (entry["@message"] === "Starting TestStep" && typeof step === "number") tests.set(name, step);
    // A log that has only warnings and errors shows some tests and not others, so these do not make a test known.
    else if (tests.has(name) ? endsStep(entry) : entry["@level"] === "trace") tests.set(name, undefined);
  }

  /**
   * The test whose core runs in `cwd`. Entries name the parent of that directory, which tests can choose to share.
   * Only at the trace level does one entry name the directory itself.
   */
  testIn(cwd: string): TestStep | undefined {
    const inParent = this.steps.get(basename(dirname(cwd)));
    const tests = this.steps.get(basename(cwd)) ?? inParent;
    const name = only([...(tests?.keys() ?? [])]);
    if (name === undefined) return undefined;
    const step = inParent?.get(name);
    return step === undefined ? { name } : { name, step };
  }
}
