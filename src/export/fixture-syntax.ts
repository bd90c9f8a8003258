/** Reading a fixture's JSON, and saying where in the file something is wrong. */
import jsonc from "jsonc-parser";
import { TfwireError } from "../errors.js";
import { type Json, JsonNumber, jsonAt, jsonText, parseJson } from "../values/json.js";
import { addressable, formatPath, type Path, stepName, ValueError } from "../values/path.js";
import { FIXTURE_FORMAT, FIXTURE_SHAPE, FIXTURE_VERSION, type FixtureFile, VALUE_MEMBERS } from "./fixture-format.js";

/** Its path starts at the top of the file. */
class RootedError extends ValueError {}

/** Runs `read` on the member at `place`, so that its complaints say where they are. */
export function at<T>(place: Path, read: () => T, isFromTop = false): T {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof TfwireError) || error instanceof RootedError) throw error;
    const [path, reason] = error instanceof ValueError ? [error.path, error.reason] : [[], error.message];
    throw new (isFromTop ? RootedError : ValueError)([...place, ...path], reason);
  }
}

/** The line of the deepest member along `path` that the text has. */
function lineOf(text: string, path: Path): number {
  let node = jsonc.parseTree(text, [], { allowTrailingComma: true });
  for (const step of addressable(path)) {
    const child = node && jsonc.findNodeAtLocation(node, [typeof step === "number" ? step : (stepName(step) ?? "")]);
    if (!child) break;
    node = child;
  }
  return text.slice(0, node?.offset).split("\n").length;
}

export function withPlaces<T>(text: string, read: () => T): T {
  try {
    return read();
  } catch (cause) {
    if (!(cause instanceof ValueError)) throw cause;
    const place = `line ${lineOf(text, cause.path)}${cause.path.length > 0 ? `, at ${formatPath(cause.path).slice(1)}` : ""}`;
    throw new TfwireError(`${place}: ${cause.reason}`, "docs/fixtures.md describes the format.", { cause });
  }
}

function envelope(json: Json): unknown {
  if (json instanceof JsonNumber) return Number(json.text);
  if (Array.isArray(json)) return json.map(envelope);
  return json instanceof Map
    ? Object.fromEntries([...json].map(([key, member]) => [key, VALUE_MEMBERS.has(key) ? member : envelope(member)]))
    : json;
}

export function parseFixtureFile(text: string): FixtureFile {
  const notOurs = new TfwireError("it is neither a tfwire recording nor a fixture", "Name another file.");
  if (!/^\s*[{/]/.test(text)) throw notOurs;
  const json = parseJson(text, { edited: true });
  if (jsonText(json, "format") !== FIXTURE_FORMAT) throw notOurs;
  const version = jsonAt(json, "version");
  if (version instanceof JsonNumber && Number(version.text) > FIXTURE_VERSION) {
    throw new TfwireError(
      `it has format version ${version.text}, and this tfwire reads up to ${FIXTURE_VERSION}`,
      "Upgrade tfwire.",
    );
  }
  const result = FIXTURE_SHAPE.safeParse(envelope(json));
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const path = [...(issue?.path ?? []), ...(issue?.code === "unrecognized_keys" ? issue.keys.slice(0, 1) : [])];
  throw new ValueError(
    path.map((step) => (typeof step === "number" ? step : String(step))),
    issue?.message.replace(/^./, (letter) => letter.toLowerCase()) ?? "it is malformed",
  );
}
