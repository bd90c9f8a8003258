import { readFileSync } from "node:fs";
import type { Command } from "commander";
import { TfwireError } from "../../errors.js";
import { openIndexed } from "../../fixture/open.js";
import { callJson } from "../../model/json.js";
import { type DecodedCall, hasSucceeded, type SecretRecord } from "../../model/records.js";
import { requireCall } from "../../model/selection.js";
import { chooseMethod } from "../../plugin/choose-method.js";
import type { ProviderClient } from "../../plugin/client.js";
import type { PluginProcess } from "../../plugin/launch.js";
import { checkRequest } from "../../plugin/request-checks.js";
import { crashReport } from "../../protocol/log-lines.js";
import { findMethod, type Method } from "../../protocol/methods.js";
import { diagnosticLines, sideLines } from "../../render/call.js";
import { secretsInCall } from "../../secrets/collect.js";
import { maskDecodedCall } from "../../secrets/mask-records.js";
import { Masker } from "../../secrets/masker.js";
import { SecretSet } from "../../secrets/secret-set.js";
import { unmaskMessage } from "../../secrets/stand-ins.js";
import { recordingToRead } from "../../store/location.js";
import { readSecrets } from "../../store/secret-index.js";
import { decodeText, inFile, readText } from "../../system/files.js";
import { within } from "../../system/timers.js";
import { parseJson, printJson } from "../../values/json.js";
import { fromNotation } from "../../values/notation.js";
import { exact } from "../../values/plain.js";
import { object, type Value } from "../../values/value.js";
import { LiveState } from "../../verify/live-state.js";
import { dbOption, describe, wholeNumber } from "../options.js";
import { EXIT, print, remark, widthOf } from "../output.js";
import { BINARY_HELP, withProvider } from "../provider.js";
import { namedSecrets, type SecretOptions, withSecretOptions } from "../reading.js";

interface Options extends SecretOptions {
  readonly db?: string;
  readonly data?: string;
  readonly providerConfig?: string;
  readonly from?: number;
  readonly json?: boolean;
}

/** A recorded call to start from. */
interface RecordedCall {
  /** With its real values. */
  readonly decoded: DecodedCall;
  /** All the secrets of its recording, which the answer may repeat. */
  readonly secrets: readonly SecretRecord[];
}

/** How long to wait, after a call has failed, to see whether the provider crashed. */
const CRASH_WAIT_MS = 1000;
const STDIN_FD = 0;

/** The text of an argument: stdin for `-`, a file's contents for `@FILE`, and otherwise the argument itself. */
function readArgument(argument: string): string {
  if (argument === "-") return decodeText(readFileSync(STDIN_FD));
  return argument.startsWith("@") ? readText(argument.slice(1)) : argument;
}

/** Reads an argument that must be a JSON object. `label` names it in errors. */
function readObject(label: string, argument: string): Value {
  const text = readArgument(argument);
  const value = inFile(label, () => fromNotation(parseJson(text, { edited: true })));
  if (value.kind !== "object") throw new TfwireError(`${label} must be a JSON object`);
  return value;
}

/** Merges objects key by key, so that one attribute of a recorded request can be changed. Anything else is replaced. */
function deepMerge(base: Value | undefined, changes: Value): Value {
  if (!base || !("entries" in base) || !("entries" in changes)) return changes;
  const entries = new Map(base.entries);
  for (const [name, change] of changes.entries) entries.set(name, deepMerge(base.entries.get(name), change));
  return { kind: "object", entries };
}

async function readRecorded(id: number, db: string | undefined): Promise<RecordedCall> {
  const recording = await openIndexed(recordingToRead(db));
  try {
    const decoded = recording.decode(requireCall(recording, id));
    const request = decoded.request.map((message) =>
      unmaskMessage(decoded.context, "request", message, () => undefined),
    );
    return { decoded: { ...decoded, request }, secrets: readSecrets(recording) };
  } finally {
    recording.close();
  }
}

/** The request of a recorded call, fitted to the schema of the build that it will be sent to. */
function fitRecordedRequest(recorded: DecodedCall, client: ProviderClient, method: Method): Value {
  const context = { method, schemas: client.schemas, typeName: recorded.context.typeName };
  return new LiveState().requestFor(recorded, context);
}

