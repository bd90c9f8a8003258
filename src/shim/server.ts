import { execFileSync } from "node:child_process";
import { constants, openSync, renameSync, writeFileSync } from "node:fs";
import { Socket } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setImmediate as nextTurn } from "node:timers/promises";
import { reasonOf, TfwireError } from "../errors.js";
import { type Curve, createIdentity, type Identity } from "../plugin/certificate.js";
import type { Hooks } from "../proxy/hooks.js";
import { debug } from "../system/debug.js";
import { exitFromStatus, sendSignal } from "../system/processes.js";
import { SYSTEM_TOOLS_ENV, shellQuote } from "../system/shell.js";
import { within } from "../system/timers.js";
import { ShimmedLaunch } from "./launch.js";
import { readLaunchFile } from "./launch-file.js";

/** How often providers' output is read, and their shims and cores are checked for. */
const POLL_INTERVAL_MS = 100;
/** After core has exited, its shims get this long to report how their providers ended. */
const REPORT_GRACE_MS = 200;

/** The recorder's side of the hand-off that shim.sh describes. It serves every shim that reports to one directory. */
export class ShimServer {
  readonly identities: Readonly<Record<Curve, Identity>> = {
    "P-256": createIdentity({ curve: "P-256" }),
    "P-521": createIdentity({ curve: "P-521" }),
  };
  private readonly sessions = new Map<string, Hooks>();
  /** By the pid of the shim. */
  private readonly launches = new Map<number, ShimmedLaunch>();
  private readonly control: Socket;
  private readonly timer: NodeJS.Timeout;

  constructor(private readonly directory: string) {
    try {
      this.control = openFifo(join(directory, "control"));
      createInterface({ input: this.control }).on("line", (line) => this.receive(line));
      this.writeReadyFile();
    } catch (cause) {
      throw new TfwireError(`cannot start the recorder: ${reasonOf(cause)}`, undefined, { cause });
    }
    this.timer = setInterval(() => this.poll(), POLL_INTERVAL_MS);
  }

  /** Sends the events of shims whose `tfwire_session` is `key` to `hooks`. Close the result when core has exited. */
  openSession(key: string, hooks: Hooks): { close(): Promise<void> } {
    this.sessions.set(key, hooks);
    return { close: () => this.closeSession(key) };
  }

  async close(): Promise<void> {
    clearInterval(this.timer);
    this.control.destroy();
    await Promise.all([...this.launches.keys()].map((shimPid) => this.endLaunch(shimPid)));
  }

  /** Ends the launches that a session's core command has left. */
  private async closeSession(key: string): Promise<void> {
    const left = [...this.launches].filter(([, launch]) => launch.file.session === key);
    await within(REPORT_GRACE_MS, Promise.all(left.map(([, launch]) => launch.shimDone.opened)));
    await Promise.all(left.map(([shimPid]) => this.endLaunch(shimPid)));
  }

  /** The file is renamed into place, so that a shim never reads a part of it. */
  private writeReadyFile(): void {
    const certificates = Object.entries(this.identities).map(
      ([curve, { cert }]) => `[ $tfwire_curve != ${curve} ] || tfwire_certificate=${shellQuote(cert)}\n`,
    );
    const path = join(this.directory, "ready");
    writeFileSync(`${path}.new`, `tfwire_recorder=${process.pid}\n${certificates.join("")}`);
    renameSync(`${path}.new`, path);
  }

  private receive(line: string): void {
    const [report, pid, status] = line.split(" ");
    const shimPid = Number(pid);
    if (report === "start") this.startLaunch(shimPid);
    if (report === "exit") this.launches.get(shimPid)?.providerExited(exitFromStatus(Number(status)));
    if (report === "done") void this.endLaunch(shimPid);
  }

  private startLaunch(shimPid: number): void {
    const pathPrefix = join(this.directory, String(shimPid));
    try {
      const file = readLaunchFile(`${pathPrefix}.launch`);
      const hooks = this.sessions.get(file.session);
      if (!hooks) throw new Error("it belongs to no session");
      this.launches.set(shimPid, new ShimmedLaunch(shimPid, pathPrefix, file, hooks, this.identities[file.curve]));
    } catch (error) {
      // The shim passes the signal on to its provider, so core fails at once and does not wait for a handshake.
      sendSignal(shimPid, "SIGTERM");
      this.reportLoss("A provider could not be recorded", error);
    }
  }

  private async endLaunch(shimPid: number): Promise<void> {
    const launch = this.launches.get(shimPid);
    await launch?.close().catch((error: unknown) => this.reportLoss("The end of a launch was not recorded", error));
    if (this.launches.get(shimPid) === launch) this.launches.delete(shimPid);
  }

  private poll(): void {
    for (const [shimPid, launch] of this.launches) {
      launch.readOutput();
      // A shim that has just exited may have a report in the FIFO, which the next turn of the event loop reads.
      if (launch.isAbandoned) void nextTurn().then(() => this.endLaunch(shimPid));
    }
  }

  private reportLoss(what: string, error: unknown): void {
    debug(what, error);
    for (const hooks of this.sessions.values()) hooks.emit("trafficMissed", `${what}: ${reasonOf(error)}.`);
  }
}

function openFifo(path: string): Socket {
  execFileSync("mkfifo", [path], { env: SYSTEM_TOOLS_ENV, stdio: "pipe" });
  // It is opened for writing too, so that it does not report an end between two shims.
  return new Socket({ fd: openSync(path, constants.O_RDWR | constants.O_NONBLOCK), writable: false });
}
