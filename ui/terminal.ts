import { spawn } from "node:child_process";

/** Terminals drop longer OSC 52 sequences. */
const MAX_COPIED_BYTES = 100_000;

/** Switches to the alternate screen. The returned function, which also runs at any exit, puts the terminal back. */
export function takeScreen(): () => void {
  const restore = (): void => {
    process.off("exit", restore);
    if (process.stdin.isRaw) process.stdin.setRawMode(false);
    process.stdout.write("\x1b[?1049l\x1b[?25h");
  };
  process.on("exit", restore);
  process.stdout.write("\x1b[?1049h\x1b[H");
  return restore;
}

/** Puts text on the clipboard, by way of the terminal so that it works over SSH too. Returns what to tell the user. */
export function copy(text: string): string {
  const data = Buffer.from(text);
  if (data.length > MAX_COPIED_BYTES)
    return `That is ${data.length} bytes, and a terminal takes ${MAX_COPIED_BYTES}. Use tfwire show --json`;
  process.stdout.write(`\x1b]52;c;${data.toString("base64")}\x07`);
  // Apple's own terminal ignores that.
  if (process.platform === "darwin")
    spawn("pbcopy", { stdio: ["pipe", "ignore", "ignore"] })
      .on("error", () => {})
      .stdin.end(data);
  return `Copied ${text.length > 60 ? `${text.length} characters` : text}`;
}
