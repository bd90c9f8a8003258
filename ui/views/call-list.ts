import { reasonOf } from "../../src/errors.js";
import type { Filter } from "../../src/model/filter.js";
import { METHODS, type Method } from "../../src/protocol/methods.js";
import { isStop } from "../../src/render/call.js";
import { debug } from "../../src/system/debug.js";
import { type Host, SLICE_MS } from "./view.js";

/** Calls with these roles are the majority and seldom of interest, so they are listed only on request. */
const HIDDEN_ROLES: readonly Method["role"][] = ["validate", "plumbing", "schema"];
const HIDDEN_METHODS = METHODS.filter((method) => HIDDEN_ROLES.includes(method.role) && !isStop(method));
const HIDDEN_PATHS = HIDDEN_METHODS.map(({ path }) => path);

/** How many ids are read from the recording at a time. */
const PAGE_SIZE = 2000;

/** A filter, with the text that it was parsed from. */
export interface TypedFilter {
  readonly text: string;
  readonly test: Filter;
}

/** The ids of the calls to list. The recording is scanned in short slices, so that keys are handled in between. */
export class CallList {
  ids: readonly number[] = [];
  isScanning = false;
  /** What the last scan was for: the sessions, the filter and so on. */
  private query = "";
  /** The state of the index at the last scan. */
  private indexState = "";
  private sourceVersion = -1;
  private lastScannedId = 0;
  /** Counts the scans, so that one can tell when a newer one has replaced it. */
  private scanCount = 0;

  constructor(private readonly host: Host) {}

  /** Starts a scan if one is due. Its first slice runs before this returns, which is enough for most recordings. */
  update(filter: TypedFilter | undefined, showsAll: boolean): void {
    const { source } = this.host;
    // A filter searches text as it is shown, so revealing secrets can change what it matches.
    const query = JSON.stringify([source.selected, filter?.text, showsAll, filter && source.isRevealed]);
    const isNewQuery = query !== this.query;
    if (!isNewQuery && (this.isScanning || source.version === this.sourceVersion)) return;

    // A new analysis can give an old call a finding or an address, so then the old calls are scanned again too.
    const indexState = `${source.analysisVersion} ${source.isIndexed}`;
    const startsOver = isNewQuery || indexState !== this.indexState;
    const found = startsOver ? [] : [...this.ids];
    const afterId = found.length > 0 ? this.lastScannedId : 0;
    this.query = query;
    this.indexState = indexState;
    this.sourceVersion = source.version;
    // The result of a new query is shown as it grows. For the same query, the old list stays until the scan is done.
    if (isNewQuery) this.ids = found;

    const { stored } = source;
    const hiddenPaths = showsAll || filter ? [] : HIDDEN_PATHS;
    this.scan(found, afterId, filter?.test, hiddenPaths).catch((error: unknown) => {
      this.isScanning = false;
      debug("could not list the calls", error);
      // If the recording was replaced in the meantime, the failure is expected, and a new scan follows.
      if (source.stored === stored) this.host.showMessage(`Some calls could not be listed: ${reasonOf(error)}`);
    });
  }

  /** Adds the ids of the matching calls after `afterId` to `found`, and then makes that the list. */
  private async scan(
    found: number[],
    afterId: number,
    filter: Filter | undefined,
    hiddenPaths: readonly string[],
  ): Promise<void> {
    const { source } = this.host;
    this.scanCount++;
    const thisScan = this.scanCount;
    const sessions = source.selected;
    let sliceEnd = performance.now() + SLICE_MS;
    let lastId = afterId;
    let hasYielded = false;
    this.isScanning = true;
    while (true) {
      const page = source.stored?.callIds({ sessions, after: lastId, limit: PAGE_SIZE }, hiddenPaths) ?? [];
      if (page.length === 0) break;
      for (const id of page) {
        if (!filter || this.matches(id, filter)) found.push(id);
        lastId = id;
        if (performance.now() < sliceEnd) continue;
        await new Promise(setImmediate);
        if (thisScan !== this.scanCount) return;
        sliceEnd = performance.now() + SLICE_MS;
        hasYielded = true;
      }
    }
    this.ids = found;
    this.lastScannedId = lastId;
    this.isScanning = false;
    // A scan that never yielded has finished within the frame that is being drawn.
    if (hasYielded) this.host.redraw();
  }

  private matches(id: number, filter: Filter): boolean {
    const { recording } = this.host.source;
    const call = recording.call(id);
    return call !== undefined && filter(call, recording);
  }
}
