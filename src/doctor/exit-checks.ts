/** The checks of how a provider stops: StopProvider, SIGINT and Shutdown. */
import { EXIT_GRACE_MS } from "../plugin/launch.js";
import { within } from "../system/timers.js";
import type { ProviderUnderTest } from "./provider-under-test.js";
import { type CheckResult, failed, ok, warning } from "./result.js";

/** A provider that is still running this long after SIGINT is taken to ignore it. */
const SIGINT_WAIT_MS = 300;
const SHUTDOWN_TIMEOUT_MS = EXIT_GRACE_MS * 2;

export async function checkStop(provider: ProviderUnderTest): Promise<CheckResult> {
  const { status } = await provider.send("StopProvider");
  if (status === "OK") return ok("it answers");
  return warning(`Stop ends with ${status}`, "Cancel the calls in flight, and answer at once with an empty message.");
}

export async function checkSigint({ plugin }: ProviderUnderTest): Promise<CheckResult> {
  plugin.signal("SIGINT");
  const exit = await within(SIGINT_WAIT_MS, plugin.exited);
  if (!exit) return ok("it is ignored");
  return warning(
    "it exits on SIGINT",
    "Ignore SIGINT. Ctrl-C reaches the whole process group, and core needs the provider in order to stop cleanly.",
  );
}

export async function checkShutdown(provider: ProviderUnderTest): Promise<CheckResult> {
  const { path } = provider.method("Shutdown");
  const { status } = await provider.send("Shutdown", { timeoutMs: SHUTDOWN_TIMEOUT_MS });
  provider.disconnect();
  if (status === "DEADLINE_EXCEEDED") {
    return failed("it never answers Shutdown, and core would wait for ever", `Serve ${path}: answer, or just exit.`);
  }
  const exit = await within(EXIT_GRACE_MS, provider.plugin.exited);
  if (exit) return ok("it exits");
  return warning(
    "it does not exit after Shutdown, so core waits 2 s for each launch and then kills it",
    `Serve ${path}, and exit when it is called.`,
  );
}
