import { HANDSHAKE_FIELDS } from "../protocol/handshake.js";
import { makePrivateDirectory, removeDirectory } from "../system/private-directory.js";
import { interrupt, schema, shutdown, stop, valueEncoding } from "./call-checks.js";
import { Examination, type Problem, type Step } from "./examination.js";
import { cookie, field, firstLine, socketPath } from "./start-checks.js";
import { alpn, certificateNames, listening, tls } from "./tls-checks.js";

export interface Check {
  readonly name: string;
  /** `skipped` checks could not be made because of an earlier failure. */
  readonly status: "ok" | "warning" | "failed" | "skipped";
  readonly detail: string;
  readonly advice?: string;
}

/** In the order in which core would run into them. */
const STEPS: readonly (readonly [string, Step])[] = [
  ["cookie", cookie],
  ["first line", firstLine],
  ...HANDSHAKE_FIELDS.slice(0, 6).map((name, index) => [name, field(name, index)] as const),
  ["socket path", socketPath],
  ["certificate names", certificateNames],
  ["listening", listening],
  ["TLS", tls],
  ["ALPN", alpn],
  ["schema", schema],
  ["value encoding", valueEncoding],
  ["stop", stop],
  ["SIGINT", interrupt],
  ["shutdown", shutdown],
];

/** Yields each check as it is made. After a failure the rest are skipped, so that one fault is named once. */
export async function* examine(binary: string, timeoutMs: number): AsyncGenerator<Check> {
  const directory = makePrivateDirectory();
  const exam = new Examination(binary, directory, timeoutMs, "P-521");
  // The cookie check gets to say that the binary cannot be run.
  exam.plugin.firstLine.catch(() => {});
  try {
    let isBlocked = false;
    for (const [name, step] of STEPS) {
      const result: string | Problem | undefined = isBlocked ? undefined : await step(exam);
      if (result === undefined) yield { name, status: "skipped", detail: "" };
      else if (typeof result === "string") yield { name, status: "ok", detail: result };
      else yield { name, status: result.isMinor ? "warning" : "failed", detail: result.problem, advice: result.advice };
      isBlocked ||= typeof result === "object" && (!result.isMinor || step === interrupt);
    }
  } finally {
    exam.channel?.close();
    await exam.plugin.stop();
    removeDirectory(directory);
  }
}
