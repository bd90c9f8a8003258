import { callLogs } from "../../src/model/logs.js";
import { callFacts, diagnosticLines } from "../../src/render/call.js";
import { findingGroupLines, groupFindings } from "../../src/render/findings.js";
import { hexLines } from "../../src/render/hex.js";
import { wrap } from "../../src/render/layout.js";
import { logLine } from "../../src/render/logs.js";
import { BLANK, dim } from "../../src/render/styled.js";
import { type Content, type Row, textRows } from "../views/view.js";
import { Tab } from "./tab.js";

export class BytesTab extends Tab {
  readonly title = "Bytes";
  readonly contexts = [];

  protected build(width: number): Content {
    const { recording } = this.host.source;
    const empty =
      recording.kind === "fixture"
        ? "A fixture keeps decoded values, not bytes."
        : "This call has no MessagePack values.";
    return { ...textRows(hexLines(recording.annotate(this.subject().decoded.call), width)), empty };
  }
}

/** What the provider said of the call, what tfwire says of it, and the facts of its transport. */
export class DiagnosticsTab extends Tab {
  readonly title = "Diagnostics";
  readonly contexts = [];

  protected override stamp(): unknown {
    return [super.stamp(), this.host.source.analyses];
  }

  protected build(width: number): Content {
    const { source } = this.host;
    const { decoded } = this.subject();
    const ids = decoded.call.severity ? (source.stored?.findingIdsOfCall(decoded.call) ?? []) : [];
    const findings = ids.flatMap((id) => source.finding(id) ?? []).filter(({ rule }) => rule !== "diagnostic");
    const said = diagnosticLines(decoded, width);
    const sections = [
      ...groupFindings(findings).map((group) => findingGroupLines(group, width)),
      said.length > 0 ? said : [[dim("The provider gave no diagnostics.")]],
      callFacts(decoded.call, width),
    ];
    return textRows(sections.flatMap((section, index) => (index > 0 ? [BLANK, ...section] : section)));
  }
}

export class LogsTab extends Tab {
  readonly title = "Logs";
  readonly contexts = [];

  protected override stamp(): unknown {
    const { generation, decoded } = this.subject();
    // Lines are stored a moment after the call that they belong to.
    const isRecent = this.host.source.isLive && Date.now() - (decoded.call.endedAt ?? Date.now()) < 1000;
    return [generation, isRecent && this.host.source.version];
  }

  protected build(width: number): Content {
    const { recording } = this.host.source;
    const lines = callLogs(recording, this.subject().decoded.call).map(logLine);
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
