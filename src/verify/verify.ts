/** Checks a build of a provider against a fixture: chooses the calls, launches the build, and collects the findings. */

import { basename } from "node:path";
import { adviceFor } from "../analysis/advice.js";
import { mergeRepeats } from "../analysis/analyse.js";
import { coresBySession } from "../analysis/sources.js";
import { only, unique } from "../collections.js";
import { TfwireError } from "../errors.js";
import { type Fixture, readFixture } from "../fixture/read.js";
import { fixtureRecording } from "../fixture/recording.js";
import type { Core } from "../model/core.js";
import type { Finding } from "../model/findings.js";
import type { DecodedCall } from "../model/records.js";
import { ProviderClient } from "../plugin/client.js";
import type { Method } from "../protocol/methods.js";
import { maskFinding } from "../secrets/mask-finding.js";
import { Masker } from "../secrets/masker.js";
import { SecretSet } from "../secrets/secret-set.js";
import { type Progress, updateIndex } from "../store/indexer.js";
import type { Environment } from "../system/files.js";
import { isProviderFileName } from "../terraform/installed.js";
import { isProviderNamed, isProvisioner, onBothRegistries } from "../terraform/provider-address.js";
import { RecordedFaults } from "./recorded-faults.js";
import { ProviderSettings } from "./settings.js";
import { type ObservationWithCalls, type ProviderStatus, Verifier } from "./verifier.js";

export interface VerifyOptions {
  /** The provider's executable. */
  readonly binary: string;
  /** Which of the fixture's providers it is a build of. Needed only if there are several, and the file's name does not say. */
  readonly address?: string;
  /** Also send reads and imports, which contact real infrastructure. */
  readonly read?: boolean;
  /** Also send reads, imports, and the calls that create, change and delete real objects. */
  readonly apply?: boolean;
  /** Provider settings by path, such as `{ password: "…" }`. Each masked one is needed, here or in the environment. */
  readonly settings?: Readonly<Record<string, string>>;
  /** Show secrets in the findings. */
  readonly reveal?: boolean;
  /** The provider's directory and environment. */
  readonly cwd?: string;
  readonly env?: Environment;
  /** Called when the options have been checked, before the first call is sent. */
  readonly onStart?: (provider: string) => void;
  readonly onProgress?: Progress;
}

export interface Verification {
  readonly provider: string;
  /** Whether no finding is an error. */
  readonly passed: boolean;
  /** Their call ids are those of the fixture. A recorded fault that is gone has the rule `fixed`. */
  readonly findings: readonly Finding[];
  /** How many calls were sent. */
  readonly sent: number;
  /** Recorded faults in calls that were not sent. */
  readonly unchecked: readonly Finding[];
}

function chooseProvider({ launches }: Fixture, { binary, address }: VerifyOptions): string {
  const providers = unique(launches.map(({ provider }) => provider)).filter((provider) => !isProvisioner(provider));
  const hint = `Give --provider ADDRESS=BINARY, with one of: ${providers.join(", ")}`;
  if (address) {
    const named = providers.find((provider) =>
      onBothRegistries(provider).some((name) => isProviderNamed(name, address)),
    );
    if (!named) throw new TfwireError(`the fixture has no provider ${address}`, hint);
    return named;
  }
  const inferred = providers.find((provider) => isProviderFileName(basename(binary), provider)) ?? only(providers);
  if (!inferred) throw new TfwireError("cannot tell which of the fixture's providers this is a build of", hint);
  return inferred;
}

interface AnalysedFixture {
  readonly calls: DecodedCall[];
  readonly faults: RecordedFaults;
  /** By session. */
  readonly cores: ReadonlyMap<number, Core>;
}

/** One provider's calls, linked into stories, and the faults in them. Schema calls and go-plugin's own are left out. */
function analyseFixture(fixture: Fixture, provider: string): AnalysedFixture {
  const recording = fixtureRecording(fixture);
  try {
    updateIndex(recording);
    const calls = [...recording.calls()]
      .filter((call) => call.provider === provider && call.method.subject)
      .map((call) => recording.decode(call));
    const findings = recording.findings().filter((finding) => finding.provider === provider);
    return {
      calls,
      faults: new RecordedFaults(findings, calls),
      cores: coresBySession({ sessions: recording.sessions() }),
    };
  } finally {
    recording.close();
  }
}

