/**
 * Masking HTTP exchanges. An API can return secrets that never reach core, and that tfwire therefore has no text of.
 * So a body is also masked by the names in it, and by what the call itself shows.
 */
import { type Exchange, hasFailed } from "../model/http.js";
import type { DecodedCall } from "../model/records.js";
import { someMember } from "../protocol/block.js";
import { SIDES } from "../protocol/slots.js";
import { type BodyVisitor, isStructured, mapBody, mapForm, valuesInBody } from "../values/http-body.js";
import { parsePlaceholders, placeholder } from "../values/template.js";
import { leafTexts } from "../values/value.js";
import { isCredentialName } from "./credential-names.js";
import { type Masked, type MaskedFields, notSecret } from "./masked.js";
import type { Masker } from "./masker.js";

/** How many levels of documents within the strings of other documents are masked by their names. */
const MAX_NESTED_DOCUMENTS = 3;
/** Only the innermost names count, since an outer one such as `SecretList` holds much that is not secret. */
const NAMES_LOOKED_AT = 2;

/** Whether a value in a body may be shown, as far as its text alone can tell. */
type IsOpen = (text: string) => boolean;

const ANY_TEXT: IsOpen = () => true;

export const NAMED_LIKE_CREDENTIAL = "named like a credential in HTTP";

/** A placeholder for the whole text, unless it is empty, masked already, or declared public. */
export function withheld(masker: Masker, text: string, reason: string): string {
  const { secrets } = masker;
  const isMaskedAlready = parsePlaceholders(text).every((part) => typeof part !== "string" || part === "");
  return isMaskedAlready || secrets.isDeclaredPublic(text) ? text : placeholder(secrets.idOf(text, reason));
}

function maskBody(masker: Masker, body: string, isOpen: IsOpen, depth = 0): string {
  const maskValue: BodyVisitor = (text, names) => {
    if (names.slice(-NAMES_LOOKED_AT).some(isCredentialName)) return withheld(masker, text, NAMED_LIKE_CREDENTIAL);
    const shown = masker.text(text);
    const isDocument = names.length > 0 && depth < MAX_NESTED_DOCUMENTS && isStructured(shown);
    if (isOpen(shown)) return isDocument ? maskBody(masker, shown, isOpen, depth + 1) : shown;
    return withheld(masker, text, "in the HTTP of a call with secrets");
  };
  // A secret can be a whole document, and so span many tokens. Those are found before the body is taken apart.
  return mapBody(masker.text(body), maskValue);
}

function maskUrl(masker: Masker, url: string): Masked<string> {
  const [path = "", ...queries] = masker.text(url).split("?");
  const maskQuery = (query: string): string => mapForm(query, (text) => withheld(masker, text, "in a query string"));
  return notSecret([path, ...queries.map(maskQuery)].join("?"));
}

/** Whether a call sets up a provider, opens an ephemeral resource, or is of a type with sensitive values. */
function dealsInSecrets(masker: Masker, decoded: DecodedCall): boolean {
  const { expectsSecrets, block } = masker.marks(decoded, "result");
  return expectsSecrets || !block || someMember(block, ({ sensitive, writeOnly }) => sensitive || writeOnly);
}

/** The texts that the masked call shows, also those inside a string that holds a document. */
function textsShownBy(masker: Masker, decoded: DecodedCall): Set<string> {
  const texts = SIDES.flatMap((side) => masker.messages(decoded, side).flatMap(leafTexts));
  return new Set([...texts, ...texts.filter(isStructured).flatMap((text) => [...valuesInBody(text)])]);
}

/** Returns a function that masks the exchanges of one call. */
export function exchangeMasker(masker: Masker, decoded: DecodedCall): (exchange: Exchange) => MaskedFields<Exchange> {
  const shown = dealsInSecrets(masker, decoded) ? textsShownBy(masker, decoded) : undefined;
  const isOpen: IsOpen = shown ? (text) => shown.has(text) : ANY_TEXT;
  return (exchange) => ({
    method: masker.text(exchange.method),
    url: maskUrl(masker, exchange.url),
    operation: exchange.operation === undefined ? undefined : masker.text(exchange.operation),
    status: exchange.status,
    durationMs: exchange.durationMs,
    requestBody: notSecret(maskBody(masker, exchange.requestBody, isOpen)),
    // The body of a failed request has the API's reason in place of the object.
    responseBody: notSecret(maskBody(masker, exchange.responseBody, hasFailed(exchange) ? ANY_TEXT : isOpen)),
  });
}
