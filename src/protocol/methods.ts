import { type MethodName, RPCS } from "./descriptors.generated.js";
import type { Rpc } from "./descriptors.js";

/** Which of a provider's schemas types a method's values. */
export type Subject =
  "provider" | "resource" | "data" | "ephemeral" | "list" | "action" | "function" | "stateStore" | "provisioner";

/** What a method is for: a `read` looks at the real world, and a `change` alters it. */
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

const TABLE: Readonly<Record<MethodName, readonly [role: Role, subject?: Subject]>> = {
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

/** Every known method, once for each protocol that has it, in the order of the table. */
export const METHODS: readonly Method[] = Object.entries(TABLE).flatMap(([name, [role, subject]]) =>
  Object.entries(RPCS)
    .filter(([, rpc]) => rpc.name === name)
    .map(([path, rpc]) => ({ ...rpc, kind: rpc.name, path, role, subject })),
);

const BY_PATH = new Map(METHODS.map((method) => [method.path, method]));

/** The name that a path has on the wire. */
export function wireName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function methodAt(path: string): Method {
  const known = BY_PATH.get(path);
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

/** The method that either protocol's name stands for, as `protocol` has it. */
export function findMethod(name: string, protocol: number): Method | undefined {
  return METHODS.find(
    (method) =>
      !method.path.startsWith(`/tfplugin${protocol === 5 ? 6 : 5}.`) &&
      namesOf(method).some((known) => known.toLowerCase() === name.toLowerCase()),
  );
}

/** Whether a method's answer carries schemas that other calls are decoded with. */
export function carriesSchemas(method: Method): boolean {
  return method.role === "schema" && method.kind !== "GetMetadata";
}

/** Whether a method returns a plugin's main schema. */
export function isMainSchema(method: Method): boolean {
  return method.kind === "GetProviderSchema" || method.kind === "GetProvisionerSchema";
}

/** Core opens these two on every connection, and waits for neither. They last as long as the plugin does. */
export function isStandingStream({ kind }: Method): boolean {
  return kind === "StreamStdio" || kind === "StartStream";
}
