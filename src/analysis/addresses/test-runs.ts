/** Tells which file and run block of `terraform test` core was executing at a given time. */
import { type CoreFactOf, type CoreLog, factsOfKind } from "../../model/core-log.js";
import { commonTest, type TestStep } from "../../model/tests.js";

interface RunSpan {
  readonly test: TestStep;
  readonly start: number;
  end: number;
}

export class TestRuns {
  /** Only a core that can execute run blocks in parallel logs where each one ends. */
  private readonly spans: RunSpan[] = [];
  private readonly starts: readonly CoreFactOf<"test">[];

  constructor(private readonly log: CoreLog | undefined) {
    this.starts = factsOfKind(log, "test");
    for (const { kind, file, run, at } of factsOfKind(log, "run begin", "run end")) {
      if (kind === "run begin") {
        this.spans.push({ test: { name: file, step: run }, start: at, end: Number.POSITIVE_INFINITY });
        continue;
      }
      const span = this.spans.findLast(({ test }) => test.name === file && test.step === run);
      // The time is rounded down, so the run can have lasted for up to a millisecond more.
      if (span) span.end = at + 1;
    }
  }

  /**
   * Whether core can have been in several walks at a time: in a run block that overlaps another, or in a clean-up,
   * which destroys several states at once.
   */
  mayOverlapAt(time: number): boolean {
    const [running, ...others] = this.runningAt(time);
    if (!running) return this.spans.length > 0;
    // Two runs that follow one another can share a millisecond.
    const overlaps = (span: RunSpan): boolean =>
      span !== running && span.start + 1 < running.end && running.start + 1 < span.end;
    return others.length > 0 || this.spans.some(overlaps);
  }

  /** It has no step outside the run blocks, and where several of them ran at once. */
  at(time: number): TestStep | null {
    const latest = this.starts.findLast(({ at }) => at <= time);
    if (!latest || time > (this.log?.until ?? 0)) return null;
    if (this.spans.length === 0) return { name: latest.file, step: latest.run };
    return commonTest(this.runningAt(time).map(({ test }) => test)) ?? { name: latest.file };
  }

  private runningAt(time: number): RunSpan[] {
    return this.spans.filter(({ start, end }) => start <= time && time < end);
  }
}