/** Tells the method from the request. With `--from` the method may be left out, and the request then comes first. */
function splitArguments(
  first: string | undefined,
  second: string | undefined,
  { from, data = second }: Options,
): { methodName?: string; requestArgument?: string } {
  const startsWithRequest = from !== undefined && data === undefined && /^[{@-]/.test(first ?? "");
  return startsWithRequest ? { requestArgument: first } : { methodName: first, requestArgument: data };
}

/** Prints the call's response, and sets the exit status. Without a masker, secrets are shown. */
async function report(
  result: DecodedCall,
  plugin: PluginProcess,
  masker: Masker | undefined,
  json: boolean | undefined,
): Promise<void> {
  const mask = (text: string): string => masker?.text(text) ?? text;
  const shown: DecodedCall = masker ? maskDecodedCall(masker, result) : result;
  const { call } = shown;

  process.exitCode = hasSucceeded(result.call) ? EXIT.ok : EXIT.findings;
  if (json) await print([printJson(callJson(shown))]);
  else await print([...sideLines(shown, "response"), ...diagnosticLines(shown, widthOf())]);
  if (call.status === "OK") return;

  const failure = `${call.method.name} failed with ${call.status}: ${call.statusMessage}`;
  const exit = await within(CRASH_WAIT_MS, plugin.exited);
  const crash = exit ? crashReport(plugin.stderr) : undefined;
  remark(crash ? `${failure}\n${mask(crash)}` : failure);
}

async function run(
  spec: string,
  first: string | undefined,
  second: string | undefined,
  options: Options,
): Promise<void> {
  const { from, providerConfig } = options;
  const { methodName, requestArgument } = splitArguments(first, second, options);
  const given = requestArgument === undefined ? object({}) : readObject("the request", requestArgument);
  const settings = providerConfig === undefined ? undefined : readObject("--provider-config", providerConfig);
  const recorded = from === undefined ? undefined : await readRecorded(from, options.db);
  const name = methodName ?? recorded?.decoded.call.method.name;
  if (!name) {
    throw new TfwireError(
      "no method was given",
      "Name one, such as plan or PlanResourceChange, or start from a recorded call with --from ID.",
    );
  }

  await withProvider(spec, async (client) => {
    const { protocol, schemas } = client;
    const chosen = chooseMethod(name, { protocol, schemas, request: given, recorded: recorded?.decoded.call });
    const method = client.method(chosen.name);
    const request = recorded ? deepMerge(fitRecordedRequest(recorded.decoded, client, method), given) : given;
    // Core has sent the recorded request as it is, and a recording leaves out the fields that were empty.
    const isAsRecorded = method.kind === recorded?.decoded.call.method.kind && requestArgument === undefined;
    if (!isAsRecorded) checkRequest(method, schemas, request);
    if (!findMethod(name, protocol)) remark(`calling ${method.name}`);

    const configured = settings && (await client.call("ConfigureProvider", { config: exact(settings) }));
    // If configuring fails, that call is reported, and the one asked for is not made.
    const result =
      configured && !hasSucceeded(configured.call) ? configured : await client.call(method.name, exact(request));

    const calls = configured && configured !== result ? [configured, result] : [result];
    const secrets = [...(recorded?.secrets ?? []), ...calls.flatMap(secretsInCall)];
    const masker = options.reveal ? undefined : new Masker(new SecretSet(secrets, namedSecrets(options)));
    await report(result, client.plugin, masker, options.json);
  });
}

export function register(program: Command): void {
  withSecretOptions(
    describe(
      program.command("call"),
      "send one call, written as JSON, and print the decoded answer",
      `tfwire call hashicorp/random@3.6.1 plan '{"type_name":"random_id","config":{"byte_length":4}}'`,
      `tfwire call ./terraform-provider-random --from 23 '{"config":{"result_count":1}}'`,
    )
      .argument("<binary>", BINARY_HELP)
      .argument("[method]", "its name in protocol 5 or 6, or a part such as plan (default: that of the --from call)")
      .argument("[request]", "JSON with the protobuf field names, @FILE, or - for stdin")
      .option("-d, --data <request>", "the same as the last argument")
      .option("--provider-config <json>", "first configure the provider with this JSON or @FILE")
      .option("--from <call>", "start from this recorded call's request", wholeNumber)
      .addOption(dbOption())
      .option("--json", "print the call as `calls --json` does"),
  ).action(run);
}
