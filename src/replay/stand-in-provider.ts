import type { FixtureLaunch } from "../fixture/read.js";
import { type Call, DROPPED_BY, UNLINKED } from "../model/records.js";
import type { CallHandler, WireAnswer } from "../plugin/server.js";
import { decodeMessage, peekTypeName } from "../protocol/decode.js";
import { errorResponse } from "../protocol/diagnostics.js";
import { encodeMessage } from "../protocol/encode.js";
import { isMainSchema, type Method } from "../protocol/methods.js";
import { NO_SCHEMA } from "../protocol/schema.js";
import type { CallContext } from "../protocol/slots.js";
import { DROPPED, PENDING } from "../protocol/status.js";
import { unmaskMessage } from "../secrets/stand-ins.js";
import { within } from "../system/timers.js";
import { entriesOf, object, type Value } from "../values/value.js";
import type { Player } from "./player.js";
import { describeMiss, type Unmatched } from "./unmatched.js";

export interface ReplayEvents {
  onUnmatched(unmatched: Unmatched): void;
  onCrash(launch: FixtureLaunch): void;
}

/** A crash takes down calls that were never recorded. One of those may come first, and waits this long for it. */
const CRASH_PATIENCE_MS = 1000;

const failure = (status: string, statusMessage: string): WireAnswer => ({ messages: [], status, statusMessage });
const CRASHED = failure("UNAVAILABLE", "the recorded provider crashed here");

function answerWith(context: CallContext, messages: readonly Value[], status = "OK", statusMessage = ""): WireAnswer {
  return { messages: messages.map((message) => encodeMessage(context, "response", message)), status, statusMessage };
}

function refusal(context: CallContext, summary: string, detail: string): WireAnswer {
  const response = errorResponse(context.method, summary, detail);
  return response ? answerWith(context, [response]) : failure("FAILED_PRECONDITION", detail);
}

/** Answers for a provider that is not in the fixture, so that the real one is never started. */
export function absentProvider(provider: string, events: ReplayEvents): CallHandler {
  return (method) => {
    if (!isMainSchema(method)) return failure("UNIMPLEMENTED", "not recorded");
    const message = `${provider} is not in the fixture. To run the real one beside it, add --allow-real ${provider}.`;
    events.onUnmatched({ provider, method: method.name, type: "", nearest: null, paths: [], message });
    return refusal({ method, schemas: NO_SCHEMA, typeName: "" }, "tfwire replay: no such provider", message);
  };
}

/** One recorded provider, as core sees it. */
export class StandInProvider {
  private launch: FixtureLaunch | undefined;

  constructor(
    private readonly provider: string,
    private readonly player: Player,
    private readonly events: ReplayEvents,
  ) {}

  /** The handler for one connection, which stands for one process: configured once, and dead after a crash. */
  connect(): CallHandler {
    let configured: ReadonlySet<number> | undefined;
    let hasCrashed = false;
    let markCrashed = (): void => {};
    const crashed = new Promise<void>((resolve) => {
      markCrashed = resolve;
    });

    return async (method, requests) => {
      if (hasCrashed) return CRASHED;
      if (!method.subject) return this.describe(method);
      this.launch ??= this.player.currentLaunch(this.provider);
      const context: CallContext = {
        method,
        schemas: this.launch?.schemas ?? NO_SCHEMA,
        typeName: peekTypeName(method, requests[0]),
      };
      const request = requests.map((data) => decodeMessage(context, "request", data));
      const result = this.player.answer(this.provider, { context, request }, configured);

      if (!("call" in result)) {
        if (this.recordedCrashIn(configured)) await within(CRASH_PATIENCE_MS, crashed);
        if (hasCrashed) return CRASHED;
        const live = { call: this.liveCall(context), context, request, response: [] };
        const unmatched = describeMiss(
          live,
          result,
          this.player.liveSecrets,
          this.player.script.fixture.firstFreeSecret,
        );
        this.events.onUnmatched(unmatched);
        return refusal(context, "tfwire replay: unmatched call", unmatched.message);
      }

      const { call, response, launches } = result;
      configured = launches ?? configured;
      if (call.status !== DROPPED && call.status !== PENDING)
        return answerWith(context, response, call.status, call.statusMessage);
      if (!isCrash(call)) return failure("UNAVAILABLE", "this call was never answered when it was recorded");
      hasCrashed = true;
      markCrashed();
      const launch = this.player.script.fixture.launches.find(({ id }) => id === call.launch);
      if (launch) this.events.onCrash(launch);
      return CRASHED;
    };
  }

  /** Schemas, and the calls that ask nothing of the world. */
  private describe(method: Method): WireAnswer {
    const context: CallContext = { method, schemas: NO_SCHEMA, typeName: "" };
    if (method.role === "plumbing") return answerWith(context, [object({})]);
    if (isMainSchema(method)) this.launch = this.player.currentLaunch(this.provider);
    const { launches, calls } = this.player.script.fixture;
    const recorded = calls.find(
      ({ call }) =>
        call.provider === this.provider &&
        call.method === method &&
        call.status === "OK" &&
        (call.failed || call.method.kind === "GetMetadata"),
    );
    const answer = recorded?.response[0] ?? this.launch?.schemaAnswers.get(method.name);
    if (answer) return answerWith(context, [unmaskMessage(context, "response", answer, () => undefined)]);
    if (method.kind === "GetFunctions") return answerWith(context, [object({ functions: this.functions() })]);
    if (!isMainSchema(method)) return failure("UNIMPLEMENTED", "not recorded");
    const failed = launches.find(({ provider }) => provider === this.provider);
    if (failed) this.events.onCrash(failed);
    return failure("UNAVAILABLE", "the recorded provider never gave its schema");
  }

  private functions(): Value | undefined {
    return entriesOf(this.launch?.schemaAnswers.get("GetProviderSchema")).get("functions");
  }

  private recordedCrashIn(launches: ReadonlySet<number> | undefined): boolean {
    return this.player.script.fixture.calls.some(({ call }) => launches?.has(call.launch) && isCrash(call));
  }

  private liveCall({ method, typeName }: CallContext): Call {
    const unrecorded = { id: 0, session: 0, launch: 0, startedAt: 0, endedAt: null, requestBytes: 0, responseBytes: 0 };
    return {
      ...UNLINKED,
      ...unrecorded,
      provider: this.provider,
      method,
      typeName,
      status: PENDING,
      statusMessage: "",
      failed: false,
    };
  }
}

function isCrash({ status, statusMessage }: Call): boolean {
  return status === DROPPED && statusMessage !== DROPPED_BY.core;
}
