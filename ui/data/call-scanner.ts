import { type Filter, parseFilter } from "../../src/model/filter.js";
import type { Recording } from "../../src/model/recording.js";
import { Observable } from "../../src/observable.js";
import { METHODS, type Method } from "../../src/protocol/methods.js";
import { isStop } from "../../src/render/call.js";
import { inSlices } from "../slices.js";
import type { Reader } from "./reader.js";

/** Calls with these roles are the majority and seldom of interest, so they are listed only on request. */
const HIDDEN_ROLES: readonly Method["role"][] = ["validate", "plumbing", "schema"];
const HIDDEN_METHODS = METHODS.filter((method) => HIDDEN_ROLES.includes(method.role) && !isStop(method));
const HIDDEN_PATHS = HIDDEN_METHODS.map(({ path }) => path);

/** How many ids are read from the recording at a time. */
const PAGE_SIZE = 2000;
/** More calls than any terminal has rows. */
const FIRST_RESULT_SIZE = 200;

export interface CallIds {
  readonly ids: readonly number[];
  readonly isScanning: boolean;
}

export interface ScanRequest {
  readonly reader: Reader;
  readonly sessions: readonly number[];
  readonly filter: string;
  readonly showsAll: boolean;
  /** Changes when the user asks for other calls. */
  readonly query: string;
  /** Changes when an old call may have got a finding or an address, and so must be looked at again. */
  readonly indexState: string;
}

/** How far the scan for a request has got. */
interface Progress {
  readonly request: ScanRequest;
  readonly found: number[];
  lastId: number;
}

function hiddenPathsOf({ filter, showsAll }: ScanRequest): readonly string[] {
  return showsAll || filter !== "" ? [] : HIDDEN_PATHS;
}

function* idsAfter(request: ScanRequest, after: number): Generator<number> {
  const { reader, sessions } = request;
  let lastId: number | undefined = after;
  while (lastId !== undefined) {
    const page = reader.recording.callIds({ sessions, after: lastId, limit: PAGE_SIZE }, hiddenPathsOf(request));
    yield* page;
    lastId = page.at(-1);
  }
}

function passes(recording: Recording, id: number, filter: Filter): boolean {
  const call = recording.call(id);
  return call !== undefined && filter(call, recording);
}

/** What to show while a scan goes on. A list starts with its cursor at the end, so without a filter that is the end. */
function firstResult({ request, found }: Progress): number[] {
  if (request.filter !== "") return [...found];
  return request.reader.lastCallIds(request.sessions, FIRST_RESULT_SIZE, hiddenPathsOf(request));
}

/** Finds the calls to list. It scans in slices, and looks only at the new calls when the recording has merely grown. */
export class CallScanner {
  readonly result = new Observable<CallIds>({ ids: [], isScanning: true });
  private progress: Progress | undefined;
  /** Set while a scan is under way. */
  private running: AbortController | undefined;
  /** A request for the same calls that came during a scan, and is served after it. */
  private waiting: ScanRequest | undefined;

  constructor(private readonly onError: (error: unknown) => void) {}

  update(request: ScanRequest): void {
    const previous = this.progress;
    const isNewQuery = previous?.request.query !== request.query;
    if (this.running && !isNewQuery) {
      this.waiting = request;
      return;
    }
    this.stop();
    const goesOn = !isNewQuery && previous?.request.indexState === request.indexState;
    const progress = { request, found: goesOn ? previous.found : [], lastId: goesOn ? previous.lastId : 0 };
    this.progress = progress;
    void this.scan(progress);
    // For the same query, the old list stays until the scan is done.
    if (isNewQuery) this.result.set({ ids: firstResult(progress), isScanning: true });
  }

  /** The next `update` goes on from where the scan has got to. */
  stop(): void {
    this.running?.abort();
    this.running = undefined;
    this.waiting = undefined;
  }

  private async scan(progress: Progress): Promise<void> {
    const { request, found } = progress;
    const filter = request.filter === "" ? undefined : parseFilter(request.filter);
    this.running = new AbortController();
    const { signal } = this.running;
    const visit = (id: number): void => {
      if (!filter || passes(request.reader.recording, id, filter)) found.push(id);
      progress.lastId = id;
    };
    await inSlices(idsAfter(request, progress.lastId), signal, visit).catch(this.onError);
    if (signal.aborted) return;

    const { waiting } = this;
    this.stop();
    const shown = this.result.value;
    const isSame =
      !shown.isScanning && shown.ids.length === found.length && found.every((id, at) => id === shown.ids[at]);
    if (!isSame) this.result.set({ ids: [...found], isScanning: false });
    if (waiting) this.update(waiting);
  }
}