/** Whether the options allow a call to be sent. The calls of a state store never are. */
function maySend({ role, subject }: Method, { read = false, apply = false }: VerifyOptions): boolean {
  if (subject === "stateStore") return false;
  if (role === "change") return apply;
  if (role === "read") return read || apply;
  return role === "validate" || role === "configure" || role === "compute";
}

/**
 * Goes through the calls in recorded order. A provider is configured only once, so each recorded launch gets a process
 * of its own. The calls of different launches may interleave, and then several processes run at the same time.
 */
async function sendCalls(
  calls: readonly DecodedCall[],
  verifier: Verifier,
  provider: string,
  options: VerifyOptions,
): Promise<void> {
  const { binary, cwd, env, onProgress } = options;
  const lastCallByLaunch = new Map(calls.map(({ call }) => [call.launch, call.id]));
  const running = new Map<number, ProviderClient>();
  const finished = new Set<number>();

  const send = async (decoded: DecodedCall): Promise<void> => {
    const { id, launch, method } = decoded.call;
    const client = running.get(launch) ?? (await ProviderClient.launch(binary, { cwd, env, address: provider }));
    running.set(launch, client);
    let status: ProviderStatus = "usable";
    if (maySend(method, options)) status = await verifier.verify(decoded, client);
    else verifier.skip(decoded, client);

    if (status === "unusable" || id === lastCallByLaunch.get(launch)) {
      running.delete(launch);
      finished.add(launch);
      await client.close();
    }
  };
  // A recorded provider that never started has no calls, but the build must still show that it starts.
  if (calls.length === 0) await (await ProviderClient.launch(binary, { cwd, env, address: provider })).close();

  try {
    for (const [index, decoded] of calls.entries()) {
      if (!finished.has(decoded.call.launch)) await send(decoded);
      onProgress?.(index + 1, calls.length);
    }
  } finally {
    for (const client of running.values()) await client.close();
  }
}

function toFinding({ observation, call, firstPlan }: ObservationWithCalls): Finding {
  return {
    ...observation,
    session: call.session,
    launch: call.launch,
    provider: call.provider,
    typeName: call.typeName,
    story: call.story,
    address: call.address,
    likelyAddress: call.likelyAddress,
    source: call.source,
    test: call.test,
    call: call.id,
    calls: firstPlan === undefined ? [call.id] : [firstPlan, call.id],
    advice: adviceFor(observation),
  };
}

/** Checks a build of a provider against a fixture, with no Terraform. Without `read` or `apply`, it only validates and plans. */
export async function verifyFixture(path: string, options: VerifyOptions): Promise<Verification> {
  const env = options.env ?? process.env;
  const fixture = readFixture(path);
  const provider = chooseProvider(fixture, options);
  const { calls, faults, cores } = analyseFixture(fixture, provider);
  const settings = new ProviderSettings(options.settings ?? {}, env);
  // This throws if a masked setting is not supplied, which the user should learn before anything is sent.
  for (const decoded of calls) {
    if (decoded.call.method.subject === "provider") settings.configFor(decoded);
  }
  options.onStart?.(provider);

  const verifier = new Verifier(fixture.ignore, faults, settings, env, cores);
  await sendCalls(calls, verifier, provider, options);

  const supplied = [...settings.suppliedSecrets].map((text) => ({ text, reason: "supplied" }));
  const masker = new Masker(new SecretSet([...verifier.liveSecrets, ...supplied], {}, fixture.firstFreeSecret));
  const liveFindings = verifier.observed.map((observed) => {
    const finding = toFinding(observed);
    return options.reveal ? finding : maskFinding(masker, finding, observed.live);
  });
  const { findings, unchecked } = faults.outcome(mergeRepeats(liveFindings), verifier.sent, verifier.appliedStories);
  return {
    provider,
    passed: findings.every(({ severity }) => severity !== "error"),
    findings,
    sent: verifier.sent.size,
    unchecked,
  };
}
