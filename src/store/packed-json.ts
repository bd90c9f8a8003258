/** How core's facts and configurations are stored. They hold no Terraform values, so plain JSON loses nothing. */
import { gunzipSync, gzipSync } from "node:zlib";

export function packJson(data: unknown): Buffer {
  return gzipSync(JSON.stringify(data), { level: 1 });
}

export function unpackJson<Data>(packed: Buffer): Data {
  return JSON.parse(gunzipSync(packed).toString());
}
