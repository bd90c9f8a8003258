/** Every key of the UI. This table drives the input, the footer's hints, the help screen and docs/ui.md. */

/** Where a key works. A view is in several of these at once, the most specific first. */
export const CONTEXTS = {
  command: "Under run --ui",
  calls: "Calls",
  timeline: "Timeline",
  sessions: "Sessions",
  diff: "A call's diff",
  tree: "A call's values",
  call: "Any tab of a call",
  openable: "Lists",
  nested: "Anything that was opened",
  top: "The main views",
  all: "Everywhere",
} as const;

export type KeyContext = keyof typeof CONTEXTS;

interface Binding {
  readonly context: KeyContext;
  readonly keys: readonly string[];
  readonly action: string;
  readonly help: string;
  /** The key's label in the footer. A key without one is listed only in the help. */
  readonly hint?: string;
}

export const BINDINGS = [
  {
    context: "command",
    keys: ["i"],
    action: "answer",
    help: "type a line for the command, such as yes",
    hint: "answer",
  },
  { context: "command", keys: ["o"], action: "output", help: "open the command's whole output", hint: "output" },
  { context: "openable", keys: ["enter", "l", "right"], action: "open", help: "open the selected row", hint: "open" },
  { context: "calls", keys: ["f"], action: "filter", help: "filter, as with `tfwire calls`", hint: "filter" },
  {
    context: "calls",
    keys: ["v"],
    action: "showAll",
    help: "show or hide schema, validation and go-plugin calls",
    hint: "all calls",
  },
  { context: "calls", keys: ["F"], action: "follow", help: "follow the newest call again", hint: "follow" },
  { context: "calls", keys: ["m"], action: "mark", help: "mark the call, to compare others with" },
  { context: "timeline", keys: ["z"], action: "zoom", help: "zoom to the selected launch, and back", hint: "zoom" },
  {
    context: "sessions",
    keys: ["a"],
    action: "allSessions",
    help: "look at all sessions at once",
    hint: "all sessions",
  },
  { context: "sessions", keys: ["F"], action: "follow", help: "follow the newest session again", hint: "follow" },
  { context: "diff", keys: ["<"], action: "otherLeft", help: "compare another value on the left", hint: "left" },
  { context: "diff", keys: [">"], action: "otherRight", help: "compare another value on the right", hint: "right" },
  {
    context: "tree",
    keys: ["enter", "space"],
    action: "open",
    help: "fold or unfold; on a string, open it in full",
    hint: "fold",
  },
  { context: "tree", keys: ["l", "right"], action: "unfold", help: "unfold" },
  { context: "tree", keys: ["h", "left"], action: "fold", help: "fold, or go to the parent" },
  { context: "call", keys: ["tab", "]"], action: "nextTab", help: "next tab", hint: "next tab" },
  { context: "call", keys: ["shift-tab", "["], action: "previousTab", help: "previous tab" },
  { context: "call", keys: ["m"], action: "mark", help: "mark the call, to compare others with", hint: "mark" },
  { context: "call", keys: ["s"], action: "story", help: "open the story of its resource", hint: "story" },
  { context: "nested", keys: ["esc", "h", "left", "backspace"], action: "back", help: "go back", hint: "back" },
  { context: "top", keys: ["tab", "]"], action: "nextView", help: "next view", hint: "next view" },
  { context: "top", keys: ["shift-tab", "["], action: "previousView", help: "previous view" },
  { context: "all", keys: ["1", "2", "3", "4", "5", "6"], action: "view", help: "go to that view" },
  { context: "all", keys: ["!"], action: "findings", help: "go to the findings", hint: "findings" },
  { context: "all", keys: ["j", "down"], action: "down", help: "down" },
  { context: "all", keys: ["k", "up"], action: "up", help: "up" },
  { context: "all", keys: ["pagedown", "ctrl-f", "ctrl-d"], action: "pageDown", help: "a page down" },
  { context: "all", keys: ["pageup", "ctrl-b", "ctrl-u"], action: "pageUp", help: "a page up" },
  { context: "all", keys: ["g", "home"], action: "first", help: "to the top" },
  { context: "all", keys: ["G", "end"], action: "last", help: "to the bottom" },
  { context: "all", keys: ["/"], action: "search", help: "search the rows", hint: "search" },
  { context: "all", keys: ["n"], action: "nextMatch", help: "next match" },
  { context: "all", keys: ["N"], action: "previousMatch", help: "previous match" },
  { context: "all", keys: ["y"], action: "copyValue", help: "copy the selected value, or the row", hint: "copy" },
  { context: "all", keys: ["Y"], action: "copyPath", help: "copy the selected path or address" },
  { context: "all", keys: ["R"], action: "reveal", help: "reveal secrets, or mask them again", hint: "reveal" },
  { context: "all", keys: ["?"], action: "help", help: "show the keys", hint: "help" },
  {
    context: "all",
    keys: ["q"],
    action: "quit",
    help: "quit; a running command carries on in the plain terminal",
    hint: "quit",
  },
  {
    context: "all",
    keys: ["ctrl-c"],
    action: "interrupt",
    help: "quit; while a command runs, press it twice to interrupt the command",
  },
] as const satisfies readonly Binding[];

export type Action = (typeof BINDINGS)[number]["action"];

/** The bindings in force, those of the most specific context first. */
export function bindingsFor(contexts: readonly KeyContext[]): (Binding & { action: Action })[] {
  return contexts.flatMap((context) => BINDINGS.filter((binding) => binding.context === context));
}

/** The keys of a binding as the help lists them. A long run, such as the digits, is written as a range. */
export function keyLabel(keys: readonly string[]): string {
  return keys.length > 4 ? `${keys[0]} to ${keys.at(-1)}` : keys.join(", ");
}
