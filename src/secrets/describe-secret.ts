/** Works out the shape of a secret: its length, its classes of characters, and the syntax of a well-known format. */

import { isUtf8 } from "node:buffer";
import type { CharacterRun, SecretShape, ShapePart } from "../model/secret-shape.js";
import { parseJsonDocument } from "../values/json.js";
import { joinLiterals } from "../values/template.js";
import { looksLikeName } from "./common-values.js";
import { fromBase64 } from "./encodings.js";
import { describePrivateKey } from "./private-keys.js";

/** A longer secret is described by its characters alone, which keeps the fixture small. */
const MAX_STRUCTURED_LENGTH = 64 * 1024;
/** A shorter text is base64 or hexadecimal too often by chance, and one of its symbols would be too much of it. */
const MIN_TELLING_LENGTH = 8;

const CLASSES: readonly (readonly [sample: string, pattern: RegExp])[] = [
  ["a", /[a-z]/],
  ["A", /[A-Z]/],
  ["0", /\d/],
  ["é", /\P{ASCII}/u],
];

/** In order of preference. The first ones need no escaping anywhere. */
const SYMBOLS = "-_.~!@#$%^&*()=+[]{}<>:;,?/|'`\"\\ \n";

const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;
const IPV4 = /^\d{1,3}(?:\.\d{1,3}){3}(?:\/\d{1,2})?$/;
const URL_WITH_HOST = /^([a-z][a-z\d+]{1,15}:\/\/)(\S+)$/;
const JSON_WEB_TOKEN = /^(eyJ[\w-]+)\.(eyJ[\w-]+)\.([\w-]+)$/;
const PEM = /^(-----BEGIN [A-Z\d ]{1,40}-----\n)([A-Za-z\d+/=\n]+)(-----END [A-Z\d ]{1,40}-----)$/;
const JSON_TOKEN = /("(?:[^"\\]|\\.)*"?(?:\s*:)?|[\w.+-]+)/;
const YAML_LINE = /^( *(?:- )?)(?:([\w-]+)(:(?: |$)))?(.*)/s;

/** One of the text's own symbols, so that the stand-in is allowed wherever the text was. */
function symbolIn(text: string): string {
  const symbol = [...SYMBOLS].find((each) => text.includes(each));
  if (symbol === undefined) return "";
  return text.length < MIN_TELLING_LENGTH ? "-" : symbol;
}

function runOf(text: string): CharacterRun {
  const length = text.length > MAX_STRUCTURED_LENGTH ? text.length : [...text].length;
  const isHexadecimal = text.length >= MIN_TELLING_LENGTH && /^(?:[\da-f]+|[\dA-F]+)$/.test(text) && /\D/.test(text);
  if (isHexadecimal) return { length, like: /[a-f]/.test(text) ? "f0" : "F0" };
  const classes = CLASSES.filter(([, pattern]) => pattern.test(text)).map(([sample]) => sample);
  return { length, like: classes.join("") + symbolIn(text) || "a" };
}

/** Cuts at each match of `pattern`, which has one group, and describes the matches and the text between them. */
function cutAt(
  text: string,
  pattern: RegExp,
  describeMatch: (match: string) => SecretShape,
  describeRest: (rest: string) => SecretShape,
): SecretShape {
  return text.split(pattern).flatMap((piece, index) => {
    if (piece === "") return [];
    return index % 2 === 1 ? describeMatch(piece) : describeRest(piece);
  });
}

const asLiteral = (text: string): SecretShape => [text];
const asRun = (text: string): SecretShape => [runOf(text)];

/** Says whether a key of a document may be written in clear. */
type KeyTest = (key: string) => boolean;

function describeJsonToken(token: string, isOpenKey: KeyTest): SecretShape {
  // That a value is true or false is all there is to it, so it gets a fixed one.
  if (token === "true" || token === "false" || token === "null") return [token === "null" ? token : "false"];
  if (!token.startsWith('"')) return [{ length: token.length, like: "0" }];
  const end = token.lastIndexOf('"');
  const text: string = JSON.parse(token.slice(0, end + 1));
  const isOpen = token.endsWith(":") && isOpenKey(text);
  return ['"', isOpen ? text : { encoding: "json", of: describeSecret(text, isOpenKey) }, token.slice(end)];
}

