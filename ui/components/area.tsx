import { Box } from "ink";
import { type ReactElement, type ReactNode, useMemo } from "react";
import { AreaContext, type Area as Size } from "../context.js";

/** A box of a fixed size. The components inside it read that size with `useArea`. */
export function Area({ width, height, children }: Size & { readonly children: ReactNode }): ReactElement {
  const size = useMemo(() => ({ width, height: Math.max(1, height) }), [width, height]);
  return (
    <AreaContext value={size}>
      <Box flexDirection="column" flexShrink={0} width={size.width} height={size.height}>
        {children}
      </Box>
    </AreaContext>
  );
}
