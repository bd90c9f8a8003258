import { actionOf } from "../analysis/rules/action.js";
import { checkAnswer } from "../analysis/rules/answers.js";
import { checkFinalPlan } from "../analysis/rules/final-plan.js";
import { violation } from "../analysis/rules/observe.js";
import { reasonOf, TfwireError } from "../errors.js";
import { ignoredPaths } from "../fixture/ignore-rules.js";
import type { Fixture } from "../fixture/read.js";
import type { Observation } from "../model/findings.js";
import type { Call, DecodedCall, SecretRecord } from "../model/records.js";
import type { ProviderClient } from "../plugin/client.js";
import { crashReport } from "../protocol/log-lines.js";
import { findMethod } from "../protocol/methods.js";
import { type CallContext, findSlot, type Side } from "../protocol/slots.js";
import { formatExit } from "../render/units.js";
import { secretsInCall } from "../secrets/collect.js";
import { unmaskMessage } from "../secrets/stand-ins.js";
import type { Environment } from "../system/files.js";
import { within } from "../system/timers.js";
import { isWithin } from "../values/path.js";
import { exact } from "../values/plain.js";
import { secretsOfValue } from "../values/template.js";
import { get, NULL, number, string, type Value, withMembers } from "../values/value.js";
import { excuseFor } from "./excuses.js";
import { lostAttributes } from "./fit.js";
import type { RecordedFaults } from "./recorded-faults.js";
import { LIVE, regressions } from "./regressions.js";
import type { Settings } from "./settings.js";
import { World } from "./world.js";

/** Plays core: sends a fixture's requests to a live provider, one at a time, and judges the answers. */
export class Verifier {
  readonly observed: {
    observation: Observation;
    recorded: DecodedCall;
    live: DecodedCall | undefined;
    calls: number[];
  }[] = [];
  readonly sent = new Set<number>();
  readonly secrets: SecretRecord[] = [];
  private readonly world = new World();
  /** Stories whose object this run has made or changed. */
  private readonly applied = new Set<number | null>();
  /** Each story's last live plan, to hold its re-plan against. */
  private readonly plans = new Map<number | null, { id: number; live: DecodedCall }>();
  /** Stories whose live course has left the recorded one, so that the rest of them would mean nothing. */
  private readonly abandoned = new Set<number | null>();

  constructor(
    private readonly fixture: Fixture,
    private readonly faults: RecordedFaults,
    private readonly settings: Settings,
    private readonly env: Environment,
  ) {}

