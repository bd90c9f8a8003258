/** Every key of the UI. These tables drive the input, the footer's hints, the help screen and docs/ui.md. */

/** Where a key works. If it is bound in several places that are on the screen, the first of these wins. */
export const CONTEXTS = {
  held: "A call at a breakpoint",
  search: "After a search",
  tree: "A call's values",
  diff: "A call's diff",
  call: "Any tab of a call",
  openable: "Lists",
  finding: "Findings, and a call that has one",
  calls: "Calls",
  timeline: "Timeline",
  sessions: "Sessions",
  command: "Under --ui",
  nested: "Anything that was opened",
  top: "The main views",
  all: "Everywhere",
} as const;

export type KeyContext = keyof typeof CONTEXTS;

interface KeyRow {
  readonly keys: readonly string[];
  readonly action: string;
  readonly help: string;
}

interface BindingRow extends KeyRow {
  readonly context: KeyContext;
  /** The key's label in the footer. A key without one is listed only in the help. */
  readonly hint?: string;
}

const TABLE = [
  { context: "held", keys: ["c"], action: "resume", help: "let it go on", hint: "continue" },
  {
    context: "held",
    keys: ["a"],
    action: "untilAnswer",
    help: "send it on, and stop at its response",
    hint: "to response",
  },
  { context: "held", keys: ["e"], action: "edit", help: "edit the selected value", hint: "edit" },
  { context: "held", keys: ["E"], action: "fail", help: "fail it with an error", hint: "fail" },
  { context: "held", keys: ["C"], action: "resumeAll", help: "let every call go on, and hold no more" },
  { context: "held", keys: ["tab", "]"], action: "nextHeld", help: "the next call that is held", hint: "next" },
  {
    context: "command",
    keys: ["b"],
    action: "held",
    help: "open the call that is held at a breakpoint",
    hint: "held call",
  },
  { context: "command", keys: ["i"], action: "answer", help: "answer a prompt. No other key reaches the command" },
  { context: "command", keys: ["o"], action: "output", help: "open the command's whole output", hint: "output" },
  { context: "command", keys: ["+", "="], action: "growPane", help: "give the output more rows" },
  { context: "command", keys: ["-"], action: "shrinkPane", help: "give the output fewer rows" },
  { context: "search", keys: ["n"], action: "nextMatch", help: "next match", hint: "next match" },
  { context: "search", keys: ["N"], action: "previousMatch", help: "previous match" },
  { context: "search", keys: ["esc"], action: "endSearch", help: "end the search" },
  {
    context: "tree",
    keys: ["enter", "space"],
    action: "toggle",
    help: "fold or unfold; on a string, open it in full",
    hint: "fold",
  },
  { context: "tree", keys: ["l", "right"], action: "unfold", help: "unfold" },
  { context: "tree", keys: ["h", "left"], action: "fold", help: "fold, or go to the parent" },
  { context: "diff", keys: ["<"], action: "otherLeft", help: "compare another value on the left", hint: "left" },
  { context: "diff", keys: [">"], action: "otherRight", help: "compare another value on the right", hint: "right" },
  {
    context: "finding",
    keys: ["c"],
    action: "cause",
    help: "open the call or the resource that is its cause",
    hint: "cause",
  },
  { context: "finding", keys: ["H"], action: "http", help: "open its HTTP exchange", hint: "HTTP" },
  { context: "openable", keys: ["enter", "l", "right"], action: "open", help: "open the selected row", hint: "open" },
  { context: "calls", keys: ["f"], action: "filter", help: "filter, as with `tfwire calls`", hint: "filter" },
  { context: "calls", keys: ["esc"], action: "clearFilter", help: "clear the filter", hint: "clear filter" },
  { context: "calls", keys: ["p"], action: "pending", help: "go to the next pending call", hint: "pending" },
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
    keys: ["c"],
    action: "compare",
    help: "compare it with the marked session, or else with the one before it",
    hint: "compare",
  },
  { context: "sessions", keys: ["m"], action: "mark", help: "mark the session, to compare others with", hint: "mark" },
  {
    context: "sessions",
    keys: ["a"],
    action: "allSessions",
    help: "look at all sessions at once",
    hint: "all sessions",
  },
  { context: "sessions", keys: ["F"], action: "follow", help: "follow the newest session again", hint: "follow" },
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
  { context: "all", keys: ["w"], action: "wholeDetail", help: "open the whole text that is below a list" },
  { context: "all", keys: ["/"], action: "search", help: "search the rows", hint: "search" },
  {
    context: "all",
    keys: ["x"],
    action: "export",
    help: "export the shown sessions as a fixture, masked",
    hint: "export",
  },
  { context: "all", keys: ["y"], action: "copyValue", help: "copy the selected value, or the row", hint: "copy" },
  { context: "all", keys: ["Y"], action: "copyPath", help: "copy the selected path or address" },
  { context: "all", keys: ["R"], action: "reveal", help: "reveal secrets, or mask them again", hint: "reveal" },
  { context: "all", keys: ["?"], action: "help", help: "show the keys", hint: "help" },
  {
    context: "all",
    keys: ["q"],
    action: "quit",
    help: "quit; held calls go on, and a running command carries on in the plain terminal",
    hint: "quit",
  },
  {
    context: "all",
    keys: ["ctrl-c"],
    action: "interrupt",
    help: "quit; while a command runs, press it twice to interrupt the command",
  },
] as const satisfies readonly BindingRow[];

