/** Changes whenever the rules do. The store rebuilds an index that was made with another version. */
export const RULES_VERSION: string = "1";
