/** The methods of protocols 5 and 6 and of go-plugin, in one table. */
import { groupBy } from "../collections.js";
import { type MethodName, RPCS } from "./descriptors.generated.js";
import type { Rpc } from "./descriptors.js";

/** What a method is about, which decides the kind of schema that gives its values their types. */
export type Subject =
  "provider" | "resource" | "data" | "ephemeral" | "list" | "action" | "function" | "stateStore" | "provisioner";

/**
 * What a method is for. A `read` looks at real infrastructure and a `change` alters it, whereas a `compute` needs only
 * its request. The `plumbing` methods manage the plugin process: Stop, Shutdown and go-plugin's own streams.
 */
export type Role = "plumbing" | "schema" | "validate" | "configure" | "compute" | "read" | "change";

export interface Method extends Rpc {
  /** Which method it is, by its name in protocol 6. Compare this rather than `name`: the compiler checks it. */
  readonly kind: MethodName | "unknown";
  /** The name to show: `kind`, or the last part of the path for a method that tfwire does not know. */
  readonly name: string;
  /** The gRPC path, such as `/tfplugin5.Provider/GetSchema`. */
  readonly path: string;
  readonly role: Role | "unknown";
  readonly subject?: Subject;
}

const ROLES_AND_SUBJECTS: Readonly<Record<MethodName, readonly [role: Role, subject?: Subject]>> = {
  GetMetadata: ["schema"],
  GetProviderSchema: ["schema"],
  GetResourceIdentitySchemas: ["schema"],
  GetFunctions: ["schema"],
  ValidateProviderConfig: ["validate", "provider"],
  ConfigureProvider: ["configure", "provider"],
  StopProvider: ["plumbing"],
  ValidateResourceConfig: ["validate", "resource"],
  UpgradeResourceState: ["compute", "resource"],
  UpgradeResourceIdentity: ["compute", "resource"],
  ReadResource: ["read", "resource"],
  PlanResourceChange: ["compute", "resource"],
  ApplyResourceChange: ["change", "resource"],
  ImportResourceState: ["read", "resource"],
  MoveResourceState: ["compute", "resource"],
  GenerateResourceConfig: ["compute", "resource"],
  ValidateDataResourceConfig: ["validate", "data"],
  ReadDataSource: ["read", "data"],
  CallFunction: ["compute", "function"],
  ValidateEphemeralResourceConfig: ["validate", "ephemeral"],
  OpenEphemeralResource: ["change", "ephemeral"],
  RenewEphemeralResource: ["change", "ephemeral"],
  CloseEphemeralResource: ["change", "ephemeral"],
  ValidateListResourceConfig: ["validate", "list"],
  ListResource: ["read", "list"],
  ValidateActionConfig: ["validate", "action"],
  PlanAction: ["compute", "action"],
  InvokeAction: ["change", "action"],
  ValidateStateStoreConfig: ["validate", "stateStore"],
  ConfigureStateStore: ["configure", "stateStore"],
  ReadStateBytes: ["read", "stateStore"],
  GetStates: ["read", "stateStore"],
  WriteStateBytes: ["change", "stateStore"],
  LockState: ["change", "stateStore"],
  UnlockState: ["change", "stateStore"],
  DeleteState: ["change", "stateStore"],
  GetProvisionerSchema: ["schema"],
  ValidateProvisionerConfig: ["validate", "provisioner"],
  ProvisionResource: ["change", "provisioner"],
  StopProvisioner: ["plumbing"],
  StreamStdio: ["plumbing"],
  StartStream: ["plumbing"],
  Shutdown: ["plumbing"],
};

const RPCS_BY_NAME = groupBy(Object.entries(RPCS), ([, rpc]): string => rpc.name);

/** Every known method, once for each protocol that has it, in the order of the table. */
export const METHODS: readonly Method[] = Object.entries(ROLES_AND_SUBJECTS).flatMap(([name, [role, subject]]) => {
  const rpcs = RPCS_BY_NAME.get(name) ?? [];
  return rpcs.map(([path, rpc]) => ({ ...rpc, kind: rpc.name, path, role, subject }));
});

const METHODS_BY_PATH = new Map(METHODS.map((method) => [method.path, method]));

/** The last part of a gRPC path, which is the method's name in that protocol. */
export function wireName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** The method at a gRPC path. One that tfwire does not know is treated as a stream of bytes in both directions. */
export function methodAt(path: string): Method {
  const known = METHODS_BY_PATH.get(path);
  if (known) return known;
  return {
    kind: "unknown",
    name: wireName(path),
    path,
    role: "unknown",
    request: "",
    response: "",
    requestStream: true,
    responseStream: true,
  };
}

/** Both protocols' names for a method. */
export function namesOf(method: Method): string[] {
  const wireNames = METHODS.filter(({ kind }) => kind === method.kind).map(({ path }) => wireName(path));
  return [...new Set([method.name, ...wireNames])];
}

/** The words of a method's name in lower case, such as `plan`, `resource` and `change`. */
export function wordsOfName(name: string): string[] {
  return name.split(/(?=[A-Z])/).map((word) => word.toLowerCase());
}

/** Finds a method of `protocol` by its name in either protocol, in upper or lower case. */
export function findMethod(name: string, protocol: number): Method | undefined {
  const otherProtocol = protocol === 5 ? "/tfplugin6." : "/tfplugin5.";
  const candidates = METHODS.filter(({ path }) => !path.startsWith(otherProtocol));
  const wanted = name.toLowerCase();
  return candidates.find((method) => namesOf(method).some((known) => known.toLowerCase() === wanted));
}

/** Whether a method's response carries schemas that other calls are decoded with. */
export function carriesSchemas(method: Method): boolean {
  return method.role === "schema" && method.kind !== "GetMetadata";
}

/** Whether a method returns a plugin's main schema. */
export function isMainSchema(method: Method): boolean {
  return method.kind === "GetProviderSchema" || method.kind === "GetProvisionerSchema";
}

/**
 * Whether this is one of the two streams that core opens on every connection, never waits for, and keeps until the
 * plugin exits.
 */
export function isLongLivedStream({ kind }: Method): boolean {
  return kind === "StreamStdio" || kind === "StartStream";
}
