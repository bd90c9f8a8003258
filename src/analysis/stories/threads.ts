/** @deprecated Import `Link` from histories.ts. */
export type { Link } from "./histories.js";
