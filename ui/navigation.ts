/** Which screen is shown: one of the main views, with any screens that were opened on top of it. */
import type { Line } from "../src/render/styled.js";
import type { Path } from "../src/values/path.js";
import type { Reader } from "./data/reader.js";

export const VIEWS = ["Sessions", "Calls", "Resources", "Findings", "Timeline", "Launches"] as const;
export type ViewName = (typeof VIEWS)[number];

export const CALL_TABS = ["Diff", "Values", "Bytes", "Diagnostics", "Logs", "HTTP"] as const;
export type CallTab = (typeof CALL_TABS)[number];

/** Where a call opens. */
export interface CallFocus {
  readonly tab?: CallTab;
  /** The attribute to put the cursor on. */
  readonly path?: Path;
  /** The label of the value that a finding expected, which goes on the left of the diff. */
  readonly expected?: string;
  /** The HTTP exchange to put the cursor on, by its position among the call's. */
  readonly exchange?: number;
}

export type Screen =
  | { readonly kind: "call"; readonly id: number; readonly focus?: CallFocus }
  | { readonly kind: "story"; readonly id: number }
  | { readonly kind: "comparison"; readonly sessions: readonly [number, number] }
  /** One string in full. It is read again when secrets are revealed or masked. */
  | { readonly kind: "string"; readonly title: string; readonly read: (reader: Reader) => string }
  /** Lines as they were when the screen was opened. */
  | { readonly kind: "text"; readonly lines: readonly Line[] }
  /** `startedAt` says which of the held calls to begin with. */
  | { readonly kind: "held"; readonly startedAt?: number }
  | { readonly kind: "output" | "help" };

export interface Navigation {
  readonly view: ViewName;
  /** Each screen has a key that no earlier one had, so that it starts with a state of its own. */
  readonly stack: readonly { readonly key: number; readonly screen: Screen }[];
  readonly openedCount: number;
}

export type Move =
  | { readonly to: "screen"; readonly screen: Screen }
  | { readonly to: "view"; readonly view: ViewName }
  | { readonly to: "previous" }
  /** Secrets are masked again. A text cannot be read again, and may have some, so it is closed. */
  | { readonly to: "masked" };

export const START: Navigation = { view: "Calls", stack: [], openedCount: 0 };

export function navigate(navigation: Navigation, move: Move): Navigation {
  const { stack, openedCount } = navigation;
  switch (move.to) {
    case "screen":
      return {
        ...navigation,
        stack: [...stack, { key: openedCount, screen: move.screen }],
        openedCount: openedCount + 1,
      };
    case "view":
      return { ...navigation, view: move.view, stack: [] };
    case "previous":
      return { ...navigation, stack: stack.slice(0, -1) };
    case "masked":
      return { ...navigation, stack: stack.filter(({ screen }) => screen.kind !== "text") };
  }
}

/** The item `steps` after `current`. It wraps around at either end. */
export function cycle<Item>(items: readonly Item[], current: Item, steps: 1 | -1): Item {
  return items[(items.indexOf(current) + steps + items.length) % items.length] ?? current;
}
