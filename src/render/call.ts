import type { Severity } from "../model/findings.js";
import { type AnnotatedValue, type Call, type DecodedCall, durationOf } from "../model/records.js";
import { diagnosticsIn } from "../protocol/diagnostics.js";
import { SIDES, type Side } from "../protocol/slots.js";
import { DROPPED, PENDING } from "../protocol/status.js";
import { formatPath } from "../values/path.js";
import { asBuffer, sizeOf, textOf } from "../values/value.js";
import { type Column, fields, table, wrap } from "./layout.js";
import { BLANK, bold, dim, indent, type Line, line, linesOf, type Span, type Style, span } from "./styled.js";
import { formatClock, formatDuration, formatSize } from "./units.js";
import { inlineValue, valueLines } from "./value.js";

export const SEVERITY_STYLES: Readonly<Record<Severity, Style>> = {
  error: "error",
  tolerated: "warning",
  note: "accent",
};
const MARKERS: Readonly<Record<Severity, string>> = { error: "✗", tolerated: "~", note: "i" };

export function marker(severity: Severity | null): Span {
  return severity ? span(MARKERS[severity], SEVERITY_STYLES[severity]) : span("");
}

export function statusSpan({ status, failed, method }: Call): Span {
  if (status === PENDING) return span("pending", "unknown");
  // This is how go-plugin's own streams end on every clean exit.
  if (method.role === "plumbing" && (status === DROPPED || status === "CANCELLED")) return dim("closed");
  return status === "OK" && !failed ? span("OK", "good") : span(status === "OK" ? "error" : status, "error");
}

/** A provider's address without its host. */
export function shortProvider(address: string): string {
  return address.replace(/^[^/]*\.[^/]*\//, "");
}

/** The address if it is known, or else the type, or else the provider. */
export function subjectLine({ address, typeName, provider, ambiguous }: Call): Line {
  if (address) return line(address);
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

/** `now` gives a pending call its running time. */
export function callCells(call: Call, now?: number): Line[] {
  const took = durationOf(call) ?? (now && now - call.startedAt);
  return [
    [marker(call.severity)],
    line(String(call.id)),
    [dim(formatClock(call.startedAt))],
    line(call.method.name),
    subjectLine(call),
    [dim(call.step ?? "")],
    line(took === undefined ? "" : formatDuration(Math.max(0, took))),
    [dim(formatSize(call.requestBytes + call.responseBytes))],
    [statusSpan(call)],
  ];
}

export function callTitle(call: Call): Line {
  const took = durationOf(call);
  return line(
    bold(`Call ${call.id}  ${call.method.name}  `),
    subjectLine(call),
    "  ",
    statusSpan(call),
    took !== null && dim(`  ${formatDuration(took)}`),
  );
}

export function callFacts(call: Call, width: number): Line[] {
  return fields(
    [
      ["provider", call.provider],
      ["wire method", call.method.path],
      ["when", `${formatClock(call.startedAt)} in session ${call.session}, launch ${call.launch}`],
      ["size", `${formatSize(call.requestBytes)} sent, ${formatSize(call.responseBytes)} received`],
      ["status", call.statusMessage && `${call.status}: ${call.statusMessage}`],
    ],
    width,
  );
}

export function diagnosticLines({ response }: Pick<DecodedCall, "response">, width: number): Line[] {
  return response
    .flatMap(diagnosticsIn)
    .flatMap(({ isError, summary, detail, path }) => [
      ...wrap(
        line(
          isError ? span("Error: ", "error") : span("Warning: ", "warning"),
          bold(summary),
          path !== "" && dim(`  at ${path}`),
        ),
        width,
        2,
      ),
      ...(detail ? indent(linesOf(detail)).flatMap((each) => wrap(each, width)) : []),
    ]);
}

export function sideLines(decoded: DecodedCall, side: Side, maxLength?: number): Line[] {
  const messages = decoded[side];
  const title = side === "request" ? "Request" : "Response";
  if (messages.length === 0)
    return [line(bold(title), dim(decoded.call.status === PENDING && side === "response" ? "  none yet" : "  none"))];
  return messages.flatMap((message, index) => [
    line(
      bold(decoded.call.method[`${side}Stream`] ? `${title} ${index + 1} of ${messages.length}` : title),
      message.kind === "object" && sizeOf(message) === 0 && dim("  empty"),
    ),
    ...indent(valueLines(message, maxLength)),
  ]);
}

export function callLines(decoded: DecodedCall, width: number, maxLength?: number): Line[] {
  const diagnostics = diagnosticLines(decoded, width);
  return [
    callTitle(decoded.call),
    ...indent(callFacts(decoded.call, width - 2)),
    ...SIDES.flatMap((side) => [BLANK, ...sideLines(decoded, side, maxLength)]),
    ...(diagnostics.length > 0 ? [BLANK, ...diagnostics] : []),
  ];
}

const HEX_COLUMNS: readonly Column[] = [
  { title: "AT", align: "right" },
  { title: "BYTES" },
  { title: "FORMAT" },
  { title: "PATH", min: 10, keepsEnd: true },
  { title: "MEANING", min: 10 },
];

/** MessagePack token by token. `maxBytes` limits how much of one token is shown. */
export function hexLines(values: readonly AnnotatedValue[], width: number, maxBytes = 48): Line[] {
  const bytesPerRow = width < 110 ? 6 : 12;
  return values.flatMap(({ side, field, rows }, index) => {
    const cells = rows.flatMap(({ start, end, path, format, role, value, data }) => {
      const shown = data && asBuffer(data).subarray(0, maxBytes);
      const groups = shown?.toString("hex").match(new RegExp(`.{1,${bytesPerRow * 2}}`, "g")) ?? [];
      const [first = [span("(masked)", "secret")], ...rest] = groups.map((group) =>
        line(group.replace(/..(?!$)/g, "$& ")),
      );
      const meaning =
        role === "value"
          ? inlineValue(value, 60)
          : [
              dim(
                role === "key" && format.startsWith("bin")
                  ? `type ${textOf(value)}`
                  : role === "key"
                    ? "key"
                    : textOf(value),
              ),
            ];
      const more = shown && shown.length < end - start ? [[dim(`… of ${formatSize(end - start)}`)]] : [];
      return [
        [[dim(start.toString(16).padStart(4, "0"))], first, [dim(format)], line(formatPath(path)), meaning],
        ...[...rest, ...more].map((hex) => [BLANK, hex]),
      ];
    });
    return [
      ...(index > 0 ? [BLANK] : []),
      line(bold(`${side}${formatPath(field)}`), dim(`  ${formatSize(rows.at(-1)?.end ?? 0)} of MessagePack`)),
      ...indent(table(HEX_COLUMNS, cells, width - 2)),
    ];
  });
}
