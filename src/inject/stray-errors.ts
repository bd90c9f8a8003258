import { explanationOf } from "../errors.js";
import { count } from "../render/units.js";
import { debug } from "../system/debug.js";

/**
 * The errors of work that an addon's hook started and did not await. Node would end the process at the first one. The
 * calls in flight would then fail, and what they had created would be missing from the state.
 */
export class StrayErrors {
  private readonly errors: unknown[] = [];

  /** From now on no uncaught error ends this process. Node treats an unhandled rejection as one. */
  catchAll(): void {
    process.on("uncaughtException", (error) => {
      debug("an error was not caught", error);
      this.errors.push(error);
    });
  }

  get hasWorked(): boolean {
    return this.errors.length === 0;
  }

  /** A message for the user, if there was an error. */
  get summary(): string | undefined {
    if (this.hasWorked) return undefined;
    const errors = count(this.errors.length, "uncaught error");
    return `${errors}, probably from an addon, and the command went on. First: ${explanationOf(this.errors[0])}`;
  }
}
