/** Recognising values that turn up in many places for reasons of their own, so that a match says nothing. */

/** Words that are settings far more often than they are passwords. Shorter ones are never searched for anyway. */
const COMMON_WORDS: ReadonlySet<string> = new Set(
  [
    "true false null enabled disabled enable disable active inactive default standard required optional always never",
    "private public internal external production staging development primary secondary manual automatic",
    "localhost 127.0.0.1 0.0.0.0 0.0.0.0/0 application/json text/plain",
  ].flatMap((line) => line.split(" ")),
);

/** The regions and zones of the large clouds, such as `us-east-1a`, `europe-west4-b`, `westeurope` and `eastus2`. */
const REGIONS = [
  /^[a-z]{2,12}(?:-gov)?-(?:north|south|east|west|central){1,2}-?\d{1,2}(?:-?[a-f])?$/,
  /^(?:north|south|east|west|central){1,2}(?:us|europe|asia|india)\d?$/,
  /^(?:australia|brazil|canada|france|germany|japan|korea|norway|sweden|uk)(?:north|south|east|west|central){1,2}$/,
];

/** As for a label of a host name. */
const MAX_NAME_LENGTH = 63;
/** Letters with perhaps a small number after them, or a number. A random string is seldom either. */
const WORD = /^(?:[a-z]{1,16}\d{0,2}|\d{1,4})$/;
const ARN = /^arn:[\w:/+=,.@-]{1,2048}$/;

export function isCommonValue(text: string): boolean {
  if (text.length > MAX_NAME_LENGTH) return false;
  return COMMON_WORDS.has(text.toLowerCase()) || REGIONS.some((region) => region.test(text));
}

/** Whether a text is lower-case words and small numbers, joined as in `orders-db-2`. */
export function looksLikeName(text: string): boolean {
  return text.length <= MAX_NAME_LENGTH && /^[a-z]/.test(text) && text.split(/[-_.]/).every((word) => WORD.test(word));
}

/** Whether a text is an ARN, which names an object and grants no access to it. */
export function isArn(text: string): boolean {
  return ARN.test(text);
}

export function isNameOrArn(text: string): boolean {
  return looksLikeName(text) || isArn(text);
}
