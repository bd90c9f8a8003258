/** How the instances of a state or plan file are stored: as gzipped JSON in the `blobs` table. */
import { hash } from "node:crypto";
import { gunzipSync, gzipSync } from "node:zlib";
import type { Instance, Snapshot } from "../model/records.js";
import type { FileContents } from "../terraform/snapshot.js";
import { jsonAt, jsonItems, jsonText, parseJson, printJson } from "../values/json.js";
import { fromNotation, toNotation } from "../values/notation.js";
import { formatPath, parsePath } from "../values/path.js";

/** A row of `blobs`. */
type Blob = { readonly hash: string; readonly data: Buffer };

export interface PackedSnapshot extends Omit<FileContents, "instances" | "stateText"> {
  /** Its instances. Most rows are shared, since a session starts from the state that the last one left. */
  readonly blob: Blob;
  /** Its `stateText`, if a session started from it. */
  readonly stateBlob: Blob | undefined;
}

function blobOf(text: string): Blob {
  return { hash: hash("sha256", text), data: gzipSync(text, { level: 1 }) };
}

export function packSnapshot(contents: FileContents, moment: Snapshot["moment"] = "end"): PackedSnapshot {
  const { kind, digest, instances, values, stateText } = contents;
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
  const stateBlob = moment === "start" && stateText ? blobOf(stateText()) : undefined;
  return { kind, digest, values, blob: blobOf(text), stateBlob };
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
