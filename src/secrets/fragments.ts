/** Texts that give a secret away, although it cannot be rebuilt from them. Each is masked as a secret of its own. */
import { parseJsonDocument } from "../values/json.js";
import { valueFromJson } from "../values/json-value.js";
import { stepName } from "../values/path.js";
import { forEachLeaf } from "../values/value.js";
import { isArn, isCommonValue, looksLikeName } from "./common-values.js";
import { isCredentialName } from "./credential-names.js";
import { MIN_SEARCH_LENGTH } from "./needles.js";
import { DECLARED_SENSITIVE, NAMED_BY_USER } from "./reasons.js";
import type { Secret } from "./select.js";

/** A line of a key or a certificate, or a token that has a line to itself. */
const ENCODED_LINE = /^[\w+/=-]{20,4096}$/;
const PEM_BOUNDARY = /^-----(?:BEGIN|END) /;
/** A shorter word with a digit in it is more often a version or a size than a password. */
const MIN_PASSWORD_LENGTH = 8;
/** A capital letter that does not start a word of three letters or more. */
const IRREGULAR_CAPITAL = /[A-Z](?![a-z]{2})/;

/** Whether a text is a name whose words are in lower case, in upper case or capitalised. A random mix is not one. */
function looksLikeNameInAnyCase(text: string): boolean {
  const hasRegularCase = (word: string): boolean => word === word.toUpperCase() || !IRREGULAR_CAPITAL.test(word);
  return looksLikeName(text.toLowerCase()) && text.split(/[-_.]/).every(hasRegularCase);
}

function isOrdinary(text: string): boolean {
  return text.length < MIN_SEARCH_LENGTH || isCommonValue(text) || looksLikeNameInAnyCase(text) || isArn(text);
}

function looksLikePassword(text: string): boolean {
  const mixesLettersAndDigits = /\d/.test(text) && /[a-z]/i.test(text);
  return text.length >= MIN_PASSWORD_LENGTH && mixesLettersAndDigits && !/\s/.test(text) && !isOrdinary(text);
}

/**
 * The lines of a secret, which stay as they are when it is indented or cut up. A script or a manifest can be secret
 * just for one value in it, so only what the user has declared secret has all of its lines searched for.
 */
function linesOf({ text, reason }: Secret): string[] {
  if (!text.trim().includes("\n")) return [];
  const isDeclared = reason === DECLARED_SENSITIVE || reason === NAMED_BY_USER;
  const found: string[] = [];
  // A large file has millions of lines, so they are not all made at once.
  for (const [written] of text.matchAll(/[^\n]+/g)) {
    const line = written.trim();
    const isDistinctive = line.length >= MIN_SEARCH_LENGTH && !isCommonValue(line) && !PEM_BOUNDARY.test(line);
    if (isDistinctive && (isDeclared || ENCODED_LINE.test(line) || looksLikePassword(line))) found.push(line);
  }
  return found;
}

/** Many APIs change the case of what they are given. */
function otherCasesOf({ text, reason }: Secret): string[] {
  if (reason !== DECLARED_SENSITIVE || isOrdinary(text)) return [];
  return [text.toLowerCase(), text.toUpperCase()].filter((other) => other !== text);
}

/** The strings in a secret JSON document that may be what makes it secret. An API returns it in a layout of its own. */
function credentialsInJson({ text }: Secret): string[] {
  const found: string[] = [];
  forEachLeaf(valueFromJson(parseJsonDocument(text) ?? null), (leaf, path) => {
    if (leaf.kind !== "string" || isCommonValue(leaf.value)) return;
    const { value } = leaf;
    const isNamedSo = isCredentialName(stepName(path.at(-1) ?? 0) ?? "");
    if (isNamedSo || looksLikePassword(value)) found.push(value);
  });
  return found;
}

export function fragmentsOf(secret: Secret): Secret[] {
  const as =
    (reason: string, reach: Secret["reach"]) =>
    (text: string): Secret => ({ text, reason, origin: secret.origin, reach });
  return [
    ...linesOf(secret).map(as("a line of a secret", secret.reach)),
    ...otherCasesOf(secret).map(as("a secret in another case", secret.reach)),
    ...credentialsInJson(secret).map(as("a string in a secret JSON document", "prose")),
  ];
}