  /** Returns false if the provider can take no more calls. */
  async play(masked: DecodedCall, client: ProviderClient, isSent: boolean): Promise<boolean> {
    const { call } = masked;
    if (call.story !== null && this.abandoned.has(call.story)) return true;
    const supplied = (id: number): string | undefined => this.env[`TFWIRE_SECRET_${id}`];
    const unmask = (side: Side): Value[] =>
      masked[side].map((message) => unmaskMessage(masked.context, side, message, supplied));
    const recorded: DecodedCall = { ...masked, request: unmask("request"), response: unmask("response") };
    const method = findMethod(call.method.name, client.protocol);
    const context: CallContext = { method: method ?? call.method, schemas: client.schemas, typeName: call.typeName };
    if (!isSent) {
      this.world.assume(recorded, context);
      return true;
    }

    const note = (observations: readonly Observation[], live?: DecodedCall, calls = [call.id]): void => {
      this.observed.push(...observations.map((observation) => ({ observation, recorded, live, calls })));
      if (observations.some(endsStory)) this.abandoned.add(call.story);
    };
    let live: DecodedCall;
    try {
      if (!method || !findSlot(context, "result"))
        throw new TfwireError(`it has no ${call.typeName || call.method.name}`);
      const source =
        call.method.subject === "provider"
          ? {
              ...recorded,
              request: [withMembers(recorded.request[0] ?? NULL, { config: this.settings.apply(masked) })],
            }
          : recorded;
      const request = this.world.requestFor(source, context);
      const lost =
        call.method.role === "validate" ? lostAttributes(get(source.request[0], "config"), get(request, "config")) : [];
      note(
        lost.map((name) =>
          violation(
            { rule: "changed-answer" },
            `The configuration sets .${name}, which this build lacks or has with another type.`,
            { path: [name] },
          ),
        ),
      );
      live = await client.call(method.name, exact(request));
    } catch (error) {
      if (!(error instanceof TfwireError)) throw error;
      note([
        violation({ rule: "changed-answer" }, `${call.method.name} cannot be sent to this build: ${reasonOf(error)}.`),
      ]);
      return call.method.role !== "configure";
    }

    this.sent.add(call.id);
    this.secrets.push(...secretsInCall(live));
    if (live.call.status !== "OK") {
      const failure = await describeFailure(live.call, client);
      note([failure], live);
      return failure.rule !== "crash";
    }
    const excuse =
      this.faults.isHealthy(call) &&
      call.method.role !== "configure" &&
      excuseFor(recorded, live, this.applied.has(call.story));
    if (excuse) {
      note([excuse], live);
      return true;
    }
    if (call.method.kind === "ApplyResourceChange") this.applied.add(call.story);

    const broken = checkAnswer(live, { isReplacementPlan: call.step === "replacement plan" });
    note(broken, live);
    if (broken.some(({ severity }) => severity === "error")) return call.method.role !== "configure";
    if (call.step === "re-plan") this.checkReplan(call, live, note);
    else if (call.step === "plan" || call.step === "replacement plan")
      this.plans.set(call.story, { id: call.id, live });

    if (this.faults.isHealthy(call)) {
      const ignored = ignoredPaths(this.fixture.ignore, context);
      const isFaithful = masked.request.every((message) => secretsOfValue(message).length === 0);
      note(
        regressions(recorded, live, isFaithful).filter(
          ({ path = [] }) => !ignored.some((each) => isWithin(path, each)),
        ),
        live,
      );
    } else if (call.step === "plan") {
      this.faults.notePlan(call, actionOf(recorded), actionOf(live));
      if (actionOf(recorded) !== actionOf(live)) this.abandoned.add(call.story);
    }
    this.world.learn(recorded, live);
    return true;
  }

  private checkReplan(
    call: Call,
    live: DecodedCall,
    note: (observations: Observation[], live: DecodedCall, calls: number[]) => void,
  ): void {
    const first = this.plans.get(call.story);
    // A configuration that changed between the two is no fault of any build.
    if (first && actionOf(first.live) !== "replace")
      note(
        checkFinalPlan(first.live, live).filter(({ blame }) => blame === "provider"),
        live,
        [first.id, call.id],
      );
  }
}

/** After a mere change of value, later calls still show what that change does to existing objects. */
function endsStory({ rule, severity, actual }: Observation): boolean {
  return rule === "not-checked" || (severity === "error" && actual?.label !== LIVE);
}

async function describeFailure(
  { method, status, statusMessage }: Call,
  { plugin }: ProviderClient,
): Promise<Observation> {
  const exit = await within(
    status === "UNAVAILABLE" || status === "INTERNAL" || status === "CANCELLED" ? 1000 : 0,
    plugin.exited,
  );
  if (!exit)
    return violation({ rule: "rpc-error" }, `${method.name} failed with ${status}: ${statusMessage}`, {
      details: { status: string(status) },
    });
  const panic = crashReport(plugin.stderr);
  return violation(
    { rule: "crash" },
    `The provider crashed in ${method.name} (${formatExit(exit)})${panic ? `: ${panic.split("\n")[0]}` : ""}.`,
    {
      details: {
        [panic ? "panic" : "stderr"]: string(panic ?? plugin.stderr),
        exit_status: exit.exitCode === null ? NULL : number(exit.exitCode),
      },
    },
  );
}
