import type { Filter } from "../../src/model/filter.js";
import { METHODS } from "../../src/protocol/methods.js";
import type { Source } from "../source.js";
import { SLICE_MS } from "./view.js";

/** Validation and plumbing: most of the calls, and seldom the point. Stop is kept, since it tells of an interrupt. */
const FOLDED = METHODS.filter(
  ({ role, name }) => ["validate", "plumbing", "schema"].includes(role) && !name.startsWith("Stop"),
).map(({ path }) => path);

const PAGE_SIZE = 2000;

/** The ids of the calls to list, gathered a slice at a time so that keys never wait. */
export class CallList {
  ids: readonly number[] = [];
  isScanning = false;
  private question = "";
  private facts = "";
  private version = -1;
  private scannedUpTo = 0;
  private scans = 0;

  constructor(
    private readonly source: Source,
    private readonly onChange: () => void,
  ) {}

  /** Starts whatever scan is due. The first slice is done at once, which is all that most recordings need. */
  update(filter: { text: string; test: Filter } | undefined, showsAll: boolean): void {
    const { source } = this;
    const question = JSON.stringify([source.selected, filter?.text, showsAll, filter && source.isRevealed]);
    // A new analysis can give an old call a finding or an address, and so a place in the list.
    const facts = `${source.analyses} ${source.isIndexed}`;
    if (question === this.question && (this.isScanning || source.version === this.version)) return;
    const isNew = question !== this.question;
    const found = isNew || facts !== this.facts ? [] : [...this.ids];
    const after = found.length > 0 ? this.scannedUpTo : 0;
    [this.question, this.facts, this.version] = [question, facts, source.version];
    // The answer to a new question is shown as it grows. A fresh answer to the old one, when it is whole.
    if (isNew) this.ids = found;
    this.scan(found, after, filter?.test, showsAll || filter ? [] : FOLDED).catch(() => {
      // The recording was closed or replaced in the meantime, which brings a new version and a new scan.
      this.isScanning = false;
    });
  }

  private async scan(
    found: number[],
    after: number,
    test: Filter | undefined,
    without: readonly string[],
  ): Promise<void> {
    const { source } = this;
    const [scan, sessions] = [++this.scans, source.selected];
    let [deadline, last, hasPaused] = [performance.now() + SLICE_MS, after, false];
    this.isScanning = true;
    for (let page = [0]; page.length > 0; ) {
      page = source.stored?.callIds({ sessions, after: last, limit: PAGE_SIZE }, without) ?? [];
      for (const id of page) {
        const call = test && source.recording.call(id);
        if (!test || (call && test(call, source.recording))) found.push(id);
        last = id;
        if (performance.now() < deadline) continue;
        await new Promise(setImmediate);
        if (scan !== this.scans) return;
        [deadline, hasPaused] = [performance.now() + SLICE_MS, true];
      }
    }
    [this.ids, this.scannedUpTo, this.isScanning] = [found, last, false];
    if (hasPaused) this.onChange();
  }
}
