/** Masking what a provider printed. */

import { attempt } from "../errors.js";
import { HTTP_MARKER } from "../protocol/http-log.js";
import { quote } from "../values/json.js";
import { isCredentialName } from "./credential-names.js";
import { NAMED_LIKE_CREDENTIAL, withheld } from "./mask-http.js";
import { type Masked, notSecret } from "./masked.js";
import type { Masker } from "./masker.js";

/** A JSON string, or the text between two of them. The closing quote is optional so that a match never backtracks. */
const JSON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"?|[^"]+/g;

/** The keys whose values tie a log line to its call. No user supplies those values, so they are not masked. */
const STRUCTURAL_KEYS: ReadonlySet<string> = new Set([
  '"@timestamp"',
  '"@level"',
  '"@caller"',
  '"@module"',
  '"tf_req_id"',
  '"tf_rpc"',
  '"tf_resource_type"',
  '"tf_data_source_type"',
  '"tf_ephemeral_resource_type"',
  '"tf_list_resource_type"',
  '"tf_action_type"',
  '"tf_state_store_type"',
  '"tf_provider_addr"',
]);

function isJsonObject(line: string): boolean {
  return line.startsWith("{") && attempt([SyntaxError], () => JSON.parse(line)) !== undefined;
}

function maskJsonLine(masker: Masker, line: string): string {
  const tokens = line.match(JSON_TOKEN) ?? [];
  const hasHeaders = HTTP_MARKER.test(line);
  const shownTokens = tokens.map((token, index) => {
    const isStructuralValue = tokens[index - 1] === ":" && STRUCTURAL_KEYS.has(tokens[index - 2] ?? "");
    if (isStructuralValue) return token;
    const name = tokens[index - 1] === ":" && token.startsWith('"') ? (tokens[index - 2] ?? "") : "";
    const shown = masker.text(token);
    // The SDK logs each HTTP header as a field, and a header may hold a credential that core has never seen.
    return hasHeaders && isCredentialName(name)
      ? quote(withheld(masker, shown.slice(1, -1), NAMED_LIKE_CREDENTIAL))
      : shown;
  });
  return shownTokens.join("");
}

/**
 * Masks whole lines of output. A JSON line is masked string by string, so that it is still JSON afterwards.
 * Consecutive plain lines are masked together, because a secret can span several of them.
 */
export function maskLog(masker: Masker, text: string): Masked<string> {
  let shown = "";
  let plainStart = 0;
  let lineStart = 0;
  for (const line of text.split("\n")) {
    const lineEnd = lineStart + line.length;
    if (isJsonObject(line)) {
      shown += masker.text(text.slice(plainStart, lineStart));
      shown += maskJsonLine(masker, line);
      if (lineEnd < text.length) shown += "\n";
      plainStart = lineEnd + 1;
    }
    lineStart = lineEnd + 1;
  }
  return notSecret(shown + masker.text(text.slice(plainStart)));
}
