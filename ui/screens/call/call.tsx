import { type ComponentType, type ReactElement, useState } from "react";
import type { Finding } from "../../../src/model/findings.js";
import type { Call } from "../../../src/model/records.js";
import { callTitle } from "../../../src/render/call.js";
import { dim, line, span } from "../../../src/render/styled.js";
import { formatDuration } from "../../../src/render/units.js";
import { formatPath } from "../../../src/values/path.js";
import { Area } from "../../components/area.js";
import { Kept } from "../../components/kept.js";
import { Lines } from "../../components/lines.js";
import { Loaded } from "../../components/loaded.js";
import { Paragraph } from "../../components/paragraph.js";
import { Tabs } from "../../components/tabs.js";
import { useArea, useMarkedCall, useShell, useSnapshot } from "../../context.js";
import { useFindingKeys } from "../../hooks/use-finding-keys.js";
import { useKeys } from "../../hooks/use-keys.js";
import { useQuery } from "../../hooks/use-query.js";
import { CALL_TABS, type CallFocus, type CallTab, cycle } from "../../navigation.js";
import { DEFAULT_PAIRS } from "../../rows/operands.js";
import { DiffTab } from "./diff-tab.js";
import { HttpTab, LogsTab } from "./log-tabs.js";
import type { TabProps } from "./tab-props.js";
import { BytesTab, DiagnosticsTab } from "./text-tabs.js";
import { ValuesTab } from "./values-tab.js";

const TABS: Readonly<Record<CallTab, ComponentType<TabProps>>> = {
  Diff: DiffTab,
  Values: ValuesTab,
  Bytes: BytesTab,
  Diagnostics: DiagnosticsTab,
  Logs: LogsTab,
  HTTP: HttpTab,
};

const NO_FINDINGS: readonly Finding[] = [];
const NO_FOCUS: CallFocus = {};

/** The tab that a call opens on: the one that was asked for, or else the one that best shows its outcome. */
function initialTab(call: Call, { tab }: CallFocus): CallTab {
  const hasDiff = DEFAULT_PAIRS[call.method.kind] !== undefined;
  if (tab) return tab === "Diff" && !hasDiff ? "Values" : tab;
  if (hasDiff && call.status === "OK" && !call.failed) return "Diff";
  return call.severity === "error" ? "Diagnostics" : "Values";
}

interface CallTabsProps {
  readonly call: Call;
  /** The call is decoded again only when this changes. */
  readonly callVersion: string;
  readonly focus: CallFocus;
}

function CallTabs({ call, callVersion, focus }: CallTabsProps): ReactElement {
  const shell = useShell();
  const { isIndexed, isLive, now, analysisVersion } = useSnapshot();
  const { width, height } = useArea();
  const isMarked = useMarkedCall() === call.id;
  const [tab, setTab] = useState(() => initialTab(call, focus));
  const decoded = useQuery(
    ({ recording }) => (isIndexed ? recording.decode(call) : undefined),
    [callVersion, isIndexed],
  );
  const findings = useQuery((reader) => (isIndexed ? reader.findingsOfCall(call) : []), [callVersion, analysisVersion]);

  const { story } = call;
  useKeys("call", {
    nextTab: () => setTab(cycle(CALL_TABS, tab, 1)),
    previousTab: () => setTab(cycle(CALL_TABS, tab, -1)),
    mark: () => shell.toggleMark(call.id),
    story: story !== null && (() => shell.open({ kind: "story", id: story })),
  });
  useFindingKeys(
    findings?.find(({ path }) => formatPath(path ?? []) === formatPath(focus.path ?? [])) ?? findings?.[0],
  );

  const timer = call.endedAt === null && isLive && dim(`  ${formatDuration(Math.max(0, now - call.startedAt))}`);
  return (
    <>
      <Lines lines={[line(callTitle(call), timer)]} />
      <Tabs titles={CALL_TABS} current={tab} note={isMarked ? [span("● marked", "accent")] : []} />
      <Area width={width} height={height - 2}>
        {!isIndexed && <Paragraph text={[dim("Values are shown once the recording has been searched for secrets…")]} />}
        <Loaded value={decoded}>
          {(loaded) =>
            CALL_TABS.map((title) => {
              const Tab = TABS[title];
              return (
                <Kept key={title} isShown={title === tab}>
                  <Tab decoded={loaded} findings={findings ?? NO_FINDINGS} focus={focus} />
                </Kept>
              );
            })
          }
        </Loaded>
      </Area>
    </>
  );
}

/** One call, in tabs. */
export function CallScreen({
  id,
  focus = NO_FOCUS,
}: {
  readonly id: number;
  readonly focus?: CallFocus;
}): ReactElement {
  const { version } = useSnapshot();
  const found = useQuery(
    (reader) => {
      const call = reader.recording.call(id);
      return { call, callVersion: call ? reader.versionOf(call) : "" };
    },
    [id, version],
  );
  return (
    <Loaded value={found}>
      {({ call, callVersion }) =>
        call ? (
          <CallTabs call={call} callVersion={callVersion} focus={focus} />
        ) : (
          <Paragraph text={[dim("This call is no longer in the recording.")]} />
        )
      }
    </Loaded>
  );
}
