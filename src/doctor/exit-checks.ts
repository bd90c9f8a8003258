/** The checks of how a provider stops: StopProvider, SIGINT and Shutdown. */
import { hasTimedOut } from "../plugin/channel.js";
import { EXIT_GRACE_MS } from "../plugin/launch.js";
import { within } from "../system/timers.js";
import type { ProviderUnderTest } from "./provider-under-test.js";
import { type CheckResult, failed, ok, warning } from "./result.js";

/** A provider that still serves this long after Stop or SIGINT is taken to go on serving. */
const REACTION_WAIT_MS = 300;
const SHUTDOWN_TIMEOUT_MS = EXIT_GRACE_MS * 2;

async function goesOnServing(provider: ProviderUnderTest): Promise<boolean> {
  const exit = await within(REACTION_WAIT_MS, provider.plugin.exited);
  return !exit && provider.isServing();
}

export async function checkStop(provider: ProviderUnderTest): Promise<CheckResult> {
  const { status } = await provider.send("StopProvider");
  if (!(await goesOnServing(provider))) {
    return warning(
      "it stops serving on Stop",
      "Go on serving until Shutdown. Core still waits for the calls in flight, to save what they have created.",
    );
  }
  if (status === "OK") return ok("it answers");
  return warning(`Stop ends with ${status}`, "Cancel the calls in flight, and answer at once with an empty message.");
}

export async function checkSigint(provider: ProviderUnderTest): Promise<CheckResult> {
  provider.plugin.signal("SIGINT");
  if (await goesOnServing(provider)) return ok("it is ignored");
  return warning(
    "it exits on SIGINT",
    "Ignore SIGINT. Ctrl-C reaches the whole process group, and core needs the provider in order to stop cleanly.",
  );
}

export async function checkShutdown(provider: ProviderUnderTest): Promise<CheckResult> {
  const { path } = provider.method("Shutdown");
  const answer = await provider.send("Shutdown", { timeoutMs: SHUTDOWN_TIMEOUT_MS });
  provider.disconnect();
  if (hasTimedOut(answer)) {
    return failed("it never answers Shutdown, and core would wait for ever", `Serve ${path}: answer, or just exit.`);
  }
  const exit = await within(EXIT_GRACE_MS, provider.plugin.exited);
  if (exit) return ok("it exits");
  return warning(
    "it does not exit after Shutdown, so core waits 2 s for each launch and then kills it",
    `Serve ${path}, and exit when it is called.`,
  );
}
