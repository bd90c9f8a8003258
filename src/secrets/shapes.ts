/** Recognising a secret by the format of its text. */
import type { Hit } from "./needles.js";

/** A pattern for secrets. If it has a group, the first group is the secret. It needs the `g` and `d` flags. */
export interface Shape {
  readonly reason: string;
  readonly pattern: RegExp;
}

/** Each of these matches only at the start of a word. */
const TOKEN_FORMATS = {
  gitHub: /gh[pousr]_[A-Za-z0-9]{36,255}|github_pat_\w{40,255}/,
  gitLab: /glpat-[\w-]{20,255}/,
  awsAccessKeyId: /(?:AKIA|ASIA)[A-Z0-9]{16}\b/,
  google: /AIza[\w-]{35}|ya29\.[\w.-]{20,2048}/,
  slack: /xox[abeprs]-[\w-]{10,255}/,
  stripe: /[rs]k_live_\w{16,255}/,
  vault: /hv[sb]\.[\w-]{20,512}/,
  hcpTerraform: /[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{40,255}/,
  // The header stops where another token could start, so that no text is searched twice.
  jsonWebToken: /\beyJ(?:\w|-(?!eyJ)){8,4096}\.eyJ[\w-]{8,16384}\.[\w-]{8,4096}/,
};

/** The parts of a private key in PEM or PGP form, in order. The last is optional, since a log may cut a key short. */
const PRIVATE_KEY_PARTS = {
  beginLine: /-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----\s/,
  // Such as `Proc-Type: 4,ENCRYPTED`, which can have single hyphens.
  headers: /[\w\s+/=:,.]{0,200}(?:\b-\b[\w\s+/=:,.]{0,200}){0,8}/,
  body: /[\w\s+/=]{0,20000}/,
  endLine: /(?:-----END [A-Z0-9 ]{1,50}-----\n?)?/,
};

function joinSources(patterns: Readonly<Record<string, RegExp>>, separator: string): string {
  const sources = Object.values(patterns).map(({ source }) => source);
  return sources.join(separator);
}

export const WELL_KNOWN_SHAPES: readonly Shape[] = [
  { reason: "private key", pattern: new RegExp(joinSources(PRIVATE_KEY_PARTS, ""), "dg") },
  { reason: "access token", pattern: new RegExp(`\\b(?:${joinSources(TOKEN_FORMATS, "|")})`, "dg") },
  { reason: "password in a URL", pattern: /:\/\/[\w.%+~-]{0,128}:([\w.%+~!$&'()*,;=:-]{1,256})@/dg },
  { reason: "authorization header", pattern: /authorization\W{1,6}(?:bearer|basic|token) ([\w.~+/=-]{6,8192})/dgi },
];

/** Where `text` has any of the shapes. Each hit's `found` is the shape's reason. */
export function findShapes(text: string, shapes: readonly Shape[]): Hit<string>[] {
  const hits: Hit<string>[] = [];
  for (const { reason, pattern } of shapes) {
    // Nearly all text has no match, and `search` is quicker than `matchAll`, which copies the pattern.
    if (text.search(pattern) < 0) continue;
    for (const { indices } of text.matchAll(pattern)) {
      const groupOrWholeMatch = indices?.[1] ?? indices?.[0];
      if (!groupOrWholeMatch) continue;
      const [start, end] = groupOrWholeMatch;
      if (end > start) hits.push({ start, end, found: reason });
    }
  }
  return hits;
}
