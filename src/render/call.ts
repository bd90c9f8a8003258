/** A call as text: a row of a table, or in full with its messages and diagnostics. */

import { formatSource } from "../model/configuration.js";
import type { Severity } from "../model/findings.js";
import { describeInjections } from "../model/injection.js";
import { asProviderSaw, type Call, type DecodedCall, durationOf } from "../model/records.js";
import { formatTest } from "../model/tests.js";
import { type Diagnostic, diagnosticsIn } from "../protocol/diagnostics.js";
import type { Method } from "../protocol/methods.js";
import { SIDES, type Side } from "../protocol/slots.js";
import { DROPPED, PENDING } from "../protocol/status.js";
import { sizeOf } from "../values/value.js";
import { type Column, fields, wrap } from "./layout.js";
import { BLANK, bold, dim, indent, type Line, line, linesOf, type Span, type Style, span } from "./styled.js";
import { formatClock, formatDuration, formatSize } from "./units.js";
import { valueLines } from "./value-tree.js";

export const SEVERITY_STYLES: Readonly<Record<Severity, Style>> = {
  error: "error",
  tolerated: "warning",
  note: "accent",
};
const MARKERS: Readonly<Record<Severity, string>> = { error: "✗", tolerated: "~", note: "i" };

/** The one-character sign of a severity, which starts a row of a list. */
export function marker(severity: Severity | null): Span {
  return severity ? span(MARKERS[severity], SEVERITY_STYLES[severity]) : span("");
}

/** How a call ended. A call whose gRPC status is OK reads `error` if its response has an error diagnostic. */
export function statusSpan({ status, failed, method }: Call): Span {
  if (status === PENDING) return span("pending", "unknown");
  // go-plugin's own streams end like this on every clean exit, so it is not shown as a failure.
  if (method.role === "plumbing" && (status === DROPPED || status === "CANCELLED")) return dim("closed");
  if (status !== "OK") return span(status, "error");
  return failed ? span("error", "error") : span("OK", "good");
}

/** The sign of a call that tfwire changed or delayed. */
export const INJECTED: Span = span("*", "secret");

/** The status, followed by `*` if the call did not pass untouched. */
export function outcomeLine(call: Call): Line {
  return line(statusSpan(call), call.injections && INJECTED);
}

/** Lists of calls hide the plumbing, but not a Stop call, since it shows that core was interrupted. */
export function isStop({ kind }: Method): boolean {
  return kind === "StopProvider" || kind === "StopProvisioner";
}

/** A provider's address without its host. */
export function shortProvider(address: string): string {
  const hostEnd = address.indexOf("/") + 1;
  const hasHost = address.slice(0, hostEnd).includes(".");
  return hasHost ? address.slice(hostEnd) : address;
}

/** What a call is about: the resource's address if it is known, or else its type, or else the provider. */
export function subjectLine({ address, likelyAddress, typeName, provider, ambiguous }: Call): Line {
  if (address) return line(address);
  if (likelyAddress) return line(likelyAddress, dim("?"));
  return typeName ? line(typeName, ambiguous && dim("[?]")) : [dim(shortProvider(provider))];
}

export const CALL_COLUMNS: readonly Column[] = [
  { title: "" },
  { title: "ID", align: "right" },
  { title: "TIME" },
  { title: "METHOD", min: 12 },
  { title: "RESOURCE", min: 12, keepsEnd: true },
  { title: "STEP", min: 4 },
  { title: "TOOK", align: "right" },
  { title: "SIZE", align: "right" },
  { title: "STATUS", min: 7 },
];

/** The cells for `CALL_COLUMNS`. If `now` is given, a pending call shows how long it has been running. */
export function callCells(call: Call, now?: number): Line[] {
  const endedAt = call.endedAt ?? now;
  const duration = endedAt === undefined ? "" : formatDuration(Math.max(0, endedAt - call.startedAt));
  return [
    [marker(call.severity)],
    line(String(call.id)),
    [dim(formatClock(call.startedAt))],
    line(call.method.name),
    subjectLine(call),
    [dim(call.step ?? "")],
    line(duration),
    [dim(formatSize(call.requestBytes + call.responseBytes))],
    outcomeLine(call),
  ];
}

