import { useStdout } from "ink";
import { useCallback, useSyncExternalStore } from "react";
import type { Area } from "../context.js";

/** The cells to draw in. The last row stays empty: if the output fills the screen, Ink clears it for every frame. */
export function useTerminalSize(): Area {
  const { stdout } = useStdout();
  const subscribe = useCallback(
    (listener: () => void) => {
      stdout.on("resize", listener);
      return () => stdout.off("resize", listener);
    },
    [stdout],
  );
  const width = useSyncExternalStore(subscribe, () => stdout.columns || 80);
  const rows = useSyncExternalStore(subscribe, () => stdout.rows || 24);
  return { width, height: rows - 1 };
}
