import type { Launch } from "../../src/model/records.js";
import { LAUNCH_COLUMNS, launchCells, launchLines } from "../../src/render/sessions.js";
import { lazyTable, type TableRow } from "./lazy-table.js";
import { TextView } from "./text.js";
import { type Content, View } from "./view.js";

/** The provider processes of the selected sessions. */
export class LaunchesView extends View {
  readonly contexts = ["openable", "top"] as const;

  protected build(width: number): Content {
    const { host } = this;
    const { source } = host;
    const launches = source.recording.launches(source.selected);
    const rowAt = (index: number): TableRow => {
      const launch = launches[index] as Launch;
      const isLive = source.isSessionLive(launch.session);
      return {
        cells: launchCells(launch, source.stored?.callCount(launch.id) ?? 0, isLive),
        path: launch.binary ?? "",
        value: () => launch.handshake ?? "",
        detail: () => launchLines(launch, isLive, width).slice(1),
        open: () => host.push(new TextView(host, (room) => launchLines(launch, isLive, room))),
      };
    };
    return {
      ...lazyTable(LAUNCH_COLUMNS, launches.length, rowAt, width),
      detailLines: 17,
      empty: "No provider was started.",
    };
  }
}
