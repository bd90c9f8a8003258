/** The tabs of a call whose content comes from the provider's log. */
import type { ReactElement } from "react";
import { httpSwitchOf } from "../../../src/analysis/http-switch.js";
import { callLogs } from "../../../src/model/call-logs.js";
import type { Recording } from "../../../src/model/recording.js";
import type { Call, DecodedCall } from "../../../src/model/records.js";
import { exchangeLines } from "../../../src/render/http.js";
import { truncate, wrap } from "../../../src/render/layout.js";
import { callLogLine } from "../../../src/render/logs.js";
import { RowList } from "../../components/row-list.js";
import { useArea, useSnapshot } from "../../context.js";
import { useQuery } from "../../hooks/use-query.js";
import { useRowList } from "../../hooks/use-row-list.js";
import { type Content, type Row, textRows } from "../../rows/content.js";
import type { TabProps } from "./tab-props.js";

/** A log line is stored a moment after its call, so the log of a call is read again for this long after it ends. */
const LOG_DELAY_MS = 1000;
/** A longer body is cut short. `tfwire show --full` prints all of it. */
const MAX_BODY_LENGTH = 20_000;
const MAX_LOG_DETAIL_LINES = 200;

/** A value that changes with the recording, but only for as long as the call's log can grow. */
function useLogVersion({ endedAt }: Call): number | undefined {
  const { isLive, now, version } = useSnapshot();
  return isLive && now - (endedAt ?? now) < LOG_DELAY_MS ? version : undefined;
}

/** The cursor starts on the exchange at `position`. */
function httpContent(recording: Recording, { call, context }: DecodedCall, position: number, width: number): Content {
  if (recording.kind === "fixture") return textRows([], "A fixture keeps no HTTP exchanges.");
  const exchanges = recording.exchanges(call);
  const hint = exchanges === undefined ? httpSwitchOf(call.provider, context.schemas) : undefined;
  const sections = (exchanges ?? []).map((exchange) =>
    exchangeLines(exchange, MAX_BODY_LENGTH).flatMap((each) => wrap(each, width, 2)),
  );
  return {
    ...textRows(sections.flat(), hint ?? "The provider's log has no exchange that is certainly this call's."),
    start: sections.slice(0, Math.max(0, position)).flat().length,
  };
}

/** The call's HTTP exchanges, with their bodies. */
export function HttpTab({ decoded, focus }: TabProps): ReactElement {
  const { width } = useArea();
  const logVersion = useLogVersion(decoded.call);
  const content = useQuery(
    ({ recording }) => httpContent(recording, decoded, focus.exchange ?? 0, width),
    [decoded, logVersion, width],
  );
  return <RowList list={useRowList(content)} />;
}

/** What the provider logged for the call. */
export function LogsTab({ decoded }: TabProps): ReactElement {
  const { width } = useArea();
  const logVersion = useLogVersion(decoded.call);
  const content = useQuery(
    ({ recording }): Content => {
      const lines = callLogs(recording, decoded.call).map(callLogLine);
      const row = (index: number): Row => ({
        line: lines[index] ?? [],
        detail: () => wrap(truncate(lines[index] ?? [], width * MAX_LOG_DETAIL_LINES), width),
      });
      const empty =
        recording.kind === "fixture" ? "A fixture keeps no trace logs." : "The provider logged nothing for this call.";
      return { count: lines.length, row, detailLines: 5, empty };
    },
    [decoded, logVersion, width],
  );
  return <RowList list={useRowList(content)} />;
}
