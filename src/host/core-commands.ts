/**
 * Tells a new core command from one that is only being passed on. A version manager's `terraform` may look on PATH for
 * the next one and find our wrapper. That is still the same command, and it must not be sent back to the manager.
 */
import type { Exit } from "../model/records.js";
import type { CoreInvocation, OpenSession, WrapperRequest } from "./wrappers.js";

/** Numbers each core command in its own environment, which the processes that it starts inherit. */
const COMMAND_VARIABLE = "TFWIRE_COMMAND";

export interface StartedCore extends OpenSession {
  /** The program to run. Undefined if all those on PATH have passed the command on. */
  readonly core: string | undefined;
}

interface RunningCommand {
  readonly identity: string;
  /** The programs that have been given this command so far. */
  readonly programs: string[];
}

/** All that decides what a core command does. If core itself ran a command with the same identity, it would never end. */
function identityOf({ command, cwd, env }: Omit<CoreInvocation, "core">): string {
  const coreVariables = Object.entries(env).filter(([name, value]) => name.startsWith("TF_") && value !== undefined);
  return JSON.stringify([command.slice(1), cwd, coreVariables.sort()]);
}

/** The core commands that are running within the user's command. */
export class CoreCommands {
  /** By the value of `COMMAND_VARIABLE`. */
  private readonly running = new Map<string, RunningCommand>();
  private count = 0;

  constructor(private readonly beginSession: (invocation: CoreInvocation) => Promise<OpenSession>) {}

  async begin({ candidates, ...request }: WrapperRequest): Promise<StartedCore> {
    const caller = this.running.get(request.env[COMMAND_VARIABLE] ?? "");
    if (caller?.identity === identityOf(request)) {
      const core = candidates.find((candidate) => !caller.programs.includes(candidate));
      if (core) caller.programs.push(core);
      return { core, env: request.env, end: async () => {} };
    }

    const [core] = candidates;
    const session = await this.beginSession({ ...request, core });
    this.count++;
    const id = `${process.pid}.${this.count}`;
    this.running.set(id, { identity: identityOf({ ...request, env: session.env }), programs: [core] });
    const end = (exit: Exit): Promise<void> => {
      this.running.delete(id);
      return session.end(exit);
    };
    return { core, env: { ...session.env, [COMMAND_VARIABLE]: id }, end };
  }
}
