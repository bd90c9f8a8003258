import { spawn } from "node:child_process";
import { logFailure } from "../src/system/debug.js";

/** Terminals drop longer OSC 52 sequences. */
const MAX_COPIED_BYTES = 100_000;

const ENTER_ALTERNATE_SCREEN = "\x1b[?1049h";
const LEAVE_ALTERNATE_SCREEN = "\x1b[?1049l";
const CURSOR_TO_TOP_LEFT = "\x1b[H";
const SHOW_CURSOR = "\x1b[?25h";
const ERASE_SCREEN = "\x1b[2J";
/** While this is on, the terminal marks the start and the end of pasted text. */
const BRACKET_PASTES = "\x1b[?2004h";
const STOP_BRACKETING_PASTES = "\x1b[?2004l";

/** Switches to the alternate screen and raw keys. The returned function, which also runs at any exit, undoes that. */
export function takeTerminal(): () => void {
  const restore = (): void => {
    process.off("exit", restore);
    if (process.stdin.isRaw) process.stdin.setRawMode(false);
    process.stdout.write(STOP_BRACKETING_PASTES + LEAVE_ALTERNATE_SCREEN + SHOW_CURSOR);
  };
  // The signal-exit package would not do here. Ink loads an older version of it, which replaces the newer one's patch
  // of `process.emit`, and then the newer one's hooks do not run on `process.exit` or an uncaught error.
  process.on("exit", restore);
  process.stdin.setRawMode(true);
  process.stdout.write(ENTER_ALTERNATE_SCREEN + CURSOR_TO_TOP_LEFT + BRACKET_PASTES);
  return restore;
}

export function clearScreen(): void {
  process.stdout.write(ERASE_SCREEN + CURSOR_TO_TOP_LEFT);
}

/** Puts text on the clipboard, by way of the terminal so that it works over SSH too. Returns what to tell the user. */
export function copyToClipboard(text: string, terminal: NodeJS.WritableStream): string {
  const data = Buffer.from(text);
  if (data.length > MAX_COPIED_BYTES)
    return `That is ${data.length} bytes, and a terminal takes ${MAX_COPIED_BYTES}. Use tfwire show --json`;
  terminal.write(`\x1b]52;c;${data.toString("base64")}\x07`);
  // Apple's Terminal ignores OSC 52.
  if (process.platform === "darwin") {
    const pbcopy = spawn("pbcopy", { stdio: ["pipe", "ignore", "ignore"] });
    pbcopy.on("error", logFailure("run pbcopy"));
    pbcopy.stdin.end(data);
  }
  return text.length > 60 ? `Copied ${text.length} characters` : `Copied ${text}`;
}
