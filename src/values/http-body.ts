/**
 * The values in the body of an HTTP message: JSON, XML or a form. This goes by tokens and not by a parser, because a
 * provider may cut a body short in its log, and because the layout must stay as it is.
 */
import { attempt } from "../errors.js";
import { quote } from "./json.js";

/** Returns what to put in place of a value. `names` are the keys or elements that hold it, outermost first. */
export type BodyVisitor = (text: string, names: readonly string[]) => string;

/** A string with the colon that makes it a key, a bracket, or a bare word such as a number. */
const JSON_TOKEN = /("[^"\\]*(?:\\.[^"\\]*)*"?)(\s{0,8}:)?|[[\]{}]|[^"[\]{},:\s][^"[\]{},\s]*/gs;
const JSON_SYMBOLS: ReadonlySet<string> = new Set(["{", "}", "[", "]", "true", "false", "null"]);
const XML_TOKEN = /<!\[CDATA\[|\]\]>|<[^<>]*>?|[^<]+?(?=<|\]\]>|$)/g;
const XML_NAME = /^<(\/?)([\w:.-]+)/;
const XML_ATTRIBUTE = / ([\w:.-]{1,64})="([^"]*)"/g;
const XML_ENTITIES: Readonly<Record<string, string>> = { lt: "<", gt: ">", amp: "&", quot: '"', apos: "'" };
const FORM = /^[\w.%[\]-]+=\S*$/;

/** Returns the token as it is written, unless the visitor has changed its text. */
function replaced(written: string, text: string, shown: string, write: (shown: string) => string): string {
  return shown === text ? written : write(shown);
}

function mapJson(body: string, visit: BodyVisitor): string {
  /** The latest key at each depth. A list has the empty string. */
  const keys: string[] = [];
  return body.replace(JSON_TOKEN, (token: string, quoted: string | undefined, colon: string | undefined) => {
    if (quoted !== undefined) {
      const text = attempt([SyntaxError], (): string => JSON.parse(quoted)) ?? quoted.slice(1);
      if (colon === undefined) return replaced(quoted, text, visit(text, keys), quote);
      keys[Math.max(0, keys.length - 1)] = text;
      return token;
    }
    if (token === "{" || token === "[") keys.push("");
    if (token === "}" || token === "]") keys.pop();
    return JSON_SYMBOLS.has(token) ? token : replaced(token, token, visit(token, keys), quote);
  });
}

function mapXml(body: string, visit: BodyVisitor): string {
  const elements: string[] = [];
  return body.replace(XML_TOKEN, (token) => {
    const isText = !token.startsWith("<") && token !== "]]>" && token.trim() !== "";
    if (isText) {
      const text = token.replace(/&(lt|gt|amp|quot|apos);/g, (entity, name: string) => XML_ENTITIES[name] ?? entity);
      return replaced(token, text, visit(text, elements), (shown) => shown);
    }
    const [, slash, name] = XML_NAME.exec(token) ?? [];
    if (slash) elements.pop();
    else if (name && !token.endsWith("/>")) elements.push(name);
    if (!name) return token;
    return token.replace(XML_ATTRIBUTE, (written, key: string, text: string) =>
      key.startsWith("xmlns") ? written : ` ${key}="${visit(text, [name, key])}"`,
    );
  });
}

/** Also for the query of a URL, without its `?`. */
export function mapForm(form: string, visit: BodyVisitor): string {
  return form.replace(/[^&]+/g, (pair) => {
    const nameEnd = pair.indexOf("=");
    if (nameEnd < 0) return visit(pair, [""]);
    const [[name, text] = ["", ""]] = new URLSearchParams(pair);
    return replaced(pair, text, visit(text, [name]), (shown) => `${pair.slice(0, nameEnd)}=${shown}`);
  });
}

/** Whether `mapBody` can tell the values in a text apart. It takes any other text as one value. */
export function isStructured(body: string): boolean {
  return /^\s*[[{<]/.test(body) || FORM.test(body);
}

export function mapBody(body: string, visit: BodyVisitor): string {
  if (!isStructured(body)) return visit(body, []);
  if (FORM.test(body)) return mapForm(body, visit);
  return body.trimStart().startsWith("<") ? mapXml(body, visit) : mapJson(body, visit);
}

export function valuesInBody(body: string): Set<string> {
  const values = new Set<string>();
  mapBody(body, (text) => {
    values.add(text);
    return text;
  });
  return values;
}
