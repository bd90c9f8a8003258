import { PluginProcess } from "../plugin/launch.js";
import { isFault, MAGIC_COOKIE, parseHandshake } from "../protocol/handshake.js";
import { within } from "../system/timers.js";
import type { Step } from "./examination.js";

/** `sun_path` on macOS, less its NUL. Linux has four more. */
const MAX_SOCKET_PATH_BYTES = 103;

export const cookie: Step = async ({ binary, directory, timeoutMs }) => {
  const plugin = new PluginProcess(binary, {
    env: { ...process.env, TF_PLUGIN_MAGIC_COOKIE: undefined },
    socketDirectory: directory,
  });
  const line = await within(timeoutMs, plugin.firstLine);
  await plugin.stop();
  if (!line?.includes("|")) return "it declines to serve without the magic cookie";
  return {
    problem: "it serves even without the magic cookie",
    advice: "When TF_PLUGIN_MAGIC_COOKIE is missing or wrong, say that this is a plugin and exit with 1.",
    isMinor: true,
  };
};

export const firstLine: Step = async (exam) => {
  const { plugin, timeoutMs } = exam;
  const line = await within(timeoutMs, plugin.firstLine);
  if (line === undefined) {
    const problem = exam.stdout
      ? "it printed no newline after its first line"
      : `it printed nothing in ${timeoutMs / 1000} s`;
    return {
      problem,
      advice: "Listen, print the handshake line with a newline, and flush stdout, which is a pipe and so is buffered.",
    };
  }
  if (line === null) {
    const { exitCode, signal } = await plugin.exited;
    const said = plugin.stderr.trim().slice(0, 600);
    const isCookie = /cookie|is a plugin/i.test(said);
    return {
      problem: `it ended (${signal ?? `status ${exitCode}`}) before any handshake${isCookie ? ", refusing core's magic cookie" : ""}${said && `: ${said}`}`,
      advice: isCookie
        ? `Compare TF_PLUGIN_MAGIC_COOKIE with ${MAGIC_COOKIE.TF_PLUGIN_MAGIC_COOKIE}.`
        : "It must keep running, and print its handshake line on stdout.",
    };
  }
  exam.line = line;
  if (/^\s*\d*\|/.test(line) && line.split("|").length >= 4) return line.length > 70 ? `${line.slice(0, 70)}…` : line;
  return {
    problem: `there is stray output before the handshake: ${JSON.stringify(line.slice(0, 200))}`,
    advice: "The first thing on stdout must be 1|6|unix|SOCKET|grpc|CERTIFICATE. Send all else to stderr.",
  };
};

export const field =
  (name: string, index: number): Step =>
  (exam) => {
    const result = parseHandshake(exam.line, true);
    if (isFault(result) && result.field === name) return result;
    if (!isFault(result)) exam.handshake = result;
    return name === "certificate" ? "unpadded base64 of DER" : (exam.line.trim().split("|")[index] ?? "");
  };

export const socketPath: Step = ({ ready: { network, address } }) => {
  const length = Buffer.byteLength(address);
  if (network === "tcp" || length <= MAX_SOCKET_PATH_BYTES)
    return network === "tcp" ? "not used: TCP" : `${length} bytes`;
  const problem = `the socket path has ${length} bytes, and macOS takes ${MAX_SOCKET_PATH_BYTES}, Linux 107`;
  return {
    problem,
    advice: "Use a short name, in PLUGIN_UNIX_SOCKET_DIR if that is set.",
    isMinor: length <= 107 && process.platform === "linux",
  };
};
