/**
 * Go acceptance tests, as terraform-plugin-testing and SDKv2 run them. The provider runs in the test's process, and
 * core is told nothing of the test. The tests' log has both the provider's entries and the name and step of each test.
 */
import { existsSync } from "node:fs";
import { ensure } from "../../collections.js";
import type { RecordedSession } from "../session.js";
import type { TestCommand } from "./test-command.js";
import { TestLog } from "./test-log.js";

interface NamedCommand extends TestCommand {
  readonly name: string | undefined;
}

/** Whether the commands are those of two tests whose entries can end up in one file. */
function canMix(a: NamedCommand, b: NamedCommand): boolean {
  if (a.pid !== b.pid) return a.logPath === b.logPath;
  return a.cwd !== b.cwd && (a.name === undefined || a.name !== b.name);
}

/** The acceptance tests of one `run`. */
export class AcceptanceTests {
  private readonly logs = new Map<string, TestLog>();
  /** The latest command in each directory of a test that is still running. */
  private readonly running = new Map<string, NamedCommand>();

  /** Gives a session the name and step of its test, and has it record the provider's log. */
  follow(session: RecordedSession, command: TestCommand, subcommand: string): void {
    const { cwd, logPath, isOwnLog, nameFromPath } = command;
    const log = ensure(this.logs, logPath, () => new TestLog(logPath, isOwnLog, performance.timeOrigin));
    const logged = log.testIn(cwd);
    const name = logged?.name ?? nameFromPath;
    // The library runs `destroy` to clean up, also after a step that broke off without a word in the log.
    const step = subcommand === "destroy" ? undefined : logged?.step;
    if (name !== undefined) session.writer.setTest(step === undefined ? { name } : { name, step });

    const named = { ...command, name };
    this.forgetEndedTests();
    this.running.set(cwd, named);
    const isAlone = (): boolean => ![...this.running.values()].some((other) => canMix(named, other));
    session.hooks.add("test-log", () => log.addonFor({ hooks: session.hooks, isAlone }));
  }

  private forgetEndedTests(): void {
    for (const cwd of this.running.keys()) {
      if (!existsSync(cwd)) this.running.delete(cwd);
    }
  }
}
