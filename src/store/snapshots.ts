import { hash } from "node:crypto";
import { gunzipSync, gzipSync } from "node:zlib";
import type { Instance } from "../model/records.js";
import { jsonAt, jsonItems, jsonText, parseJson, printJson } from "../values/json.js";
import { fromNotation, toNotation } from "../values/notation.js";
import { formatPath, parsePath } from "../values/path.js";

/** A snapshot's instances as a row of `blobs`. One session's end is the next one's start, so most are shared. */
export function packInstances(instances: readonly Instance[]): { hash: string; data: Buffer } {
  const text = printJson(
    instances.map(({ address, typeName, provider, planned, attributes, sensitive }) => ({
      address,
      type: typeName,
      provider,
      planned,
      attributes: toNotation(attributes),
      sensitive: sensitive.map(formatPath),
    })),
  );
  return { hash: hash("sha256", text), data: gzipSync(text, { level: 1 }) };
}

export function unpackInstances(data: Buffer): Instance[] {
  return jsonItems(parseJson(gunzipSync(data).toString())).map((json) => ({
    address: jsonText(json, "address") ?? "",
    typeName: jsonText(json, "type") ?? "",
    provider: jsonText(json, "provider") ?? "",
    planned: jsonAt(json, "planned") === true,
    attributes: fromNotation(jsonAt(json, "attributes") ?? null),
    sensitive: jsonItems(json, "sensitive").map((path) => parsePath(String(path))),
  }));
}
