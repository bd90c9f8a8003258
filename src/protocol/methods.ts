import { RPCS } from "./descriptors.generated.js";
import type { Rpc } from "./descriptors.js";

/** Which of a provider's schemas types a method's values. */
export type Subject =
  "provider" | "resource" | "data" | "ephemeral" | "list" | "action" | "function" | "stateStore" | "provisioner";

/** What a method is for: a `read` looks at the real world, and a `change` alters it. */
export type Role = "plumbing" | "schema" | "validate" | "configure" | "compute" | "read" | "change";

export interface Method extends Rpc {
  /** Protocol 6's name, or the last part of the path for a method that we do not know. */
  readonly name: string;
  /** The gRPC path, such as `/tfplugin5.Provider/GetSchema`. */
  readonly path: string;
  readonly role: Role | "unknown";
  readonly subject?: Subject;
}

type Row = readonly [role: Role, subject?: Subject, protocol5Name?: string];

const TABLE: Readonly<Record<string, Row>> = {
  GetMetadata: ["schema"],
  GetProviderSchema: ["schema", undefined, "GetSchema"],
  GetResourceIdentitySchemas: ["schema"],
  GetFunctions: ["schema"],
  ValidateProviderConfig: ["validate", "provider", "PrepareProviderConfig"],
  ConfigureProvider: ["configure", "provider", "Configure"],
  StopProvider: ["plumbing", undefined, "Stop"],
  ValidateResourceConfig: ["validate", "resource", "ValidateResourceTypeConfig"],
  UpgradeResourceState: ["compute", "resource"],
  UpgradeResourceIdentity: ["compute", "resource"],
  ReadResource: ["read", "resource"],
  PlanResourceChange: ["compute", "resource"],
  ApplyResourceChange: ["change", "resource"],
  ImportResourceState: ["read", "resource"],
  MoveResourceState: ["compute", "resource"],
  GenerateResourceConfig: ["compute", "resource"],
  ValidateDataResourceConfig: ["validate", "data", "ValidateDataSourceConfig"],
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
  GetProvisionerSchema: ["schema", undefined, "GetSchema"],
  ValidateProvisionerConfig: ["validate", "provisioner"],
  ProvisionResource: ["change", "provisioner"],
  StopProvisioner: ["plumbing", undefined, "Stop"],
  StreamStdio: ["plumbing"],
  StartStream: ["plumbing"],
  Shutdown: ["plumbing"],
};

function pathsOf(name: string, [, subject, protocol5Name = name]: Row): string[] {
  if (subject === "provisioner" || name.includes("Provisioner")) return [`/tfplugin5.Provisioner/${protocol5Name}`];
  const plumbing = ["Stdio", "Broker", "Controller"].map((service) => `/plugin.GRPC${service}/${name}`);
  return [`/tfplugin5.Provider/${protocol5Name}`, `/tfplugin6.Provider/${name}`, ...plumbing];
}

/** Every method that we know, once for each protocol that has it. */
export const METHODS: readonly Method[] = Object.entries(TABLE).flatMap(([name, row]) =>
  pathsOf(name, row).flatMap((path) => {
    const rpc = RPCS[path];
    return rpc ? [{ ...rpc, name, path, role: row[0], subject: row[1] }] : [];
  }),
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
  const protocol5Name = method.role === "unknown" ? undefined : TABLE[method.name]?.[2];
  return protocol5Name ? [method.name, protocol5Name] : [method.name];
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
  return method.role === "schema" && method.name !== "GetMetadata";
}

/** Whether a method returns a plugin's main schema. */
export function isMainSchema(method: Method): boolean {
  return method.role === "schema" && method.name.endsWith("Schema");
}

/** Core opens these two on every connection, and waits for neither. They last as long as the plugin does. */
export function isStandingStream({ name }: Method): boolean {
  return name === "StreamStdio" || name === "StartStream";
}
