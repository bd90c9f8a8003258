import type { Command } from "commander";
import { TfwireError } from "../../errors.js";
import { onEndingSignals } from "../../host/signals.js";
import { attach } from "../../record/attach.js";
import { count } from "../../render/units.js";
import { recordingToWrite } from "../../store/location.js";
import { shellQuote } from "../../system/shell.js";
import { parseReattach } from "../../terraform/reattach.js";
import { dbOption, describe } from "../options.js";
import { print, remark, shortPath } from "../output.js";

async function run(words: string[], { db, tcp }: { db?: string; tcp?: boolean }): Promise<void> {
  const value = words.join(" ") || process.env.TF_REATTACH_PROVIDERS;
  if (!value)
    throw new TfwireError(
      "there is no provider to attach to",
      "Start one with -debug, and pass the TF_REATTACH_PROVIDERS line that it prints.",
    );
  const recording = recordingToWrite(db);
  const attachment = await attach(parseReattach(value), {
    recording,
    tcp: tcp === true || process.platform === "win32",
    onSession: (calls) => remark(`recorded a session of ${count(calls, "call")}`),
    warn: remark,
  });
  const stopped = new Promise(onEndingSignals);
  await print([`TF_REATTACH_PROVIDERS=${shellQuote(attachment.value)}`]);
  remark(
    `give core that value instead. Recording into ${shortPath(recording)} until Ctrl-C, which leaves the provider running`,
  );
  await stopped;
  await attachment.close();
}

export function register(program: Command): void {
  describe(
    program.command("attach"),
    "record a provider that is running under a debugger",
    `tfwire attach "TF_REATTACH_PROVIDERS='{…}'"`,
  )
    .argument("[reattach-json...]", "what the provider printed (default: $TF_REATTACH_PROVIDERS)")
    .option("--tcp", "listen on loopback TCP, which other local users can reach, not on a private socket")
    .addOption(dbOption())
    .action(run);
}
