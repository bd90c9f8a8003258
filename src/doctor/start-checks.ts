/** The checks of a provider's start-up, up to its handshake line. */

import { launchPlugin, type PluginProcess, type PluginStart } from "../plugin/launch.js";
import {
  type Endpoint,
  HANDSHAKE_FIELDS,
  type HandshakeField,
  isFault,
  MAGIC_COOKIE,
  MIN_HANDSHAKE_FIELDS,
  splitHandshake,
} from "../protocol/handshake.js";
import { crashReport, exitReason } from "../protocol/log-lines.js";
import { inOneLine } from "../render/layout.js";
import type { ProviderUnderTest } from "./provider-under-test.js";
import { type CheckResult, failed, ok, warning } from "./result.js";

/** The size of `sun_path` on each system, without its closing NUL. */
const MAX_MACOS_SOCKET_PATH_BYTES = 103;
const MAX_LINUX_SOCKET_PATH_BYTES = 107;

// How much of a provider's output is quoted.
const MAX_HANDSHAKE_CHARACTERS = 70;
const MAX_STRAY_CHARACTERS = 200;
const MAX_STDERR_CHARACTERS = 600;

export async function checkCookie(binary: string, timeoutMs: number): Promise<CheckResult> {
  const env = { ...process.env, TF_PLUGIN_MAGIC_COOKIE: undefined };
  const plugin = launchPlugin(binary, { env, handshakeTimeoutMs: timeoutMs });
  const { line } = await plugin.started;
  await plugin.stop();
  if (!line?.includes("|")) return ok("it declines to serve without the magic cookie");
  return warning(
    "it serves even without the magic cookie",
    "When TF_PLUGIN_MAGIC_COOKIE is missing or wrong, say that this is a plugin and exit with 1.",
  );
}

/** Checks that the provider prints a line in time, and that the line has the form of a handshake. */
export async function checkFirstLine({ plugin, start }: ProviderUnderTest): Promise<CheckResult> {
  const { line, handshake, timedOut } = start;
  if (timedOut && isFault(handshake)) return failed(handshake.problem, handshake.advice);
  if (line === null) return explainEarlyExit(plugin);

  const looksLikeHandshake = /^\s*\d*\|/.test(line) && splitHandshake(line).length >= MIN_HANDSHAKE_FIELDS;
  if (!looksLikeHandshake) {
    return failed(
      `there is stray output before the handshake: ${JSON.stringify(line.slice(0, MAX_STRAY_CHARACTERS))}`,
      "The first thing on stdout must be 1|6|unix|SOCKET|grpc|CERTIFICATE. Send everything else to stderr.",
    );
  }
  return ok(line.length > MAX_HANDSHAKE_CHARACTERS ? `${line.slice(0, MAX_HANDSHAKE_CHARACTERS)}…` : line);
}

/** A provider's stderr as one line. Of a crash report or a long text, only the line with the reason is kept. */
function quoteStderr(stderr: string): string {
  const isShortMessage = stderr.length <= MAX_STDERR_CHARACTERS && !crashReport(stderr);
  const quoted = isShortMessage ? stderr : (exitReason(stderr) ?? stderr);
  return inOneLine(quoted).slice(0, MAX_STDERR_CHARACTERS);
}

async function explainEarlyExit(plugin: PluginProcess): Promise<CheckResult> {
  const { exitCode, signal } = await plugin.exited;
  const ending = `it ended (${signal ?? `status ${exitCode}`}) before any handshake`;
  const stderr = quoteStderr(plugin.stderr);
  if (/cookie|is a plugin/i.test(stderr)) {
    return failed(
      `${ending}, refusing core's magic cookie: ${stderr}`,
      `Compare TF_PLUGIN_MAGIC_COOKIE with ${MAGIC_COOKIE.TF_PLUGIN_MAGIC_COOKIE}.`,
    );
  }
  const detail = stderr === "" ? ending : `${ending}: ${stderr}`;
  return failed(detail, "It must keep running, and print its handshake line on stdout.");
}

/** Fails if `field` is the first one at fault. Otherwise it shows the field's value. */
export function checkHandshakeField({ line, handshake }: PluginStart, field: HandshakeField): CheckResult {
  if (isFault(handshake) && handshake.field === field) return failed(handshake.problem, handshake.advice);
  if (field === "certificate") return ok("unpadded base64 of DER");
  const values = splitHandshake(line ?? "");
  return ok(values[HANDSHAKE_FIELDS.indexOf(field)] ?? "");
}

export function checkSocketPath({ network, address }: Endpoint): CheckResult {
  if (network === "tcp") return ok("not used: TCP");
  const length = Buffer.byteLength(address);
  if (length <= MAX_MACOS_SOCKET_PATH_BYTES) return ok(`${length} bytes`);

  const limits = `macOS takes ${MAX_MACOS_SOCKET_PATH_BYTES}, Linux ${MAX_LINUX_SOCKET_PATH_BYTES}`;
  const detail = `the socket path has ${length} bytes, and ${limits}`;
  const advice = "Use a short name, in PLUGIN_UNIX_SOCKET_DIR if that is set.";
  const worksHere = process.platform === "linux" && length <= MAX_LINUX_SOCKET_PATH_BYTES;
  return worksHere ? warning(detail, advice) : failed(detail, advice);
}
