/** The tabs of a call that are plain lines of text. */

import { citing } from "../../src/analysis/citations.js";
import { groupFindings } from "../../src/analysis/digest.js";
import { httpSwitchOf } from "../../src/analysis/http-switch.js";
import { callLogs } from "../../src/model/call-logs.js";
import { callFacts, diagnosticLines } from "../../src/render/call.js";
import { findingGroupLines } from "../../src/render/findings.js";
import { hexLines } from "../../src/render/hex.js";
import { httpLines } from "../../src/render/http.js";
import { wrap } from "../../src/render/layout.js";
import { callLogLine } from "../../src/render/logs.js";
import { dim, joinSections } from "../../src/render/styled.js";
import { type Content, type Row, textRows } from "../views/view.js";
import { Tab } from "./tab.js";

/** A log line is stored a moment after its call, so the logs of a call are read again for this long after it ends. */
const LOG_DELAY_MS = 1000;
/** A longer body is cut short. `tfwire show --full` prints all of it. */
const MAX_BODY_LENGTH = 20_000;

/** The call's MessagePack values, token by token. */
export class BytesTab extends Tab {
  readonly title = "Bytes";
  readonly contexts = [];

  protected build(width: number): Content {
    const { recording } = this.host.source;
    const empty =
      recording.kind === "fixture"
        ? "A fixture keeps decoded values, not bytes."
        : "This call has no MessagePack values.";
    return { ...textRows(hexLines(recording.annotate(this.currentCall().decoded.call), width)), empty };
  }
}

/** The call's findings, the provider's diagnostics, and where and when the call was made. */
export class DiagnosticsTab extends Tab {
  readonly title = "Diagnostics";
  readonly contexts = [];

  protected override cacheKey(): unknown {
    return [super.cacheKey(), this.host.source.analysisVersion];
  }

  protected build(width: number): Content {
    const { source } = this.host;
    const { decoded } = this.currentCall();
    const ids = decoded.call.severity ? (source.stored?.findingIdsOfCall(decoded.call) ?? []) : [];
    const findings = ids
      .flatMap((id) => source.finding(id) ?? [])
      .filter(({ rule, cause }) => rule !== "diagnostic" || cause)
      .map(citing(source.recording));
    const diagnostics = diagnosticLines(decoded, width);
    const sections = [
      ...groupFindings(findings).map((group) => findingGroupLines(group, width)),
      diagnostics.length > 0 ? diagnostics : [[dim("The provider gave no diagnostics.")]],
      callFacts(decoded.call, width),
    ];
    return textRows(joinSections(sections));
  }
}

/** A tab whose content comes from the provider's log. */
abstract class LogTab extends Tab {
  readonly contexts = [];

  protected override cacheKey(): unknown {
    const { generation, decoded } = this.currentCall();
    const msSinceEnd = decoded.call.endedAt === null ? 0 : Date.now() - decoded.call.endedAt;
    const isRecent = this.host.source.isLive && msSinceEnd < LOG_DELAY_MS;
    return [generation, isRecent && this.host.source.version];
  }
}

/** The call's HTTP exchanges, with their bodies. */
export class HttpTab extends LogTab {
  readonly title = "HTTP";

  protected build(width: number): Content {
    const { recording } = this.host.source;
    const { call, context } = this.currentCall().decoded;
    const exchanges = recording.exchanges(call);
    const lines = httpLines(exchanges ?? [], MAX_BODY_LENGTH).flatMap((each) => wrap(each, width, 2));
    const hint = exchanges === undefined ? httpSwitchOf(call.provider, context.schemas) : undefined;
    if (recording.kind === "fixture") return { ...textRows([]), empty: "A fixture keeps no HTTP exchanges." };
    if (hint) return textRows(wrap([dim(hint)], width));
    return { ...textRows(lines), empty: "The provider's log has no exchange that is certainly this call's." };
  }
}

/** What the provider logged for the call. */
export class LogsTab extends LogTab {
  readonly title = "Logs";

  protected build(width: number): Content {
    const { recording } = this.host.source;
    const lines = callLogs(recording, this.currentCall().decoded.call).map(callLogLine);
    const row = (index: number): Row => ({
      line: lines[index] ?? [],
      detail: () => wrap(lines[index] ?? [], width).slice(0, 20),
    });
    return {
      count: lines.length,
      row,
      detailLines: 5,
      empty:
        recording.kind === "fixture" ? "A fixture keeps no trace logs." : "The provider logged nothing for this call.",
    };
  }
}