/** The actions that have a key in a context. */
export type ActionIn<Context extends KeyContext> = Extract<(typeof TABLE)[number], { context: Context }>["action"];
export type Action = ActionIn<KeyContext>;
export type Binding = BindingRow & { readonly action: Action };

export const BINDINGS: readonly Binding[] = TABLE;

/** While a line is being typed, only these keys work. */
const EDIT_TABLE = [
  { keys: ["enter"], action: "accept", help: "use the line" },
  { keys: ["esc"], action: "clear", help: "leave, and clear the filter or the search" },
  { keys: ["ctrl-c"], action: "cancel", help: "leave, and change nothing" },
  { keys: ["tab"], action: "complete", help: "complete a filter's term or address; again for the next one" },
  { keys: ["up", "ctrl-p"], action: "older", help: "an earlier filter or search" },
  { keys: ["down", "ctrl-n"], action: "newer", help: "a later one" },
  { keys: ["left", "ctrl-b"], action: "left", help: "a character left" },
  { keys: ["right", "ctrl-f"], action: "right", help: "a character right" },
  { keys: ["ctrl-left"], action: "wordLeft", help: "a word left" },
  { keys: ["ctrl-right"], action: "wordRight", help: "a word right" },
  { keys: ["home", "ctrl-a"], action: "start", help: "to the start" },
  { keys: ["end", "ctrl-e"], action: "end", help: "to the end" },
  { keys: ["backspace"], action: "deleteLeft", help: "delete the character before the cursor" },
  { keys: ["delete", "ctrl-d"], action: "deleteRight", help: "delete the character under it" },
  { keys: ["ctrl-w"], action: "deleteWord", help: "delete the word before it" },
  { keys: ["ctrl-u"], action: "deleteToStart", help: "delete to the start" },
  { keys: ["ctrl-k"], action: "deleteToEnd", help: "delete to the end" },
] as const satisfies readonly KeyRow[];

export type EditAction = (typeof EDIT_TABLE)[number]["action"];

export function editActionOf(key: string): EditAction | undefined {
  return EDIT_TABLE.find(({ keys }: KeyRow) => keys.includes(key))?.action;
}

/** All keys as the help and the docs list them, starting with those that work everywhere. */
export const KEY_SECTIONS: readonly { readonly title: string; readonly rows: readonly KeyRow[] }[] = [
  ...Object.entries(CONTEXTS)
    .reverse()
    .map(([name, title]) => ({ title, rows: BINDINGS.filter(({ context }) => context === name) })),
  { title: "While typing a line", rows: EDIT_TABLE },
];

/** The keys of a binding as the help lists them. A long run, such as the digits, is written as a range. */
export function keyLabel(keys: readonly string[]): string {
  return keys.length > 4 ? `${keys[0]} to ${keys.at(-1)}` : keys.join(", ");
}
