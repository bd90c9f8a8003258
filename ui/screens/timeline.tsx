import { type ReactElement, useState } from "react";
import { RowList } from "../components/row-list.js";
import { useArea, useShell, useSnapshot } from "../context.js";
import { useKeys } from "../hooks/use-keys.js";
import { useQuery } from "../hooks/use-query.js";
import { useRowList } from "../hooks/use-row-list.js";
import { useToggled } from "../hooks/use-toggled.js";
import { timelineContent } from "../rows/timeline-rows.js";

/** A lane for each launch, showing how many calls it had in flight, and under it a bar for each call. */
export function TimelineScreen(): ReactElement {
  const shell = useShell();
  const { sessions, selected, version, now } = useSnapshot();
  const { width } = useArea();
  const [toggled, toggle] = useToggled<number>();
  const [zoomed, setZoomed] = useState<number>();
  const content = useQuery(
    (reader) =>
      timelineContent(reader, {
        sessions: sessions.filter(({ id }) => selected.includes(id)),
        width,
        toggled,
        zoomed,
        toggle,
        openCall: (id) => shell.open({ kind: "call", id }),
      }),
    [version, now, width, toggled, zoomed],
  );
  const list = useRowList(content);
  useKeys("timeline", { zoom: () => setZoomed(zoomed === undefined ? list.selected?.launch : undefined) });
  return <RowList list={list} />;
}
