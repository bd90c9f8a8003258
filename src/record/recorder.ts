import { spawnSync } from "node:child_process";
import { constants, openSync, renameSync, writeFileSync } from "node:fs";
import { Socket } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { reasonOf, TfwireError } from "../errors.js";
import type { Curve } from "../plugin/certificate.js";
import { createIdentity, type Identity } from "../plugin/certificate.js";
import { readLaunchRequest, ShimmedLaunch } from "../shim/shimmed-launch.js";
import type { SessionWriter } from "../store/writer.js";
import { exitFromStatus, sendSignal } from "../system/processes.js";
import { shellQuote } from "../system/shell.js";

const POLL_INTERVAL_MS = 50;
/** After core has gone, its shims get this long to report how their providers ended. */
const LAST_REPORTS_MS = 200;

/** Serves every shim that reports to one directory. shim.ts describes their side. */
export class Recorder {
  readonly identities: Readonly<Record<Curve, Identity>> = {
    "P-256": createIdentity({ curve: "P-256" }),
    "P-521": createIdentity(),
  };
  private readonly sessions = new Map<string, SessionWriter>();
  private readonly launches = new Map<number, ShimmedLaunch>();
  private readonly control: Socket;
  private readonly timer = setInterval(() => this.poll(), POLL_INTERVAL_MS);

  constructor(readonly directory: string) {
    const fifo = join(directory, "control");
    try {
      const made = spawnSync("mkfifo", [fifo], {
        env: { PATH: `/usr/bin:/bin:${process.env.PATH}` },
        encoding: "utf8",
      });
      if (made.status !== 0) throw made.error ?? new Error(made.stderr.trim());
      // Opened for writing too, so that it never reports an end between two shims.
      this.control = new Socket({ fd: openSync(fifo, constants.O_RDWR | constants.O_NONBLOCK), writable: false });
      createInterface({ input: this.control }).on("line", (line) => this.receive(line));
      const certificates = Object.entries(this.identities).map(
        ([curve, { cert }]) => `[ $tfwire_curve != ${curve} ] || tfwire_certificate=${shellQuote(cert)}\n`,
      );
      writeFileSync(`${fifo}.new`, `tfwire_recorder=${process.pid}\n${certificates.join("")}`);
      renameSync(`${fifo}.new`, join(directory, "ready"));
    } catch (cause) {
      clearInterval(this.timer);
      throw new TfwireError(`cannot start the recorder: ${reasonOf(cause)}`, undefined, { cause });
    }
  }

  /** Records the launches of shims that name `token` into `session`. */
  open(token: string, session: SessionWriter): void {
    this.sessions.set(token, session);
  }

  /** Ends what is left of a session's launches. */
  async finish(session: SessionWriter): Promise<void> {
    const left = (): number[] =>
      [...this.launches].filter(([, launch]) => launch.session === session).map(([pid]) => pid);
    for (const deadline = Date.now() + LAST_REPORTS_MS; left().length > 0 && Date.now() < deadline; ) await sleep(2);
    for (const pid of left()) this.end(pid);
  }

  close(): void {
    for (const pid of this.launches.keys()) this.end(pid);
    clearInterval(this.timer);
    this.control.destroy();
  }

  private receive(line: string): void {
    const [event, pid, status] = line.split(" ");
    if (event === "start") this.start(Number(pid));
    if (event === "exit") this.launches.get(Number(pid))?.exited(exitFromStatus(Number(status)));
    if (event === "done") this.end(Number(pid));
  }

  private start(pid: number): void {
    const files = join(this.directory, String(pid));
    try {
      const request = readLaunchRequest(files);
      const session = this.sessions.get(request.session);
      if (!session) throw new Error("it belongs to no session");
      this.launches.set(pid, new ShimmedLaunch(pid, files, request, session, this.identities[request.curve as Curve]));
    } catch (error) {
      // The shim passes this on to its provider, so core fails at once rather than wait for a handshake.
      sendSignal(pid, "SIGTERM");
      for (const session of this.sessions.values())
        session.markGap(`A provider could not be recorded: ${reasonOf(error)}.`);
    }
  }

  private poll(): void {
    for (const [pid, launch] of this.launches) {
      // A shim's last report may still be in the FIFO.
      if (!launch.poll()) setTimeout(() => this.launches.get(pid) === launch && this.end(pid), 10);
    }
  }

  private end(pid: number): void {
    this.launches.get(pid)?.close();
    this.launches.delete(pid);
  }
}
