/** Handles core's calls in place of a provider: decodes each request, and encodes the fixture's answer to it. */

import { unique } from "../collections.js";
import type { FixtureLaunch } from "../fixture/read.js";
import { type Call, type DecodedCall, DROPPED_BY, unrecordedCall } from "../model/records.js";
import type { CallHandler, WireAnswer } from "../plugin/server.js";
import { decodeMessage, peekTypeName } from "../protocol/decode.js";
import { errorResponse } from "../protocol/diagnostics.js";
import { encodeMessage } from "../protocol/encode.js";
import { GetFunctionsResponse, GetProviderSchemaResponse } from "../protocol/messages.generated.js";
import { isMainSchema, type Method } from "../protocol/methods.js";
import { NO_SCHEMA } from "../protocol/schema.js";
import type { CallContext } from "../protocol/slots.js";
import { DROPPED, PENDING } from "../protocol/status.js";
import { unmaskMessage } from "../secrets/stand-ins.js";
import { within } from "../system/timers.js";
import { object, type Value } from "../values/value.js";
import type { CorePosition } from "./core-position.js";
import type { LiveConfiguration } from "./live-configuration.js";
import type { Answer, LiveRequest, Miss, Responder } from "./responder.js";
import { isForNewObject } from "./siblings.js";
import { describeMiss, type LiveSecretRecords, type Unmatched } from "./unmatched.js";

/** What a replay has to tell the user afterwards. */
export interface ReplayEvents {
  onUnmatched(unmatched: Unmatched): void;
  /** The replay has reached the point at which this launch crashed, went away or failed to start, when it was recorded. */
  onCrash(launch: FixtureLaunch): void;
}

/** What is known of the core command that is being served. */
export interface ServingOptions {
  /** Whether messages show secrets. */
  readonly reveal?: boolean;
  readonly position?: CorePosition;
  readonly configuration?: LiveConfiguration;
}

/**
 * When a provider crashed, the calls that core would have sent next were never recorded. In a replay one of them may
 * arrive before the call that crashes. It waits this long for the crash, before it is reported as unmatched.
 */
const CRASH_WAIT_MS = 1000;

function grpcError(status: string, statusMessage: string): WireAnswer {
  return { messages: [], status, statusMessage };
}

const CRASHED = grpcError("UNAVAILABLE", "the recorded provider stopped answering here");
const NOT_RECORDED = grpcError("UNIMPLEMENTED", "not recorded");

function encodeAnswer(context: CallContext, messages: readonly Value[], status = "OK", statusMessage = ""): WireAnswer {
  return { messages: messages.map((message) => encodeMessage(context, "response", message)), status, statusMessage };
}

/** An error diagnostic, which core shows to the user, or a gRPC error if the method's response has no diagnostics. */
function errorAnswer(context: CallContext, summary: string, detail: string): WireAnswer {
  const response = errorResponse(context.method, summary, detail);
  return response ? encodeAnswer(context, [response]) : grpcError("FAILED_PRECONDITION", detail);
}

function contextWithoutSchema(method: Method): CallContext {
  return { method, schemas: NO_SCHEMA, typeName: "" };
}

/** Answers with an error for a provider that is not in the fixture, so that core never starts the real one. */
export function missingProviderHandler(provider: string, events: ReplayEvents): CallHandler {
  return (method) => {
    if (!isMainSchema(method)) return NOT_RECORDED;
    const message = `${provider} is not in the fixture. To run the real one beside it, add --allow-real ${provider}.`;
    events.onUnmatched({ provider, method: method.name, type: "", nearest: null, paths: [], message });
    return errorAnswer(contextWithoutSchema(method), "tfwire replay: no such provider", message);
  };
}

/** One connection takes the place of one provider process: it is configured once, and answers nothing after a crash. */
class Connection {
  /** The recorded launches that had this connection's provider configuration. Undefined until it is configured. */
  configuredLaunches: ReadonlySet<number> | undefined;
  hasCrashed = false;
  private resolveCrashed = (): void => {};
  readonly crashed = new Promise<void>((resolve) => {
    this.resolveCrashed = resolve;
  });

  crash(): void {
    this.hasCrashed = true;
    this.resolveCrashed();
  }
}

/** One provider or provisioner of the fixture, as core sees it. */
export class ReplayProvider {
  /** The launch whose schema core was last given. Requests are decoded with that schema. */
  private launch: FixtureLaunch | undefined;

  constructor(
    private readonly provider: string,
    private readonly responder: Responder,
    private readonly events: ReplayEvents,
    private readonly options: ServingOptions = {},
  ) {}

  /** The handler for a new connection. */
  connect(): CallHandler {
    const connection = new Connection();
    return (method, requests) => {
      if (connection.hasCrashed) return CRASHED;
      if (method.role === "plumbing") return encodeAnswer(contextWithoutSchema(method), [object({})]);
      if (!method.subject) return this.answerSchemaCall(method);
      return this.answerByMatching(connection, method, requests);
    };
  }

