import { adviceFor } from "../analysis/advice.js";
import { mergeRepeats } from "../analysis/analyse.js";
import type { Fixture } from "../fixture/read.js";
import type { Finding, Observation } from "../model/findings.js";
import type { DecodedCall } from "../model/records.js";
import { NO_SUBJECT } from "../model/subject.js";
import { ProviderClient } from "../plugin/client.js";
import { secretsInCall } from "../secrets/collect.js";
import { maskFinding } from "../secrets/mask-finding.js";
import { Masker } from "../secrets/masker.js";
import { SecretSet } from "../secrets/secret-set.js";
import type { Environment } from "../system/files.js";
import { versionInName } from "../terraform/installed.js";
import {
  type ApplyPreview,
  plannedActions,
  type StandingObject,
  shownSettings,
  standingObject,
  withSettings,
} from "./apply-preview.js";
import { outcomeOf } from "./outcome.js";
import { RecordedCalls } from "./recorded-calls.js";
import { RecordedFaults } from "./recorded-faults.js";
import { schemaProblems, sendCalls } from "./send-calls.js";
import { ProviderSettings } from "./settings.js";
import { SuppliedSecrets } from "./supplied-secrets.js";
import type { Verification, VerifyOptions } from "./verification.js";
import { type ObservationWithCalls, Verifier } from "./verifier.js";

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

/** A finding about the build as a whole. It is put at the fixture's last launch. */
function buildFinding(observation: Observation, provider: string, { launches }: RecordedCalls): Finding {
  const { id: launch = 0, session = 0 } = launches.at(-1) ?? {};
  const place = { session, launch, provider, typeName: "", story: null, call: null, calls: [] };
  return { ...observation, ...NO_SUBJECT, ...place, advice: adviceFor(observation) };
}

export class VerifyRun {
  private readonly recorded: RecordedCalls;
  private readonly faults: RecordedFaults;
  private readonly settings: ProviderSettings;
  private readonly secrets: SuppliedSecrets;
  private readonly verifier: Verifier;
  /** The calls that are for this build. */
  private readonly calls: readonly DecodedCall[];
  /** The calls to the provider itself, with the user's settings. */
  private readonly settingsCalls: readonly DecodedCall[];
  private schemaProblems: Observation[] | undefined;

  /** Throws if a masked setting is not supplied, which the user should learn before anything is sent. */
  constructor(
    private readonly fixture: Fixture,
    private readonly provider: string,
    private readonly options: VerifyOptions,
  ) {
    const env = options.env ?? process.env;
    const recorded = RecordedCalls.of(fixture, provider);
    const faults = new RecordedFaults(recorded);
    const settings = new ProviderSettings(options.settings ?? {}, env);
    const secrets = new SuppliedSecrets(env, fixture.standIns);
    this.recorded = recorded;
    this.faults = faults;
    this.settings = settings;
    this.secrets = secrets;
    this.verifier = new Verifier({ recorded, faults, settings, secrets, ignore: fixture.ignore });
    this.calls = recorded.calls.filter(({ call }) => !faults.isSuperseded(call));
    this.settingsCalls = this.calls
      .filter(({ call }) => call.method.subject === "provider")
      .map((masked) => withSettings(masked, settings));
    for (const { call } of recorded.calls) {
      if (faults.isSuperseded(call)) this.verifier.calls.skipped.set(call.id, { reason: "superseded" });
    }
  }

  preview(): ApplyPreview {
    const { provider, calls, settings } = this;
    const masker = this.masker();
    return { provider, actions: plannedActions(calls, masker), settings: shownSettings(calls, settings, masker) };
  }

  async send(env: Environment | undefined): Promise<void> {
    const { binary, cwd } = this.options;
    const start = async (): Promise<ProviderClient> => {
      const client = await ProviderClient.launch(binary, { cwd, env, address: this.provider });
      this.schemaProblems ??= schemaProblems(client, this.recorded.coreOf(this.recorded.launches.at(-1)?.session ?? 0));
      return client;
    };
    // A recorded provider that never started has no calls, but the build must still show that it starts.
    if (this.calls.length === 0) await (await start()).close();
    await sendCalls(this.calls, this.verifier, start, this.options);
  }

  standing(masker: Masker = this.masker()): StandingObject[] {
    return this.verifier.created.standing.map((created) => standingObject(created, masker));
  }

  result(): Verification {
    const { provider, recorded, faults, verifier, options } = this;
    const masker = this.masker();
    const mask = (finding: Finding, decoded: DecodedCall | undefined): Finding =>
      options.reveal ? finding : maskFinding(masker, finding, decoded);
    const findings = mergeRepeats([
      ...(this.schemaProblems ?? []).map((problem) => mask(buildFinding(problem, provider, recorded), undefined)),
      ...verifier.observed.map((observed) => mask(toFinding(observed), observed.live)),
    ]);
    const run = { recorded, faults, calls: verifier.calls, findings, version: versionInName(options.binary) };
    const outcome = outcomeOf(run, (fault) => (this.fixture.isMasked ? fault : mask(fault, recorded.get(fault.call))));

    const isComplete = outcome.verdict === "passed" && outcome.unsent.every(({ isUnchecked }) => !isUnchecked);
    const verdict = options.strict && !isComplete ? "failed" : outcome.verdict;
    return {
      ...outcome,
      provider,
      verdict,
      passed: verdict !== "failed",
      sent: verifier.calls.sent.size,
      unchecked: outcome.faults.filter(({ status }) => status === "unchecked").map(({ fault }) => fault),
      standing: this.standing(masker),
    };
  }

  /** Masks what the user has supplied, and the secrets in the calls so far. */
  private masker(): Masker {
    const { fixture, recorded, settings, secrets, verifier } = this;
    const supplied = [...settings.suppliedSecrets, ...secrets.used].map((text) => ({ text, reason: "supplied" }));
    const calls = [
      ...this.settingsCalls,
      ...(fixture.isMasked ? [] : recorded.calls),
      ...[...verifier.calls.sent.values()].map(({ live }) => live),
    ];
    return new Masker(new SecretSet([...calls.flatMap(secretsInCall), ...supplied], {}, fixture.firstFreeSecret));
  }
}
