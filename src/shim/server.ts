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
import { assertRoom, MIN_FREE_BYTES } from "../system/private-directory.js";
import { exitFromStatus, sendSignal } from "../system/processes.js";
import { SYSTEM_TOOLS_ENV, shellQuote } from "../system/shell.js";
import { within } from "../system/timers.js";
import {
  assertCanTakeLaunch,
  describeMissedLaunch,
  describeShortage,
  markDeclined,
  markRecorderGone,
} from "./decline.js";
import { ShimmedLaunch } from "./launch.js";
import { type LaunchFile, readLaunchFile, removeLaunchFiles } from "./launch-file.js";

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
  private readonly sessions = new Map<string, () => Hooks>();
  /** By the pid of the shim. */
  private readonly launches = new Map<number, ShimmedLaunch>();
  private readonly control: Socket;
  private readonly timer: NodeJS.Timeout;

  /** If this throws, the shims have been told not to wait for a recorder. */
  constructor(private readonly directory: string) {
    let control: Socket | undefined;
    try {
      assertCanTakeLaunch(directory, 0);
      control = openFifo(join(directory, "control"));
      this.writeReadyFile();
    } catch (cause) {
      control?.destroy();
      markRecorderGone(directory);
      throw new TfwireError(describeShortage(directory, cause), undefined, { cause });
    }
    this.control = control;
    createInterface({ input: control }).on("line", (line) => this.receive(line));
    this.timer = setInterval(() => this.poll(), POLL_INTERVAL_MS);
  }

  /** Sends the events of shims whose `tfwire_session` is `key` to `hooksOf()`. Close the result when core has exited. */
  openSession(key: string, hooksOf: () => Hooks): { close(): Promise<void> } {
    this.sessions.set(key, hooksOf);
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
    this.sessions.delete(key);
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
    const [report, pid, ...details] = line.split(" ");
    const shimPid = Number(pid);
    if (report === "start") this.startLaunch(shimPid);
    if (report === "missed") this.noteMissedLaunch(shimPid, details);
    if (report === "exit") this.launches.get(shimPid)?.providerExited(exitFromStatus(Number(details[0])));
    if (report === "done") void this.endLaunch(shimPid);
  }

  private pathPrefixOf(shimPid: number): string {
    return join(this.directory, String(shimPid));
  }

  private startLaunch(shimPid: number): void {
    const pathPrefix = this.pathPrefixOf(shimPid);
    let file: LaunchFile | undefined;
    try {
      file = readLaunchFile(`${pathPrefix}.launch`);
      const hooks = this.sessions.get(file.session)?.();
      if (!hooks) throw new Error("a shim belongs to no session");
      if (file.canRestart) assertCanTakeLaunch(this.directory, this.launches.size);
      this.launches.set(shimPid, new ShimmedLaunch(shimPid, pathPrefix, file, hooks, this.identities[file.curve]));
    } catch (error) {
      markDeclined(pathPrefix);
      removeLaunchFiles(pathPrefix);
      // Without the file the provider's pid is not known, but the shim passes SIGTERM on.
      if (file) sendSignal(file.providerPid, "SIGKILL");
      else sendSignal(shimPid, "SIGTERM");
      this.reportGap(describeMissedLaunch(file?.provider ?? "a provider", this.directory, error), file?.session);
    }
  }

  /** The shim runs its provider unrecorded. */
  private noteMissedLaunch(shimPid: number, [session, provider = "", reason]: readonly string[]): void {
    removeLaunchFiles(this.pathPrefixOf(shimPid));
    if (reason === "other-directory") {
      this.reportGap(`Calls to ${provider} are not recorded: a script started core in another directory.`, session);
      return;
    }
    const error = this.lackOfRoom() ?? new Error("no file can be written");
    this.reportGap(describeMissedLaunch(provider, this.directory, error), session);
  }

  private async endLaunch(shimPid: number): Promise<void> {
    const launch = this.launches.get(shimPid);
    if (!launch) return;
    this.checkRoomForLog(launch);
    await launch.close().catch((error: unknown) => {
      debug("could not close a launch", error);
      this.reportGap(`The end of a launch was not recorded: ${reasonOf(error)}.`, launch.file.session);
    });
    if (this.launches.get(shimPid) === launch) this.launches.delete(shimPid);
  }

  private poll(): void {
    for (const [shimPid, launch] of this.launches) {
      launch.readOutput();
      launch.measureUsage();
      this.checkRoomForLog(launch);
      // A shim that has just exited may have a report in the FIFO, which the next turn of the event loop reads.
      if (launch.isAbandoned) void nextTurn().then(() => this.endLaunch(shimPid));
    }
  }

  private lackOfRoom(): unknown {
    try {
      assertRoom(this.directory, MIN_FREE_BYTES);
      return undefined;
    } catch (error) {
      return error;
    }
  }

  /** A provider's log must not take the last of the disk, on which core may still have to write its state. */
  private checkRoomForLog(launch: ShimmedLaunch): void {
    const error = this.lackOfRoom();
    if (!error || !launch.releaseLog()) return;
    const { provider, session } = launch.file;
    this.reportGap(`Log lines of ${provider} may be missing: ${describeShortage(this.directory, error)}.`, session);
  }

  /** Without the key of a session, any of them may have the gap. */
  private reportGap(description: string, sessionKey: string | undefined): void {
    for (const [key, hooksOf] of this.sessions) {
      if (sessionKey === undefined || key === sessionKey) hooksOf().emit("trafficMissed", description);
    }
  }
}

function openFifo(path: string): Socket {
  execFileSync("mkfifo", [path], { env: SYSTEM_TOOLS_ENV, stdio: "pipe" });
  // It is opened for writing too, so that it does not report an end between two shims.
  return new Socket({ fd: openSync(path, constants.O_RDWR | constants.O_NONBLOCK), writable: false });
}
