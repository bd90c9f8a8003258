/** A saved plan names the backend that its apply writes to. This makes a copy of a plan that names another. */
import { zipSync } from "fflate";
import { fieldData, readFields, writeFields } from "../protocol/protobuf.js";
import { encodeMsgpack } from "../values/msgpack-encode.js";
import { objectType, STRING } from "../values/type.js";
import { asBuffer, object, string } from "../values/value.js";
import { unzipPlan } from "./plan-file.js";

// Field numbers, by message, from core's planfile.proto.
const PLAN = { backend: 13 };
const BACKEND = { type: 1, config: 2, workspace: 3 };
const DYNAMIC_VALUE = { msgpack: 1 };

/** The settings of the local backend. */
export type LocalBackend = { readonly path: string; readonly workspace_dir: string };

const LOCAL_BACKEND_TYPE = objectType([
  ["path", STRING],
  ["workspace_dir", STRING],
]);

export interface RedirectedPlan {
  readonly archive: Uint8Array;
  /** The state file that the plan was made from. Core applies the plan only to that. */
  readonly priorState: Buffer;
  readonly workspace: string;
}

/** Undefined if the plan names no backend, as one for a state store does not. Throws if it is not a plan. */
export function withLocalBackend(archive: Uint8Array, backend: LocalBackend): RedirectedPlan | undefined {
  const files = unzipPlan(archive, () => true);
  const fields = readFields(files.tfplan);
  const saved = fieldData(fields, PLAN.backend);
  if (!saved || !files.tfstate) return undefined;

  const workspace = fieldData(readFields(saved), BACKEND.workspace) ?? Buffer.from("default");
  const settings = object({ path: string(backend.path), workspace_dir: string(backend.workspace_dir) });
  const local = writeFields([
    [BACKEND.type, Buffer.from("local")],
    [BACKEND.config, writeFields([[DYNAMIC_VALUE.msgpack, encodeMsgpack(settings, LOCAL_BACKEND_TYPE)]])],
    [BACKEND.workspace, workspace],
  ]);
  const tfplan = writeFields(
    fields.map(({ id, integer, data }) => [id, id === PLAN.backend ? local : (integer ?? data)]),
  );
  return {
    archive: zipSync({ ...files, tfplan }),
    priorState: asBuffer(files.tfstate),
    workspace: workspace.toString(),
  };
}