/** A document of `key: value` lines, such as a kubeconfig. Its values get letters, so that each is a plain string. */
function describeYaml(text: string, isOpenKey: KeyTest): SecretShape | undefined {
  const lines = text.split("\n").map((line) => YAML_LINE.exec(line) ?? []);
  const isMapping = lines.length > 1 && lines.every(([line, indent, key]) => !line || key || indent?.endsWith("- "));
  if (!isMapping) return undefined;
  const letters = ({ length }: string): ShapePart => (length > 0 ? { length, like: "a" } : "");
  return lines.flatMap(([, indent = "", key = "", colon = "", value = ""], index) => {
    const decoded = describeBase64(value, isOpenKey) ?? [letters(value)];
    return [index > 0 ? "\n" : "", indent, isOpenKey(key) ? key : letters(key), colon, ...decoded];
  });
}

function describeBase64(text: string, isOpenKey: KeyTest): SecretShape | undefined {
  const data = text.length >= MIN_TELLING_LENGTH ? fromBase64(text) : undefined;
  if (!data) return undefined;
  const isText = isUtf8(data) && !/[^\P{Cc}\s]/u.test(data.toString());
  if (isText) return [{ encoding: "base64", of: describeSecret(data.toString(), isOpenKey) }];
  // Without padding, any characters of the same classes are base64 too.
  return text.endsWith("=") ? [{ encoding: "base64", of: [{ length: data.length, like: "aA0" }] }] : undefined;
}

function describeToken(text: string, isOpenKey: KeyTest): SecretShape | undefined {
  const [, header, claims = "", signature = ""] = JSON_WEB_TOKEN.exec(text) ?? [];
  if (header === undefined) return undefined;
  const describePart = (part: string): ShapePart => ({
    encoding: "base64url-unpadded",
    of: describeSecret(Buffer.from(part, "base64url").toString(), isOpenKey),
  });
  return [describePart(header), ".", describePart(claims), ".", runOf(signature)];
}

function describePem(text: string): SecretShape | undefined {
  const [, begin, body = "", end = ""] = PEM.exec(text) ?? [];
  if (begin === undefined) return undefined;
  const data = Buffer.from(body, "base64");
  const key = describePrivateKey(text, data);
  if (key) return [key];
  const encoded: ShapePart = { encoding: "base64", of: [{ length: data.length, like: "aA0" }] };
  return [begin, { encoding: "wrap-64", of: [encoded] }, `\n${end}`];
}

function describeFormat(text: string, isOpenKey: KeyTest): SecretShape | undefined {
  if (UUID.test(text)) {
    const like = /[A-F]/.test(text) ? "F0" : "f0";
    return cutAt(text, /(-)/, asLiteral, ({ length }) => [{ length, like }]);
  }
  if (IPV4.test(text)) return cutAt(text, /([./])/, asLiteral, asRun);
  const [, scheme, afterScheme = ""] = URL_WITH_HOST.exec(text) ?? [];
  if (scheme !== undefined) return [scheme, ...cutAt(afterScheme, /([:@/?&=.#])/, asLiteral, asRun)];
  if (parseJsonDocument(text)) return cutAt(text, JSON_TOKEN, (each) => describeJsonToken(each, isOpenKey), asLiteral);
  return (
    describePem(text) ??
    describeToken(text, isOpenKey) ??
    describeBase64(text, isOpenKey) ??
    describeYaml(text, isOpenKey)
  );
}

/** `isOpenKey` chooses the keys of JSON and YAML that are kept, so that a configuration can still look them up. */
export function describeSecret(text: string, isOpenKey: KeyTest = looksLikeName): SecretShape {
  if (text === "") return [];
  if (text.length > MAX_STRUCTURED_LENGTH) return [runOf(text)];
  const ending = text.length > 1 && text.endsWith("\n") ? "\n" : "";
  const content = text.slice(0, text.length - ending.length);
  return joinLiterals([...(describeFormat(content, isOpenKey) ?? [runOf(content)]), ending]);
}
