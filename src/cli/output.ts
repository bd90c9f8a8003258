/** Results go to stdout, and tfwire's remarks to stderr. */
import { once } from "node:events";
import { relative } from "node:path";
import { inspect } from "node:util";
import { errorCode, isExpected, reasonOf, TfwireError } from "../errors.js";
import { dim, type Line, line, linesOf, paint, span } from "../render/styled.js";

export const EXIT = { ok: 0, findings: 1, failure: 2, ownFailure: 125 } as const;

/** Lines are collected into writes of about this many characters. */
const CHUNK_LENGTH = 64 * 1024;

type Stream = NodeJS.WriteStream;

export function wantsColour(stream: Stream): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  if (NO_COLOR) return false;
  if (FORCE_COLOR) return FORCE_COLOR !== "0";
  return stream.isTTY === true && TERM !== "dumb";
}

/** The width of the terminal. A pipe or a file has no limit, so nothing is cut or wrapped there. */
export function widthOf(stream: Stream = process.stdout): number {
  return (stream.isTTY && stream.columns) || Number.POSITIVE_INFINITY;
}

function painted(spans: Line, stream: Stream): string {
  return paint(spans, wantsColour(stream) ? "colour" : "plain");
}

function* linePieces(lines: Iterable<Line | string>): Generator<string> {
  for (const each of lines) yield `${typeof each === "string" ? each : painted(each, process.stdout)}\n`;
}

/** Prints lines as they are made, and stops making them once the reader has gone. */
export function print(lines: Iterable<Line | string>): Promise<void> {
  return printPieces(linePieces(lines));
}

/** Like `print`, for text that has its own newlines. */
export async function printPieces(pieces: Iterable<string>): Promise<void> {
  const { stdout } = process;
  let chunk = "";
  const flush = async (): Promise<boolean> => {
    const isDrained = stdout.write(chunk);
    chunk = "";
    try {
      await (isDrained ? new Promise(setImmediate) : once(stdout, "drain"));
      if (stdout.errored) throw stdout.errored;
      return true;
    } catch (cause) {
      if (errorCode(cause) === "EPIPE") return false;
      throw new TfwireError(`cannot write the output: ${reasonOf(cause)}`, undefined, { cause });
    }
  };
  for (const piece of pieces) {
    chunk += piece;
    if (chunk.length >= CHUNK_LENGTH && !(await flush())) return;
  }
  if (chunk !== "") await flush();
}

/** Prints lines on stderr. */
export function printAside(lines: readonly Line[]): void {
  process.stderr.write(lines.map((each) => `${painted(each, process.stderr)}\n`).join(""));
}

export function remark(message: string): void {
  printAside(linesOf(message).map((each, index) => line(index === 0 && dim("tfwire: "), each)));
}

/** The system ran out of something, which can happen at any step and is no fault of tfwire's. */
const SHORTAGES = ["EMFILE", "ENFILE", "ENOSPC", "EDQUOT", "EFBIG"];

function unexpectedFailureHint(error: unknown): string {
  const whereItHappened = "TFWIRE_DEBUG=1 prints where it happened.";
  return isExpected(error, SHORTAGES) ? whereItHappened : `This is a fault in tfwire. ${whereItHappened}`;
}

export function reportFailure(error: unknown): void {
  const hint = error instanceof TfwireError ? error.hint : unexpectedFailureHint(error);
  const trace = process.env.TFWIRE_DEBUG && error instanceof Error ? linesOf(inspect(error)) : [];
  printAside([
    ...linesOf(reasonOf(error)).map((each, index) => line(index === 0 && span("tfwire: ", "error"), each)),
    ...(hint ? linesOf(hint) : []),
    ...trace,
  ]);
}

/** Work that is done within this time shows no progress at all. */
const PROGRESS_DELAY_MS = 1000;
const PROGRESS_INTERVAL_MS = { terminal: 100, log: 5000 };

/** Reports progress on stderr: in place on a terminal, and a line now and then elsewhere. */
export function progress(label: string): (done: number, total: number) => void {
  const { stderr } = process;
  let next = Date.now() + PROGRESS_DELAY_MS;
  let hasShown = false;
  return (done, total) => {
    if (done >= total && hasShown && stderr.isTTY) stderr.write("\r\x1b[K");
    if (done >= total || Date.now() < next) return;
    next = Date.now() + PROGRESS_INTERVAL_MS[stderr.isTTY ? "terminal" : "log"];
    hasShown = true;
    const text = `tfwire: ${label} ${done} of ${total}`;
    stderr.write(stderr.isTTY ? `\r${text}` : `${text}\n`);
  };
}

/** A path relative to the working directory if it is inside that, and otherwise as it is. */
export function shortPath(path: string): string {
  const near = relative(process.cwd(), path);
  return near.startsWith("..") ? path : near || ".";
}
