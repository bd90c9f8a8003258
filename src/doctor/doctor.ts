/**
 * `tfwire doctor`: takes a provider through each step of the protocol, and reports the first one that it gets wrong.
 */
import { HANDSHAKE_FIELDS } from "../protocol/handshake.js";
import { checkSchema, checkValueEncoding } from "./call-checks.js";
import { checkShutdown, checkSigint, checkStop } from "./exit-checks.js";
import { ProviderUnderTest } from "./provider-under-test.js";
import { type CheckResult, SKIPPED } from "./result.js";
import { checkCookie, checkFirstLine, checkHandshakeField, checkSocketPath } from "./start-checks.js";
import { checkAlpn, checkCertificate, checkListening, checkTls } from "./tls-checks.js";

export interface Check extends CheckResult {
  readonly name: string;
}

interface Step {
  readonly name: string;
  readonly run: (provider: ProviderUnderTest) => CheckResult | Promise<CheckResult>;
  /** Set if a warning from this step may mean that the provider has exited. The next step then gets a new launch. */
  readonly mayEndLaunch?: boolean;
}

/** The multiplexing field has no step, because any value of it is accepted. */
const FIELD_STEPS = HANDSHAKE_FIELDS.filter((field) => field !== "multiplexing").map(
  (field): Step => ({ name: field, run: ({ start }) => checkHandshakeField(start, field) }),
);

/** In the order in which core would run into a fault. */
const STEPS: readonly Step[] = [
  { name: "first line", run: checkFirstLine },
  ...FIELD_STEPS,
  { name: "socket path", run: ({ handshake }) => checkSocketPath(handshake) },
  { name: "certificate names", run: checkCertificate },
  { name: "listening", run: ({ handshake }) => checkListening(handshake) },
  { name: "TLS", run: checkTls },
  { name: "ALPN", run: checkAlpn },
  { name: "schema", run: checkSchema },
  { name: "value encoding", run: checkValueEncoding },
  { name: "stop", run: checkStop, mayEndLaunch: true },
  { name: "SIGINT", run: checkSigint, mayEndLaunch: true },
  { name: "shutdown", run: checkShutdown },
];

/** Yields each check as it is made. After a failure the rest are skipped, so that each fault is reported once. */
export async function* runChecks(binary: string, timeoutMs: number): AsyncGenerator<Check> {
  // This check needs a launch of its own, without the cookie.
  yield { name: "cookie", ...(await checkCookie(binary, timeoutMs)) };

  // Core's client certificate is on the P-521 curve.
  const launch = () => ProviderUnderTest.launch(binary, timeoutMs, "P-521");
  let provider = await launch();
  try {
    let canContinue = true;
    for (const { name, run, mayEndLaunch } of STEPS) {
      const result: CheckResult = canContinue ? await run(provider) : SKIPPED;
      yield { name, ...result };
      if (result.status === "failed") canContinue = false;
      if (result.status === "warning" && mayEndLaunch) {
        await provider.close();
        provider = await launch();
        canContinue = await provider.isServing();
      }
    }
  } finally {
    await provider.close();
  }
}
