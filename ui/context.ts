/** What the application gives to the components inside it. */
import { type Context, createContext, useContext } from "react";
import type { StoppedCall } from "../src/inject/breakpoints.js";
import type { Observable } from "../src/observable.js";
import { EMPTY_SNAPSHOT, type Snapshot } from "./data/snapshot.js";
import type { Question } from "./hooks/use-question.js";
import type { KeyRouter } from "./input/key-router.js";
import type { Screen } from "./navigation.js";

/** What a component can ask of the application. This object never changes. */
export interface Shell {
  readonly keys: KeyRouter;
  /** Such as `12/340`. The list that has the cursor sets it, and the status line shows it. */
  readonly position: Observable<string>;
  /** Opens a screen on top of the current one. */
  open(screen: Screen): void;
  back(): void;
  /** Goes to the calls of these sessions, or of the newest run. A `filter` replaces the one that is set there. */
  showCalls(sessions: readonly number[] | undefined, filter?: string): void;
  /** Marks a call so that the diffs of other calls compare with it, or unmarks it if it is marked already. */
  toggleMark(call: number): void;
  /** Asks for a line of text in the footer. */
  ask(question: Question): void;
  /** Shows a message in the footer until the next key. */
  say(message: string): void;
}

/** The cells that a component has to fill. */
export interface Area {
  readonly width: number;
  readonly height: number;
}

export const ShellContext: Context<Shell | undefined> = createContext<Shell | undefined>(undefined);
export const SnapshotContext: Context<Snapshot> = createContext(EMPTY_SNAPSHOT);
export const AreaContext: Context<Area> = createContext({ width: 80, height: 20 });
/** The id of the call that others are compared with. */
export const MarkedCallContext: Context<number | undefined> = createContext<number | undefined>(undefined);
export const HeldCallsContext: Context<readonly StoppedCall[]> = createContext<readonly StoppedCall[]>([]);

export function useShell(): Shell {
  const shell = useContext(ShellContext);
  if (!shell) throw new Error("this component must be inside the application");
  return shell;
}

export const useSnapshot = (): Snapshot => useContext(SnapshotContext);
export const useArea = (): Area => useContext(AreaContext);
export const useMarkedCall = (): number | undefined => useContext(MarkedCallContext);
export const useHeldCalls = (): readonly StoppedCall[] => useContext(HeldCallsContext);
