/**
 * Follows core's log during a replay, for what no request says: which test file is running, and which of several
 * identical instances is being created. Core writes each line before it makes the call that the line is about.
 */
import { rmSync } from "node:fs";
import { ensure } from "../collections.js";
import { parseAddress } from "../model/address.js";
import type { CoreFact } from "../model/core-log.js";
import { OutputFile } from "../shim/output-file.js";
import { Latch, within } from "../system/timers.js";
import { CoreLogParser } from "../terraform/core-log.js";

/** Core sends a create within milliseconds of the answer to its plan. After this time, it is not going to. */
const CREATE_WAIT_MS = 2000;

export class CorePosition {
  /** These are as of the last `readLog`. */
  testFile: string | undefined;
  private isApplying = false;
  private readonly creatingByType = new Map<string, string>();

  readonly isFull = false;
  private readonly parser = new CoreLogParser();
  private readonly file: OutputFile;
  private unfinishedLine = Buffer.alloc(0);
  /** By type: what the plans that are held back wait for, and what opens when the one that was let go has led to a create. */
  private readonly turns = new Map<string, { last: Promise<void>; created: Latch | undefined }>();

  constructor(private readonly path: string) {
    this.file = new OutputFile(path, this);
  }

  /** Core has opened the file by its first call. The log holds secrets, and without a name no other program can read it. */
  readLog(): void {
    rmSync(this.path, { force: true });
    this.file.readNew(Number.POSITIVE_INFINITY);
  }

  /** Takes the next bytes of the file. The caller reuses `data`. */
  write(data: Buffer): void {
    const text = Buffer.concat([this.unfinishedLine, data]);
    const end = text.lastIndexOf("\n") + 1;
    this.unfinishedLine = text.subarray(end);
    for (const fact of this.parser.read(text.toString("utf8", 0, end))) this.addFact(fact);
  }

  /**
   * Core plans each instance once more just before it creates it. Resolves when the answer to such a plan may be sent,
   * which is when no other create of the type is under way. The log's last line about the type is then about this one.
   */
  takeTurn(typeName: string): Promise<void> {
    if (!this.isApplying) return Promise.resolve();
    const turn = ensure(this.turns, typeName, () => ({ last: Promise.resolve(), created: undefined }));
    const mine = turn.last;
    turn.last = mine.then(async () => {
      if (!this.isApplying) return;
      const created = new Latch();
      turn.created = created;
      await within(CREATE_WAIT_MS, created.opened);
      // The order is lost for the rest of this walk, so the other plans need not wait.
      if (!created.isOpen) this.isApplying = false;
    });
    return mine;
  }

  /** A create has arrived. Returns the address of its instance, if that is certain. */
  endTurn(typeName: string): string | undefined {
    const created = this.turns.get(typeName)?.created;
    if (!this.isApplying || !created || created.isOpen) return undefined;
    created.open();
    return this.creatingByType.get(typeName);
  }

  close(): void {
    this.file.close();
  }

  private addFact(fact: CoreFact): void {
    if (fact.kind === "test") this.testFile = fact.file;
    if (fact.kind === "walk") this.isApplying = fact.walk === "apply";
    if (fact.kind !== "step" || fact.step !== "apply" || fact.action === "Delete" || fact.action === "Update") return;
    this.creatingByType.set(parseAddress(fact.address)?.typeName ?? "", fact.address);
  }
}
