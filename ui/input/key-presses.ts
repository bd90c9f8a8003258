/**
 * Turns the terminal's input into key presses. Ink's `useInput` would not do: it reports Backspace and Delete as one
 * key, and cannot tell pasted text from typed keys.
 */
import { emitKeypressEvents, type Interface, type Key } from "node:readline";

export interface KeyPress {
  /** A character, or a name such as `enter`, `shift-tab`, `ctrl-a` or `paste`. */
  readonly name: string;
  /** The text that it types or pastes. */
  readonly text?: string;
}

/** A lone Escape is told from the start of a key's sequence by this pause after it. Node's default is half a second. */
const ESCAPE_TIMEOUT_MS = 15;

const NAMES: Readonly<Record<string, string>> = { return: "enter", escape: "esc" };

function pressesOf(text: string | undefined, { name = "", ctrl, meta, shift, sequence = "" }: Key): KeyPress[] {
  if (name === "escape") return Array.from(sequence, () => ({ name: "esc" }));
  // A key that is pressed quickly after Escape looks the same as that key with Alt.
  const character = sequence.slice(1);
  if (meta && [...character].length === 1)
    return [{ name: "esc" }, ...pressesOf(character, { name, ctrl, sequence: character })];
  if (ctrl) return [{ name: `ctrl-${name}` }];
  if (text !== undefined && !/\p{Cc}/u.test(text)) return [{ name: text === " " ? "space" : text, text }];
  return [{ name: shift && name === "tab" ? "shift-tab" : (NAMES[name] ?? name) }];
}

/** Calls `onPress` for each key, and once for each bracketed paste. Returns a function that stops listening. */
export function listenForKeys(input: NodeJS.ReadableStream, onPress: (press: KeyPress) => void): () => void {
  let pasted: string | undefined;
  const listener = (text: string | undefined, key: Key): void => {
    if (key.name === "paste-start") {
      pasted = "";
    } else if (key.name === "paste-end") {
      onPress({ name: "paste", text: pasted });
      pasted = undefined;
    } else if (pasted !== undefined) {
      pasted += key.sequence ?? "";
    } else {
      for (const press of pressesOf(text, key)) onPress(press);
    }
  };
  // Of its second argument, Node reads only this option.
  emitKeypressEvents(input, { escapeCodeTimeout: ESCAPE_TIMEOUT_MS } as unknown as Interface);
  input.on("keypress", listener).resume();
  return () => input.off("keypress", listener).pause();
}