  private async answerByMatching(
    connection: Connection,
    method: Method,
    requests: readonly Buffer[],
  ): Promise<WireAnswer> {
    const { provider, responder } = this;
    this.launch ??= responder.currentLaunch(provider);
    const context: CallContext = {
      method,
      schemas: this.launch?.schemas ?? NO_SCHEMA,
      typeName: peekTypeName(method, requests[0]),
    };
    const request = requests.map((data) => decodeMessage(context, "request", data));
    const result = await this.findAnswer({ context, request }, connection);

    if (result.kind === "miss") {
      if (this.hasRecordedCrash(connection)) await within(CRASH_WAIT_MS, connection.crashed);
      if (connection.hasCrashed) return CRASHED;
      const live = { call: unrecordedCall(provider, context), context, request, response: [] };
      const secrets = await this.secretsOfMiss(live, result);
      const unmatched = describeMiss(live, result, secrets, responder.fixture);
      this.events.onUnmatched(unmatched);
      return errorAnswer(context, "tfwire replay: unmatched call", unmatched.message);
    }

    const { call, response, configuredLaunches } = result;
    if (configuredLaunches) connection.configuredLaunches = configuredLaunches;
    if (this.isCrash(call)) {
      connection.crash();
      this.reportCrash(this.launchOf(call));
      return CRASHED;
    }
    if (call.status === DROPPED || call.status === PENDING) {
      return grpcError("UNAVAILABLE", "this call was never answered when it was recorded");
    }
    const isSiblingPlan = this.isOfSiblingType(context) && isForNewObject({ context, request }, "PlanResourceChange");
    if (isSiblingPlan && !call.failed) await this.options.position?.takeTurn(context.typeName);
    return encodeAnswer(context, response, call.status, call.statusMessage);
  }

  private isOfSiblingType({ typeName }: CallContext): boolean {
    return this.responder.siblingTypes.has(typeName);
  }

  private async findAnswer(live: LiveRequest, { configuredLaunches }: Connection): Promise<Answer | Miss> {
    const { provider, responder } = this;
    const { position, configuration } = this.options;
    position?.readLog();
    if (position?.testFile !== undefined) responder.enterTestFile(position.testFile);
    const isSiblingCreate = this.isOfSiblingType(live.context) && isForNewObject(live, "ApplyResourceChange");
    const request = { ...live, address: isSiblingCreate ? position?.endTurn(live.context.typeName) : undefined };
    const result = responder.answer(provider, request, configuredLaunches);
    if (result.kind === "answer" || responder.unorderedTypes.size === 0 || !configuration) return result;

    // If siblings may have each other's results, then no recorded value can be expected where one is computed from them.
    responder.addRules(await configuration.inputsFrom(responder.unorderedTypes));
    return responder.answer(provider, request, configuredLaunches);
  }

  /** The recorded call is searched too, if its fixture was exported with secrets in clear. */
  private async secretsOfMiss(live: DecodedCall, { nearest }: Miss): Promise<LiveSecretRecords | undefined> {
    if (this.options.reveal) return undefined;
    const { calls, launches, isMasked } = this.responder.fixture;
    const recorded = isMasked ? [] : calls.filter(({ call }) => call.id === nearest?.id);
    const declared = await this.options.configuration?.secretsIn(
      [live, ...recorded],
      unique(launches.map(({ schemas }) => schemas)),
    );
    const supplied = this.responder.liveSecretTexts.map((text) => ({ text, reason: "supplied" }));
    return { records: [...(declared ?? []), ...supplied], areComplete: declared !== undefined };
  }

  /** Schema calls have empty requests, so there is nothing to match. */
  private answerSchemaCall(method: Method): WireAnswer {
    if (isMainSchema(method)) this.launch = this.responder.currentLaunch(this.provider);
    const context = contextWithoutSchema(method);
    const response = this.schemaResponse(method);
    if (response) return encodeAnswer(context, [unmaskMessage(context, "response", response, () => undefined)]);
    if (method.kind === "GetFunctions") return encodeAnswer(context, [this.functionsResponse()]);
    if (!isMainSchema(method)) return NOT_RECORDED;
    this.reportCrash(this.responder.fixture.launches.find(({ provider }) => provider === this.provider));
    return grpcError("UNAVAILABLE", "the recorded provider never gave its schema");
  }

  /** Metadata and error diagnostics come from the recorded call. Other responses come from the fixture's `schemas`. */
  private schemaResponse(method: Method): Value | undefined {
    const recorded = this.responder.fixture.calls.find(({ call }) => {
      const isSameCall = call.provider === this.provider && call.method === method;
      return isSameCall && call.status === "OK" && (call.failed || method.kind === "GetMetadata");
    });
    return recorded?.response[0] ?? this.launch?.schemaAnswers.get(method.kind);
  }

  /** A fixture keeps the signatures of functions only in the main schema. */
  private functionsResponse(): Value {
    const schema = new GetProviderSchemaResponse(this.launch?.schemaAnswers.get("GetProviderSchema"));
    return new GetFunctionsResponse().withFields({ functions: schema.sentValue("functions") });
  }

  private launchOf(call: Call): FixtureLaunch | undefined {
    return this.responder.fixture.launches.find(({ id }) => id === call.launch);
  }

  /**
   * Whether the provider went away during this call. After a panic in an acceptance test, core's connection may have
   * been the first to close. The launch's culprit then shows the crash.
   */
  private isCrash(call: Call): boolean {
    if (call.status !== DROPPED) return false;
    return call.statusMessage !== DROPPED_BY.core || this.launchOf(call)?.culprit !== undefined;
  }

  private hasRecordedCrash({ configuredLaunches }: Connection): boolean {
    return this.responder.fixture.calls.some(({ call }) => configuredLaunches?.has(call.launch) && this.isCrash(call));
  }

  private reportCrash(launch: FixtureLaunch | undefined): void {
    if (launch) this.events.onCrash(launch);
  }
}
