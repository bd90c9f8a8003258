import { basename } from "node:path";
import { adviceFor } from "../analysis/advice.js";
import { mergeRepeats } from "../analysis/analyse.js";
import { groupBy, only, unique } from "../collections.js";
import { TfwireError } from "../errors.js";
import { type Fixture, readFixture } from "../fixture/read.js";
import { fixtureRecording } from "../fixture/recording.js";
import type { Finding } from "../model/findings.js";
import type { DecodedCall } from "../model/records.js";
import { ProviderClient } from "../plugin/client.js";
import type { Role } from "../protocol/methods.js";
import { maskFinding } from "../secrets/masked-recording.js";
import { Masker } from "../secrets/masker.js";
import { SecretSet } from "../secrets/secret-set.js";
import { type Progress, updateIndex } from "../store/indexer.js";
import type { Environment } from "../system/files.js";
import { isProviderFileName } from "../terraform/installed.js";
import { isProviderNamed, isProvisioner, onBothRegistries } from "../terraform/provider-address.js";
import { RecordedFaults } from "./recorded-faults.js";
import { Settings } from "./settings.js";
import { Verifier } from "./verifier.js";

export interface VerifyOptions {
  /** The provider's executable. */
  readonly binary: string;
  /** Which of the fixture's providers it is a build of. Needed only if that cannot be told. */
  readonly address?: string;
  /** Also send reads and imports, which reach the real world. */
  readonly read?: boolean;
  /** Also send those and the calls that change things. */
  readonly apply?: boolean;
  /** Provider settings by path, such as `{ password: "…" }`. Each masked one is needed, here or in the environment. */
  readonly settings?: Readonly<Record<string, string>>;
  readonly reveal?: boolean;
  /** The provider's directory and environment. */
  readonly cwd?: string;
  readonly env?: Environment;
  /** Called once everything is in order, before the first call is sent. */
  readonly onStart?: (provider: string) => void;
  readonly onProgress?: Progress;
}

export interface Verification {
  readonly provider: string;
  readonly passed: boolean;
  /** Their calls are the fixture's. A recorded fault that is gone has the rule `fixed`. */
  readonly findings: readonly Finding[];
  readonly sent: number;
  /** Recorded faults in calls that were not sent. */
  readonly unchecked: readonly Finding[];
}

function chooseProvider({ launches }: Fixture, { binary, address }: VerifyOptions): string {
  const all = unique(launches.map(({ provider }) => provider)).filter((provider) => !isProvisioner(provider));
  const byFile = all.filter((provider) => isProviderFileName(basename(binary), provider));
  const named = all.filter((provider) =>
    onBothRegistries(provider).some((name) => isProviderNamed(name, address ?? "")),
  );
  const chosen = address ? named[0] : (byFile[0] ?? only(all));
  if (chosen) return chosen;
  throw new TfwireError(
    address ? `the fixture has no provider ${address}` : "which of the fixture's providers is this a build of?",
    `Give --provider ADDRESS=BINARY, with one of: ${all.join(", ")}`,
  );
}

/** Checks a build of a provider against a fixture, with no Terraform. Without `read` or `apply`, it asks only what a plan does. */
export async function verifyFixture(path: string, options: VerifyOptions): Promise<Verification> {
  const { binary, read, apply, cwd, env, reveal } = options;
  const fixture = readFixture(path);
  const provider = chooseProvider(fixture, options);
  const recording = fixtureRecording(fixture);
  updateIndex(recording);
  const calls = [...recording.calls()]
    .filter((call) => call.provider === provider && call.method.subject)
    .map((call) => recording.decode(call));
  const faults = new RecordedFaults(
    recording.findings().filter((finding) => finding.provider === provider),
    calls,
  );
  recording.close();

  const roles: Role[] = [
    "validate",
    "configure",
    "compute",
    ...(read || apply ? ["read" as const] : []),
    ...(apply ? ["change" as const] : []),
  ];
  const isSent = ({ call }: DecodedCall): boolean =>
    roles.some((role) => role === call.method.role) && call.method.subject !== "stateStore";
  const settings = new Settings(options.settings ?? {}, env ?? process.env);
  for (const each of calls) if (each.call.method.subject === "provider") settings.apply(each);
  options.onStart?.(provider);

  const verifier = new Verifier(fixture, faults, settings, env ?? process.env);
  const launches = [...groupBy(calls, ({ call }) => call.launch).values()];
  let done = 0;
  // One process for each that was recorded, since a provider is configured only once. Their calls may interleave.
  const clients = new Map<number, ProviderClient | undefined>();
  const lastCalls = new Set(launches.map((launch) => launch.at(-1)));
  try {
    for (const each of calls) {
      const { launch } = each.call;
      if (!clients.has(launch))
        clients.set(launch, await ProviderClient.launch(binary, { cwd, env, address: provider }));
      const client = clients.get(launch);
      const isUsable = client && (await verifier.play(each, client, isSent(each)));
      if (!isUsable || lastCalls.has(each)) {
        clients.set(launch, undefined);
        await client?.close();
      }
      options.onProgress?.(++done, calls.length);
    }
  } finally {
    for (const client of clients.values()) await client?.close();
  }

  const masker = new Masker(
    new SecretSet(
      [...verifier.secrets, ...settings.secrets.map((text) => ({ text, reason: "supplied" }))],
      {},
      fixture.firstFreeSecret,
    ),
  );
  const live = verifier.observed.map(({ observation, recorded: { call }, live: answer, calls: ids }): Finding => {
    const { session, launch, typeName, story, address, id } = call;
    const finding = {
      ...observation,
      session,
      launch,
      provider,
      typeName,
      story,
      address,
      call: id,
      calls: ids,
      advice: adviceFor(observation),
    };
    return reveal ? finding : maskFinding(masker, finding, answer);
  });
  const { findings, unchecked } = faults.settle(mergeRepeats(live), verifier.sent);
  return {
    provider,
    passed: findings.every(({ severity }) => severity !== "error"),
    findings,
    sent: verifier.sent.size,
    unchecked,
  };
}
