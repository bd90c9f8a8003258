/** The editing of one line of text, as a function from a line and a key to the next line. */
import { type EditAction, editActionOf } from "../keys.js";
import type { KeyPress } from "./key-presses.js";

/** The cursor is between the two parts. */
export interface EditedLine {
  readonly before: string;
  readonly after: string;
}

const graphemes = new Intl.Segmenter();

export function lineOf(text: string): EditedLine {
  return { before: text, after: "" };
}

export function textOf({ before, after }: EditedLine): string {
  return before + after;
}

/** The first character as the user sees it, which may be several code points. */
export function firstCharacter(text: string): string {
  return graphemes.segment(text).containing(0)?.segment ?? "";
}

function lastCharacter(text: string): string {
  return graphemes.segment(text).containing(text.length - 1)?.segment ?? "";
}

function lastWord(text: string): string {
  return text.slice(text.trimEnd().lastIndexOf(" ") + 1);
}

function firstWord(text: string): string {
  return /^ *[^ ]*/.exec(text)?.[0] ?? "";
}

function dropEnd(text: string, end: string): string {
  return text.slice(0, text.length - end.length);
}

function moveLeft({ before, after }: EditedLine, over: string): EditedLine {
  return { before: dropEnd(before, over), after: over + after };
}

function moveRight({ before, after }: EditedLine, over: string): EditedLine {
  return { before: before + over, after: after.slice(over.length) };
}

const EDITS: Readonly<Partial<Record<EditAction, (line: EditedLine) => EditedLine>>> = {
  left: (line) => moveLeft(line, lastCharacter(line.before)),
  right: (line) => moveRight(line, firstCharacter(line.after)),
  wordLeft: (line) => moveLeft(line, lastWord(line.before)),
  wordRight: (line) => moveRight(line, firstWord(line.after)),
  start: (line) => moveLeft(line, line.before),
  end: (line) => moveRight(line, line.after),
  deleteLeft: ({ before, after }) => ({ before: dropEnd(before, lastCharacter(before)), after }),
  deleteRight: ({ before, after }) => ({ before, after: after.slice(firstCharacter(after).length) }),
  deleteWord: ({ before, after }) => ({ before: dropEnd(before, lastWord(before)), after }),
  deleteToStart: ({ after }) => ({ before: "", after }),
  deleteToEnd: ({ before }) => ({ before, after: "" }),
};

/** Pasted lines are joined with spaces, so that a paste never sends the line. */
function oneLine(text: string): string {
  return text
    .split(/[\r\n]/)
    .filter(Boolean)
    .join(" ");
}

/** A key that does not edit leaves the line as it is. */
export function editLine(line: EditedLine, press: KeyPress): EditedLine {
  if (press.text !== undefined) return { ...line, before: line.before + oneLine(press.text) };
  const action = editActionOf(press.name);
  return (action && EDITS[action]?.(line)) ?? line;
}
