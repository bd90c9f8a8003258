/** How the instances of a state or plan file are stored: as gzipped JSON in the `blobs` table. */
import { hash } from "node:crypto";
import { gunzipSync, gzipSync } from "node:zlib";
import type { Instance } from "../model/records.js";
import type { FileContents } from "../terraform/snapshot.js";
import { jsonAt, jsonItems, jsonText, parseJson, printJson } from "../values/json.js";
import { fromNotation, toNotation } from "../values/notation.js";
import { formatPath, parsePath } from "../values/path.js";

export interface PackedSnapshot extends Omit<FileContents, "instances"> {
  /**
   * Its instances as a row of `blobs`. Most rows are shared, since a session starts from the state that the last one
   * left.
   */
  readonly blob: { readonly hash: string; readonly data: Buffer };
}

export function packSnapshot({ kind, digest, instances, values }: FileContents): PackedSnapshot {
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
  return { kind, digest, values, blob: { hash: hash("sha256", text), data: gzipSync(text, { level: 1 }) } };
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
