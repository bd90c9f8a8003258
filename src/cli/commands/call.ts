import { readFileSync } from "node:fs";
import type { Command } from "commander";
import { TfwireError } from "../../errors.js";
import { openIndexed } from "../../fixture/open.js";
import { callJson } from "../../model/json.js";
import type { DecodedCall, SecretRecord } from "../../model/records.js";
import { requireCall } from "../../model/selection.js";
import type { ProviderClient } from "../../plugin/client.js";
import { crashReport } from "../../protocol/log-lines.js";
import { diagnosticLines, sideLines } from "../../render/call.js";
import { secretsInCall } from "../../secrets/collect.js";
import { Masker } from "../../secrets/masker.js";
import { SecretSet } from "../../secrets/secret-set.js";
import { unmaskMessage } from "../../secrets/stand-ins.js";
import { recordingToRead } from "../../store/location.js";
import { decodeText, inFile, readText } from "../../system/files.js";
import { within } from "../../system/timers.js";
import { parseJson, printJson } from "../../values/json.js";
import { fromNotation } from "../../values/notation.js";
import { exact } from "../../values/plain.js";
import { entriesOf, object, type Value, withMembers } from "../../values/value.js";
import { World } from "../../verify/world.js";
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

/** JSON as it is, from `@FILE`, or from stdin for `-`. */
function readObject(label: string, given: string): Value {
  const text = given === "-" ? decodeText(readFileSync(0)) : given.startsWith("@") ? readText(given.slice(1)) : given;
  const value = inFile(label, () => fromNotation(parseJson(text, { edited: true })));
  if (value.kind !== "object") throw new TfwireError(`${label} must be a JSON object`);
  return value;
}

/** Objects are merged key by key, so that one attribute of a recorded request can be changed. */
function merged(base: Value | undefined, changes: Value): Value {
  if (!base || !("entries" in base) || !("entries" in changes)) return changes;
  return withMembers(
    base,
    Object.fromEntries([...changes.entries].map(([name, member]) => [name, merged(entriesOf(base).get(name), member)])),
  );
}

/** The recorded call with its real values, and the secrets of its recording, which the answer may repeat. */
async function readRecorded(
  id: number,
  db: string | undefined,
): Promise<{ recorded: DecodedCall; secrets: SecretRecord[] }> {
  const recording = await openIndexed(recordingToRead(db));
  try {
    const decoded = recording.decode(requireCall(recording, id));
    const request = decoded.request.map((message) =>
      unmaskMessage(decoded.context, "request", message, () => undefined),
    );
    return { recorded: { ...decoded, request }, secrets: recording.secrets() };
  } finally {
    recording.close();
  }
}

/** Returns the calls that were made. The last is the one asked for, unless configuring failed. */
async function converse(
  client: ProviderClient,
  method: string,
  request: Value,
  settings: Value | undefined,
): Promise<DecodedCall[]> {
  const configured = settings && (await client.call("ConfigureProvider", { config: exact(settings) }));
  if (configured && (configured.call.failed || configured.call.status !== "OK")) return [configured];
  return [...(configured ? [configured] : []), await client.call(method, exact(request))];
}

async function run(spec: string, name: string | undefined, text: string | undefined, options: Options): Promise<void> {
  const { from, providerConfig, json, reveal, data = text } = options;
  const isJson = from !== undefined && data === undefined && /^[{@-]/.test(name ?? "");
  const [method, body] = isJson ? [undefined, name] : [name, data];
  const given = body === undefined ? object({}) : readObject("the request", body);
  const settings = providerConfig === undefined ? undefined : readObject("--provider-config", providerConfig);
  const { recorded, secrets = [] } = from === undefined ? {} : await readRecorded(from, options.db);
  const methodName = method ?? recorded?.call.method.name;
  if (!methodName)
    throw new TfwireError(
      "which method?",
      "Name one, such as PlanResourceChange, or start from a recorded call with --from ID.",
    );

  await withProvider(spec, async (client) => {
    const context = {
      method: client.method(methodName),
      schemas: client.schemas,
      typeName: recorded?.context.typeName ?? "",
    };
    const calls = await converse(
      client,
      methodName,
      merged(recorded && new World().requestFor(recorded, context), given),
      settings,
    );
    const masker = reveal
      ? undefined
      : new Masker(new SecretSet([...secrets, ...calls.flatMap(secretsInCall)], namedSecrets(options)));
    const last = calls.at(-1) as DecodedCall;
    const call = { ...last.call, statusMessage: masker?.text(last.call.statusMessage) ?? last.call.statusMessage };
    const shown = { ...(masker?.call(last) ?? last), call };

    process.exitCode = call.status === "OK" && !call.failed ? EXIT.ok : EXIT.findings;
    await print(
      json ? [printJson(callJson(shown))] : [...sideLines(shown, "response"), ...diagnosticLines(shown, widthOf())],
    );
    if (call.status === "OK") return;
    const panic = (await within(1000, client.plugin.exited)) && crashReport(client.plugin.stderr);
    remark(
      `${call.method.name} failed with ${call.status}: ${call.statusMessage}${panic ? `\n${masker?.text(panic) ?? panic}` : ""}`,
    );
  });
}

export function register(program: Command): void {
  withSecretOptions(
    describe(
      program.command("call"),
      "send one call, written as JSON, and print the decoded answer",
      `tfwire call hashicorp/random@3.6.1 PlanResourceChange '{"type_name":"random_id","config":{"byte_length":4}}'`,
      `tfwire call ./terraform-provider-random --from 23 '{"config":{"result_count":1}}'`,
    )
      .argument("<binary>", BINARY_HELP)
      .argument("[method]", "by either protocol's name (default: that of the --from call)")
      .argument("[request]", "JSON by protobuf field names, @FILE, or - for stdin")
      .option("-d, --data <request>", "the same as the last argument")
      .option("--provider-config <json>", "configure the provider with this first; also @FILE")
      .option("--from <call>", "start from this recorded call's request", wholeNumber)
      .addOption(dbOption())
      .option("--json", "print the call as `calls --json` does"),
  ).action(run);
}
