import { plainOutput } from "../../../model/logs.js";
import { processVerdict } from "../../../model/verdict.js";
import { lastError } from "../../../protocol/log-lines.js";
import { NULL, string } from "../../../values/value.js";
import { describeDeath, describeExit, EXIT_DETAILS, exitDetails, handshakeFault } from "../launch-failures.js";
import { defineRule } from "../rule.js";

export const handshake = defineRule({
  name: "handshake",
  revision: 2,
  severity: "error",
  title: "Failed to load plugin schemas",
  imitates: ["plugin.Client.Start"],
  documentation:
    "The provider's first line on stdout was missing or wrong, or the connection to it failed. A provider that dies while it starts is a `crash` instead, unless it has printed a wrong first line and no panic.",
  advice: "Run `tfwire doctor` on the binary: it checks each step of the start-up.",
  details: {
    field: "the field of the handshake that is wrong, or `line` or `connection`",
    printed: "the first line on stdout, or null",
    stderr: "what the provider printed on stderr",
    ...EXIT_DETAILS,
  },
  checks: {
    launch(launchCalls, report) {
      const fault = handshakeFault(launchCalls);
      if (!fault) return;
      const { launch, sources } = launchCalls;
      const summary =
        launch.handshake === null
          ? `The provider printed no handshake, and ${describeExit(launch)}.`
          : `The handshake failed on its ${fault.field}: ${fault.problem}.`;
      const stderr = plainOutput(sources, launch.id, "stderr");
      // Advice about the handshake would mislead if the line is only the start of the provider's own error.
      const hasFailedItself = launch.handshake !== null && processVerdict(launch) === "failure";
      const message = hasFailedItself
        ? `${describeDeath(launch, " while it started", lastError(stderr) ?? launch.handshake)} ${summary}`
        : `${summary} ${fault.advice}`.trim();
      report(
        {
          message,
          details: {
            field: string(fault.field),
            printed: launch.handshake === null ? NULL : string(launch.handshake),
            stderr: string(stderr),
            ...exitDetails(launch),
          },
        },
        { launch: launch.id, call: null, calls: [] },
      );
    },
  },
});
