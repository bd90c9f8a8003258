/** Sends the calls of one trial, and keeps them as a recording would: in commands, and those in walks. */
import { checkAnswer } from "../analysis/rules/answers.js";
import { violation } from "../analysis/rules/observe.js";
import type { CheckOptions } from "../analysis/rules/rule.js";
import type { Core } from "../model/core.js";
import type { Observation } from "../model/findings.js";
import { type DecodedCall, hasSucceeded } from "../model/records.js";
import { hasTimedOut } from "../plugin/channel.js";
import { CORE_VERSION } from "../plugin/requests.js";
import { formatDuration } from "../render/units.js";
import { number, object, string, type Value } from "../values/value.js";
import { describeFailedCall } from "../verify/failure.js";
import type { Process, Processes } from "./processes.js";

/** The core that the probe imitates, and by whose rules it judges. */
export const IMITATED_CORE: Core = { name: "terraform", version: CORE_VERSION };

/** Ends a command, as core ends one after an error. */
export class CommandFailed extends Error {}

export interface TranscriptWalk {
  readonly kind: "plan" | "apply";
  /** The index of its command. */
  readonly command: number;
  readonly process: Process;
}

/** What ended a trial early. */
export interface Stop {
  readonly decoded: DecodedCall;
  /** Set if the call had no answer, which no rule about answers can see. */
  readonly lost?: Observation;
}

export class Transcript {
  /** Their ids count from 1. A call's `launch` counts the walks in the same way, and its `session` the commands. */
  readonly calls: DecodedCall[] = [];
  readonly walks: TranscriptWalk[] = [];
  readonly stops: Stop[] = [];
  /** Whether anything needs the whole analysis, which most trials can do without. */
  isSuspect = false;

  constructor(
    private readonly processes: Processes,
    readonly typeName: string,
    private readonly timeoutMs: number = processes.timeoutMs,
  ) {}

  async beginWalk(walk: TranscriptWalk): Promise<void> {
    const isFirstUse = !this.walks.some(({ process }) => process === walk.process);
    this.walks.push(walk);
    for (const decoded of walk.process.setUp) await this.check(this.add(decoded));
    // What the process printed in earlier trials may hold secrets that only those trials' calls would show.
    if (isFirstUse) walk.process.client.plugin.clearStderr();
  }

  /** Sends a call about the resource in the current walk. The caller has to `check` it. */
  async send(method: string, fields: Readonly<Record<string, Value | undefined>>): Promise<DecodedCall> {
    const request = object({ type_name: string(this.typeName), ...fields });
    return this.add(await this.processes.call(this.walk.process.client, method, request, this.timeoutMs));
  }

  /** Sends a call, and throws `CommandFailed` if core would stop at its answer. */
  async call(
    method: string,
    fields: Readonly<Record<string, Value | undefined>>,
    options?: CheckOptions,
  ): Promise<DecodedCall> {
    return this.check(await this.send(method, fields), options);
  }

  async check(decoded: DecodedCall, options?: CheckOptions): Promise<DecodedCall> {
    if (decoded.call.status !== "OK") this.stop({ decoded, lost: await this.describeLoss(decoded) });
    this.stopAtErrors(decoded, checkAnswer(decoded, { ...options, core: IMITATED_CORE }));
    return decoded;
  }

  stopAtErrors(decoded: DecodedCall, found: readonly Observation[]): void {
    if (found.some(({ severity }) => severity === "error")) this.stop({ decoded });
    this.isSuspect ||= found.some(({ severity, rule }) => severity === "note" && rule !== "diagnostic");
  }

  stop(stop: Stop): never {
    this.stops.push(stop);
    // A refusal by the provider's validation is never a finding.
    this.isSuspect ||= stop.decoded.call.method.role !== "validate" || hasSucceeded(stop.decoded.call);
    throw new CommandFailed();
  }

  private get walk(): TranscriptWalk {
    return this.walks.at(-1) as TranscriptWalk;
  }

  private add(decoded: DecodedCall): DecodedCall {
    const place = { id: this.calls.length + 1, launch: this.walks.length, session: this.walk.command + 1 };
    const added = { ...decoded, call: { ...decoded.call, ...place } };
    this.calls.push(added);
    return added;
  }

  /** The process is ended too, since it is dead, or still busy with the call. */
  private async describeLoss({ call }: DecodedCall): Promise<Observation> {
    const { client } = this.walk.process;
    const { timeoutMs } = this;
    const message = `${call.method.name} had no answer after ${formatDuration(timeoutMs)}.`;
    const observation = hasTimedOut(call)
      ? violation({ rule: "unfinished-call" }, message, { details: { waited_ms: number(Math.round(timeoutMs)) } })
      : await describeFailedCall(call, client);
    await this.processes.close(client);
    return observation;
  }
}