export function callTitle(call: Call): Line {
  const durationMs = durationOf(call);
  return line(
    bold(`Call ${call.id}  ${call.method.name}  `),
    subjectLine(call),
    "  ",
    statusSpan(call),
    call.injections && line("  ", INJECTED, span(" changed by tfwire", INJECTED.style)),
    durationMs !== null && dim(`  ${formatDuration(durationMs)}`),
  );
}

/** Where and when a call was made, and how large it was. */
export function callFacts(call: Call, width: number): Line[] {
  return fields(
    [
      ["provider", call.provider],
      ["source", call.source && formatSource(call.source)],
      ["test", call.test && formatTest(call.test)],
      ["wire method", call.method.path],
      ["when", `${formatClock(call.startedAt)} in session ${call.session}, launch ${call.launch}`],
      ["size", `${formatSize(call.requestBytes)} sent, ${formatSize(call.responseBytes)} received`],
      ["status", call.statusMessage && `${call.status}: ${call.statusMessage}`],
      ["injected", call.injections && describeInjections(call.injections)],
    ],
    width,
  );
}

function oneDiagnosticLines({ isError, summary, detail, path }: Diagnostic, width: number): Line[] {
  const label = isError ? span("Error: ", "error") : span("Warning: ", "warning");
  const heading = line(label, bold(summary), path !== "" && dim(`  at ${path}`));
  const details = detail ? indent(linesOf(detail)) : [];
  return [...wrap(heading, width, 2), ...details.flatMap((each) => wrap(each, width))];
}

/** The errors and warnings in a call's responses. */
export function diagnosticLines({ response }: Pick<DecodedCall, "response">, width: number): Line[] {
  return response.flatMap(diagnosticsIn).flatMap((diagnostic) => oneDiagnosticLines(diagnostic, width));
}

const SIDE_TITLES: Readonly<Record<Side, string>> = { request: "Request", response: "Response" };

/** The request or the response of a call, twice if tfwire changed it. The messages of a stream are numbered. */
export function sideLines(decoded: DecodedCall, side: Side, maxLength?: number): Line[] {
  if (!decoded.providerSide?.[side]) return messageLines(decoded, side, SIDE_TITLES[side], maxLength);
  const [asSent, asDelivered] =
    side === "request" ? [decoded, asProviderSaw(decoded)] : [asProviderSaw(decoded), decoded];
  return [
    ...messageLines(asSent, side, `${SIDE_TITLES[side]}, as it was sent`, maxLength),
    BLANK,
    ...messageLines(asDelivered, side, `${SIDE_TITLES[side]}, as tfwire delivered it`, maxLength),
  ];
}

function messageLines(decoded: DecodedCall, side: Side, title: string, maxLength?: number): Line[] {
  const messages = decoded[side];
  if (messages.length === 0) {
    const isAwaited = decoded.call.status === PENDING && side === "response";
    return [line(bold(title), dim(isAwaited ? "  none yet" : "  none"))];
  }
  const isStream = decoded.call.method[`${side}Stream`];
  return messages.flatMap((message, index) => {
    const heading = isStream ? `${title} ${index + 1} of ${messages.length}` : title;
    const isEmpty = message.kind === "object" && sizeOf(message) === 0;
    return [line(bold(heading), isEmpty && dim("  empty")), ...indent(valueLines(message, maxLength))];
  });
}

/** A call in full, as `show` prints it. `maxLength` limits how much of a long string is shown. */
export function callLines(decoded: DecodedCall, width: number, maxLength?: number): Line[] {
  const diagnostics = diagnosticLines(decoded, width);
  return [
    callTitle(decoded.call),
    ...indent(callFacts(decoded.call, width - 2)),
    ...SIDES.flatMap((side) => [BLANK, ...sideLines(decoded, side, maxLength)]),
    ...(diagnostics.length > 0 ? [BLANK, ...diagnostics] : []),
  ];
}
