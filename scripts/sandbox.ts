/**
 * A scratch directory in which real CLIs run, cut off from the user's own configuration. The tests, the demo and the
 * benchmarks use it.
 */
import { type ChildProcess, spawn } from "node:child_process";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { basename, delimiter, dirname, join } from "node:path";
import { attempt } from "../src/errors.js";
import { logFailure } from "../src/system/debug.js";
import { cliConfiguration, program, ROOT, TERRAFORM } from "./toolbox.js";

export const MAIN: string = join(ROOT, "dist/bin/main.js");
export const APPLY: readonly string[] = ["apply", "-auto-approve", "-no-color"];
export const DESTROY: readonly string[] = ["destroy", "-auto-approve", "-no-color"];

export interface Outcome {
  readonly status: number | null;
  readonly signal: string | null;
  readonly stdout: string;
  readonly stderr: string;
}

export interface Started {
  readonly child: ChildProcess;
  readonly done: Promise<Outcome>;
  /** Both streams so far. */
  output(): string;
}

export interface StartOptions {
  readonly env?: Readonly<Record<string, string | undefined>>;
  readonly cwd?: string;
  /** Without this, stdin stays open. */
  readonly input?: string;
  readonly uid?: number;
}

export interface SandboxOptions {
  /** A folder of test/scenarios to start from. */
  readonly scenario?: string;
  /** The conda package of the CLI, such as `TERRAFORM`. */
  readonly core?: string;
  /** The name of the working directory. */
  readonly name?: string;
}

export class Sandbox {
  readonly root: string = realpathSync(mkdtempSync(join(tmpdir(), "sandbox-")));
  readonly directory: string;
  /** `terraform` or `tofu`, which is on the sandbox's PATH, as `tfwire` is. */
  readonly coreName: string;
  readonly env: Record<string, string | undefined>;
  /** The process groups of the commands that are still running. */
  private readonly groups = new Set<number>();

  constructor({ scenario, core = TERRAFORM, name = scenario ?? "work" }: SandboxOptions = {}) {
    this.directory = join(this.root, name);
    const bin = join(this.root, "bin");
    const home = join(this.root, "home");
    for (const each of [this.directory, bin, home]) mkdirSync(each, { recursive: true });
    if (scenario) cpSync(join(ROOT, "test/scenarios", scenario), this.directory, { recursive: true });

    this.coreName = basename(program(core));
    symlinkSync(program(core), join(bin, this.coreName));
    this.provideTfwire(process.execPath, MAIN);
    writeFileSync(join(home, ".terraformrc"), cliConfiguration());
    const inherited = Object.entries(process.env).filter(([key]) =>
      /^(LANG|LC_ALL|SSL_CERT_\w+|\w+_PROXY)$/i.test(key),
    );
    const path = [bin, dirname(process.execPath), "/usr/bin", "/bin"].join(delimiter);
    this.env = {
      ...Object.fromEntries(inherited),
      PATH: path,
      HOME: home,
      CHECKPOINT_DISABLE: "1",
      SANDBOX: this.root,
    };
  }

  /** Makes `tfwire` on the sandbox's PATH a link to `main`, as npm does. It runs with the program `node`. */
  provideTfwire(node: string, main: string): void {
    for (const [name, target] of Object.entries({ tfwire: main, node })) {
      rmSync(join(this.root, "bin", name), { force: true });
      symlinkSync(target, join(this.root, "bin", name));
    }
  }

  path(...parts: string[]): string {
    return join(this.directory, ...parts);
  }

  read(file: string): string {
    return readFileSync(this.path(file), "utf8");
  }

  has(file: string): boolean {
    return existsSync(this.path(file));
  }

  write(file: string, content: string | Uint8Array, mode?: number): string {
    mkdirSync(dirname(this.path(file)), { recursive: true });
    writeFileSync(this.path(file), content, { mode });
    return this.path(file);
  }

  /** Replaces text in a file, and throws if that changes nothing. */
  edit(file: string, from: string | RegExp, to: string): void {
    const edited = this.read(file).replace(from, () => to);
    if (edited === this.read(file)) throw new Error(`${file} does not hold ${from}`);
    this.write(file, edited);
  }

  /** Starts a command as a shell starts a job: in a process group of its own. */
  start([name = "", ...args]: readonly string[], { env, cwd = "", input, uid }: StartOptions = {}): Started {
    const child = spawn(name, args, {
      cwd: this.path(cwd),
      env: { ...this.env, ...env },
      detached: true,
      uid,
      gid: uid,
    });
    const printed = { stdout: "", stderr: "" };
    for (const stream of ["stdout", "stderr"] as const) {
      child[stream].setEncoding("utf8").on("data", (text: string) => {
        printed[stream] += text;
      });
    }
    // A command may exit without reading its input.
    child.stdin.on("error", logFailure(`write to the stdin of ${name}`));
    if (input !== undefined) child.stdin.end(input);
    if (child.pid) this.groups.add(child.pid);
    const done = new Promise<Outcome>((resolve, reject) => {
      child.on("error", reject).on("close", (status, signal) => {
        this.groups.delete(child.pid ?? 0);
        resolve({ status, signal, ...printed });
      });
    });
    return { child, done, output: () => printed.stdout + printed.stderr };
  }

  /** Runs a command to its end. Its stdin is empty unless `input` is given. */
  exec(command: readonly string[], options: StartOptions = {}): Promise<Outcome> {
    return this.start(command, { input: "", ...options }).done;
  }

  /** Like `exec`, but throws unless the command succeeds. */
  async must(command: readonly string[], options?: StartOptions): Promise<Outcome> {
    const outcome = await this.exec(command, options);
    if (outcome.status !== 0)
      throw new Error(
        `${command.join(" ")} ended with ${outcome.signal ?? outcome.status}:\n${outcome.stdout}${outcome.stderr}`,
      );
    return outcome;
  }

  async init(...args: string[]): Promise<this> {
    await this.must([this.coreName, "init", "-no-color", ...args]);
    return this;
  }

  /** The command line that records a core command. */
  recorded(...args: string[]): string[] {
    return ["tfwire", "run", "--", this.coreName, ...args];
  }

  /** Kills what is still running, and deletes the sandbox. */
  remove(): void {
    // A group may have ended already. On macOS, one that holds only zombies gives EPERM.
    for (const group of this.groups) attempt(["ESRCH", "EPERM"], () => process.kill(-group, "SIGKILL"));
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}
