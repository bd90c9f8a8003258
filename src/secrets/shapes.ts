import type { Hit } from "./needles.js";

/** A pattern for secrets. If it has a group, the first group is the secret. It needs the `g` and `d` flags. */
export interface Shape {
  readonly reason: string;
  readonly pattern: RegExp;
}

const TOKEN_FORMATS = [
  /gh[pousr]_[A-Za-z0-9]{36,255}|github_pat_\w{40,255}|glpat-[\w-]{20,255}/,
  /(?:AKIA|ASIA)[A-Z0-9]{16}\b|AIza[\w-]{35}|ya29\.[\w.-]{20,2048}/,
  /xox[abeprs]-[\w-]{10,255}|[rs]k_live_\w{16,255}|hv[sb]\.[\w-]{20,512}/,
  /[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{40,255}/,
  /eyJ[\w-]{8,4096}\.eyJ[\w-]{8,16384}\.[\w-]{8,4096}/,
];

export const WELL_KNOWN_SHAPES: readonly Shape[] = [
  {
    reason: "private key",
    pattern:
      /-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----\s[\w\s+/=:,.]{0,200}(?:\b-\b[\w\s+/=:,.]{0,200}){0,8}[\w\s+/=]{0,20000}(?:-----END [A-Z0-9 ]{1,50}-----\n?)?/dg,
  },
  {
    reason: "access token",
    pattern: new RegExp(`\\b(?:${TOKEN_FORMATS.map(({ source }) => source).join("|")})`, "dg"),
  },
  { reason: "password in a URL", pattern: /:\/\/[\w.%+~-]{0,128}:([\w.%+~!$&'()*,;=:-]{1,256})@/dg },
  { reason: "authorization header", pattern: /authorization\W{1,6}(?:bearer|basic|token) ([\w.~+/=-]{6,8192})/dgi },
];

export function findShapes(text: string, shapes: readonly Shape[]): Hit<string>[] {
  const hits: Hit<string>[] = [];
  for (const { reason, pattern } of shapes) {
    // Cheaper than `matchAll`, which copies the pattern, and nearly all text has no match.
    if (text.search(pattern) < 0) continue;
    for (const { indices } of text.matchAll(pattern)) {
      const [start = 0, end = 0] = indices?.[1] ?? indices?.[0] ?? [];
      if (end > start) hits.push({ start, end, found: reason });
    }
  }
  return hits;
}

const CREDENTIAL_WORDS =
  /(?:password|passwd|passphrase|secret|token|credentials?)_|_(?:pass|pwd|authorization|cookie|(?:api|app|access|private|client|account|license|master|auth|signing|encryption|subscription|secret)_?key|connection_string)_/;

/** Endings that make a name about a credential, not the credential itself. */
const ABOUT_WORDS =
  /_(?:files?|path|dir|url|uri|endpoint|arn|name|type|version|length|ttl|source|mode|enabled|env_var)_$/;

export function isCredentialName(name: string): boolean {
  const words = `_${name
    .replace(/([a-z\d])([A-Z])/g, "$1_$2")
    .replace(/[^a-z\d]+/gi, "_")
    .toLowerCase()}_`;
  return CREDENTIAL_WORDS.test(words) && !ABOUT_WORDS.test(words);
}
