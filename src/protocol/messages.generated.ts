// Made from proto/ by `npm run generate`. Do not edit.
import { get, type Value } from "../values/value.js";
import { type EnumName, MessageView, readEnum, readFlag, readInteger, readList, readMap, readText, readValue } from "./message-view.js";

export class GetMetadataRequest extends MessageView {
}

export class GetMetadataResponse extends MessageView {
  get server_capabilities(): ServerCapabilitiesMessage { return new ServerCapabilitiesMessage(get(this.asValue, "server_capabilities")); }
  get diagnostics(): readonly DiagnosticMessage[] { return readList(get(this.asValue, "diagnostics"), (item) => new DiagnosticMessage(item)); }
  get data_sources(): readonly GetMetadataDataSourceMetadataMessage[] { return readList(get(this.asValue, "data_sources"), (item) => new GetMetadataDataSourceMetadataMessage(item)); }
  get resources(): readonly GetMetadataResourceMetadataMessage[] { return readList(get(this.asValue, "resources"), (item) => new GetMetadataResourceMetadataMessage(item)); }
  get functions(): readonly GetMetadataFunctionMetadataMessage[] { return readList(get(this.asValue, "functions"), (item) => new GetMetadataFunctionMetadataMessage(item)); }
  get ephemeral_resources(): readonly GetMetadataEphemeralMetadataMessage[] { return readList(get(this.asValue, "ephemeral_resources"), (item) => new GetMetadataEphemeralMetadataMessage(item)); }
  get list_resources(): readonly GetMetadataListResourceMetadataMessage[] { return readList(get(this.asValue, "list_resources"), (item) => new GetMetadataListResourceMetadataMessage(item)); }
  get actions(): readonly GetMetadataActionMetadataMessage[] { return readList(get(this.asValue, "actions"), (item) => new GetMetadataActionMetadataMessage(item)); }
  get state_stores(): readonly GetMetadataStateStoreMetadataMessage[] { return readList(get(this.asValue, "state_stores"), (item) => new GetMetadataStateStoreMetadataMessage(item)); }
}

export class AnyRequest extends MessageView {
  get config(): Value { return readValue(get(this.asValue, "config")); }
  get terraform_version(): string { return readText(get(this.asValue, "terraform_version")); }
  get client_capabilities(): ClientCapabilitiesMessage { return new ClientCapabilitiesMessage(get(this.asValue, "client_capabilities")); }
  get type_name(): string { return readText(get(this.asValue, "type_name")); }
  get version(): bigint { return readInteger(get(this.asValue, "version")); }
  get raw_state(): RawStateMessage { return new RawStateMessage(get(this.asValue, "raw_state")); }
  get raw_identity(): RawStateMessage { return new RawStateMessage(get(this.asValue, "raw_identity")); }
  get current_state(): Value { return readValue(get(this.asValue, "current_state")); }
  get private(): Value { return readValue(get(this.asValue, "private")); }
  get provider_meta(): Value { return readValue(get(this.asValue, "provider_meta")); }
  get current_identity(): ResourceIdentityDataMessage { return new ResourceIdentityDataMessage(get(this.asValue, "current_identity")); }
  get prior_state(): Value { return readValue(get(this.asValue, "prior_state")); }
  get proposed_new_state(): Value { return readValue(get(this.asValue, "proposed_new_state")); }
  get prior_private(): Value { return readValue(get(this.asValue, "prior_private")); }
  get prior_identity(): ResourceIdentityDataMessage { return new ResourceIdentityDataMessage(get(this.asValue, "prior_identity")); }
  get planned_state(): Value { return readValue(get(this.asValue, "planned_state")); }
  get planned_private(): Value { return readValue(get(this.asValue, "planned_private")); }
  get planned_identity(): ResourceIdentityDataMessage { return new ResourceIdentityDataMessage(get(this.asValue, "planned_identity")); }
  get id(): string { return readText(get(this.asValue, "id")); }
  get identity(): ResourceIdentityDataMessage { return new ResourceIdentityDataMessage(get(this.asValue, "identity")); }
  get source_provider_address(): string { return readText(get(this.asValue, "source_provider_address")); }
  get source_type_name(): string { return readText(get(this.asValue, "source_type_name")); }
  get source_schema_version(): bigint { return readInteger(get(this.asValue, "source_schema_version")); }
  get source_state(): RawStateMessage { return new RawStateMessage(get(this.asValue, "source_state")); }
  get target_type_name(): string { return readText(get(this.asValue, "target_type_name")); }
  get source_private(): Value { return readValue(get(this.asValue, "source_private")); }
  get source_identity(): RawStateMessage { return new RawStateMessage(get(this.asValue, "source_identity")); }
  get source_identity_schema_version(): bigint { return readInteger(get(this.asValue, "source_identity_schema_version")); }
  get state(): Value { return readValue(get(this.asValue, "state")); }
  get name(): string { return readText(get(this.asValue, "name")); }
  get arguments(): readonly Value[] { return readList(get(this.asValue, "arguments"), (item) => readValue(item)); }
  get include_resource_object(): Value { return readValue(get(this.asValue, "include_resource_object")); }
  get limit(): Value { return readValue(get(this.asValue, "limit")); }
  get action_type(): string { return readText(get(this.asValue, "action_type")); }
  get connection(): Value { return readValue(get(this.asValue, "connection")); }
  get capabilities(): StateStoreClientCapabilitiesMessage { return new StateStoreClientCapabilitiesMessage(get(this.asValue, "capabilities")); }
  get state_id(): string { return readText(get(this.asValue, "state_id")); }
  get meta(): RequestChunkMetaMessage { return new RequestChunkMetaMessage(get(this.asValue, "meta")); }
  get bytes(): Value { return readValue(get(this.asValue, "bytes")); }
  get total_length(): bigint { return readInteger(get(this.asValue, "total_length")); }
  get range(): StateRangeMessage { return new StateRangeMessage(get(this.asValue, "range")); }
  get operation(): string { return readText(get(this.asValue, "operation")); }
  get lock_id(): string { return readText(get(this.asValue, "lock_id")); }
  get service_id(): bigint { return readInteger(get(this.asValue, "service_id")); }
  get network(): string { return readText(get(this.asValue, "network")); }
  get address(): string { return readText(get(this.asValue, "address")); }
  get knock(): ConnInfoKnockMessage { return new ConnInfoKnockMessage(get(this.asValue, "knock")); }
}

export class AnyResponse extends MessageView {
  get server_capabilities(): ServerCapabilitiesMessage { return new ServerCapabilitiesMessage(get(this.asValue, "server_capabilities")); }
  get diagnostics(): readonly DiagnosticMessage[] { return readList(get(this.asValue, "diagnostics"), (item) => new DiagnosticMessage(item)); }
  get data_sources(): readonly GetMetadataDataSourceMetadataMessage[] { return readList(get(this.asValue, "data_sources"), (item) => new GetMetadataDataSourceMetadataMessage(item)); }
  get resources(): readonly GetMetadataResourceMetadataMessage[] { return readList(get(this.asValue, "resources"), (item) => new GetMetadataResourceMetadataMessage(item)); }
  get functions(): Value { return readValue(get(this.asValue, "functions")); }
  get ephemeral_resources(): readonly GetMetadataEphemeralMetadataMessage[] { return readList(get(this.asValue, "ephemeral_resources"), (item) => new GetMetadataEphemeralMetadataMessage(item)); }
  get list_resources(): readonly GetMetadataListResourceMetadataMessage[] { return readList(get(this.asValue, "list_resources"), (item) => new GetMetadataListResourceMetadataMessage(item)); }
  get actions(): readonly GetMetadataActionMetadataMessage[] { return readList(get(this.asValue, "actions"), (item) => new GetMetadataActionMetadataMessage(item)); }
  get provider(): SchemaMessage { return new SchemaMessage(get(this.asValue, "provider")); }
  get resource_schemas(): ReadonlyMap<string, SchemaMessage> { return readMap(get(this.asValue, "resource_schemas"), (item) => new SchemaMessage(item)); }
  get data_source_schemas(): ReadonlyMap<string, SchemaMessage> { return readMap(get(this.asValue, "data_source_schemas"), (item) => new SchemaMessage(item)); }
  get provider_meta(): SchemaMessage { return new SchemaMessage(get(this.asValue, "provider_meta")); }
  get ephemeral_resource_schemas(): ReadonlyMap<string, SchemaMessage> { return readMap(get(this.asValue, "ephemeral_resource_schemas"), (item) => new SchemaMessage(item)); }
  get list_resource_schemas(): ReadonlyMap<string, SchemaMessage> { return readMap(get(this.asValue, "list_resource_schemas"), (item) => new SchemaMessage(item)); }
  get action_schemas(): ReadonlyMap<string, ActionSchemaMessage> { return readMap(get(this.asValue, "action_schemas"), (item) => new ActionSchemaMessage(item)); }
  get identity_schemas(): ReadonlyMap<string, ResourceIdentitySchemaMessage> { return readMap(get(this.asValue, "identity_schemas"), (item) => new ResourceIdentitySchemaMessage(item)); }
  get prepared_config(): Value { return readValue(get(this.asValue, "prepared_config")); }
  get Error(): string { return readText(get(this.asValue, "Error")); }
  get upgraded_state(): Value { return readValue(get(this.asValue, "upgraded_state")); }
  get upgraded_identity(): ResourceIdentityDataMessage { return new ResourceIdentityDataMessage(get(this.asValue, "upgraded_identity")); }
  get new_state(): Value { return readValue(get(this.asValue, "new_state")); }
  get private(): Value { return readValue(get(this.asValue, "private")); }
  get deferred(): DeferredMessage { return new DeferredMessage(get(this.asValue, "deferred")); }
  get new_identity(): ResourceIdentityDataMessage { return new ResourceIdentityDataMessage(get(this.asValue, "new_identity")); }
  get planned_state(): Value { return readValue(get(this.asValue, "planned_state")); }
  get requires_replace(): readonly string[] { return readList(get(this.asValue, "requires_replace"), (item) => readText(item)); }
  get planned_private(): Value { return readValue(get(this.asValue, "planned_private")); }
  get legacy_type_system(): boolean { return readFlag(get(this.asValue, "legacy_type_system")); }
  get planned_identity(): ResourceIdentityDataMessage { return new ResourceIdentityDataMessage(get(this.asValue, "planned_identity")); }
  get imported_resources(): readonly ImportResourceStateImportedResourceMessage[] { return readList(get(this.asValue, "imported_resources"), (item) => new ImportResourceStateImportedResourceMessage(item)); }
  get target_state(): Value { return readValue(get(this.asValue, "target_state")); }
  get target_private(): Value { return readValue(get(this.asValue, "target_private")); }
  get target_identity(): ResourceIdentityDataMessage { return new ResourceIdentityDataMessage(get(this.asValue, "target_identity")); }
  get config(): Value { return readValue(get(this.asValue, "config")); }
  get state(): Value { return readValue(get(this.asValue, "state")); }
  get result(): Value { return readValue(get(this.asValue, "result")); }
  get error(): FunctionErrorMessage { return new FunctionErrorMessage(get(this.asValue, "error")); }
  get renew_at(): TimestampMessage { return new TimestampMessage(get(this.asValue, "renew_at")); }
  get identity(): ResourceIdentityDataMessage { return new ResourceIdentityDataMessage(get(this.asValue, "identity")); }
  get display_name(): string { return readText(get(this.asValue, "display_name")); }
  get resource_object(): Value { return readValue(get(this.asValue, "resource_object")); }
  get diagnostic(): readonly DiagnosticMessage[] { return readList(get(this.asValue, "diagnostic"), (item) => new DiagnosticMessage(item)); }
  get progress(): InvokeActionEventProgressMessage { return new InvokeActionEventProgressMessage(get(this.asValue, "progress")); }
  get completed(): InvokeActionEventCompletedMessage { return new InvokeActionEventCompletedMessage(get(this.asValue, "completed")); }
  get provisioner(): SchemaMessage { return new SchemaMessage(get(this.asValue, "provisioner")); }
  get output(): string { return readText(get(this.asValue, "output")); }
  get state_stores(): readonly GetMetadataStateStoreMetadataMessage[] { return readList(get(this.asValue, "state_stores"), (item) => new GetMetadataStateStoreMetadataMessage(item)); }
  get state_store_schemas(): ReadonlyMap<string, SchemaMessage> { return readMap(get(this.asValue, "state_store_schemas"), (item) => new SchemaMessage(item)); }
  get capabilities(): StateStoreServerCapabilitiesMessage { return new StateStoreServerCapabilitiesMessage(get(this.asValue, "capabilities")); }
  get bytes(): Value { return readValue(get(this.asValue, "bytes")); }
  get total_length(): bigint { return readInteger(get(this.asValue, "total_length")); }
  get range(): StateRangeMessage { return new StateRangeMessage(get(this.asValue, "range")); }
  get lock_id(): string { return readText(get(this.asValue, "lock_id")); }
  get state_id(): readonly string[] { return readList(get(this.asValue, "state_id"), (item) => readText(item)); }
  get channel(): EnumName<"INVALID" | "STDOUT" | "STDERR"> { return readEnum(get(this.asValue, "channel")); }
  get data(): Value { return readValue(get(this.asValue, "data")); }
  get service_id(): bigint { return readInteger(get(this.asValue, "service_id")); }
  get network(): string { return readText(get(this.asValue, "network")); }
  get address(): string { return readText(get(this.asValue, "address")); }
  get knock(): ConnInfoKnockMessage { return new ConnInfoKnockMessage(get(this.asValue, "knock")); }
}

export class GetProviderSchemaRequest extends MessageView {
}

export class GetProviderSchemaResponse extends MessageView {
  get provider(): SchemaMessage { return new SchemaMessage(get(this.asValue, "provider")); }
  get resource_schemas(): ReadonlyMap<string, SchemaMessage> { return readMap(get(this.asValue, "resource_schemas"), (item) => new SchemaMessage(item)); }
  get data_source_schemas(): ReadonlyMap<string, SchemaMessage> { return readMap(get(this.asValue, "data_source_schemas"), (item) => new SchemaMessage(item)); }
  get diagnostics(): readonly DiagnosticMessage[] { return readList(get(this.asValue, "diagnostics"), (item) => new DiagnosticMessage(item)); }
  get provider_meta(): SchemaMessage { return new SchemaMessage(get(this.asValue, "provider_meta")); }
  get server_capabilities(): ServerCapabilitiesMessage { return new ServerCapabilitiesMessage(get(this.asValue, "server_capabilities")); }
  get functions(): ReadonlyMap<string, FunctionMessage> { return readMap(get(this.asValue, "functions"), (item) => new FunctionMessage(item)); }
  get ephemeral_resource_schemas(): ReadonlyMap<string, SchemaMessage> { return readMap(get(this.asValue, "ephemeral_resource_schemas"), (item) => new SchemaMessage(item)); }
  get list_resource_schemas(): ReadonlyMap<string, SchemaMessage> { return readMap(get(this.asValue, "list_resource_schemas"), (item) => new SchemaMessage(item)); }
  get action_schemas(): ReadonlyMap<string, ActionSchemaMessage> { return readMap(get(this.asValue, "action_schemas"), (item) => new ActionSchemaMessage(item)); }
  get state_store_schemas(): ReadonlyMap<string, SchemaMessage> { return readMap(get(this.asValue, "state_store_schemas"), (item) => new SchemaMessage(item)); }
}

export class GetResourceIdentitySchemasRequest extends MessageView {
}

export class GetResourceIdentitySchemasResponse extends MessageView {
  get identity_schemas(): ReadonlyMap<string, ResourceIdentitySchemaMessage> { return readMap(get(this.asValue, "identity_schemas"), (item) => new ResourceIdentitySchemaMessage(item)); }
  get diagnostics(): readonly DiagnosticMessage[] { return readList(get(this.asValue, "diagnostics"), (item) => new DiagnosticMessage(item)); }
}

export class GetFunctionsRequest extends MessageView {
}

export class GetFunctionsResponse extends MessageView {
  get functions(): ReadonlyMap<string, FunctionMessage> { return readMap(get(this.asValue, "functions"), (item) => new FunctionMessage(item)); }
  get diagnostics(): readonly DiagnosticMessage[] { return readList(get(this.asValue, "diagnostics"), (item) => new DiagnosticMessage(item)); }
}

export class ValidateProviderConfigRequest extends MessageView {
  get config(): Value { return readValue(get(this.asValue, "config")); }
}

export class ValidateProviderConfigResponse extends MessageView {
  get prepared_config(): Value { return readValue(get(this.asValue, "prepared_config")); }
  get diagnostics(): readonly DiagnosticMessage[] { return readList(get(this.asValue, "diagnostics"), (item) => new DiagnosticMessage(item)); }
}

export class ConfigureProviderRequest extends MessageView {
  get terraform_version(): string { return readText(get(this.asValue, "terraform_version")); }
  get config(): Value { return readValue(get(this.asValue, "config")); }
  get client_capabilities(): ClientCapabilitiesMessage { return new ClientCapabilitiesMessage(get(this.asValue, "client_capabilities")); }
}

export class ConfigureProviderResponse extends MessageView {
  get diagnostics(): readonly DiagnosticMessage[] { return readList(get(this.asValue, "diagnostics"), (item) => new DiagnosticMessage(item)); }
}

export class StopProviderRequest extends MessageView {
}

export class StopProviderResponse extends MessageView {
  get Error(): string { return readText(get(this.asValue, "Error")); }
}

export class ValidateResourceConfigRequest extends MessageView {
  get type_name(): string { return readText(get(this.asValue, "type_name")); }
  get config(): Value { return readValue(get(this.asValue, "config")); }
  get client_capabilities(): ClientCapabilitiesMessage { return new ClientCapabilitiesMessage(get(this.asValue, "client_capabilities")); }
}

export class ValidateResourceConfigResponse extends MessageView {
  get diagnostics(): readonly DiagnosticMessage[] { return readList(get(this.asValue, "diagnostics"), (item) => new DiagnosticMessage(item)); }
}

export class UpgradeResourceStateRequest extends MessageView {
  get type_name(): string { return readText(get(this.asValue, "type_name")); }
  get version(): bigint { return readInteger(get(this.asValue, "version")); }
  get raw_state(): RawStateMessage { return new RawStateMessage(get(this.asValue, "raw_state")); }
}

export class UpgradeResourceStateResponse extends MessageView {
  get upgraded_state(): Value { return readValue(get(this.asValue, "upgraded_state")); }
  get diagnostics(): readonly DiagnosticMessage[] { return readList(get(this.asValue, "diagnostics"), (item) => new DiagnosticMessage(item)); }
}

export class UpgradeResourceIdentityRequest extends MessageView {
  get type_name(): string { return readText(get(this.asValue, "type_name")); }
  get version(): bigint { return readInteger(get(this.asValue, "version")); }
  get raw_identity(): RawStateMessage { return new RawStateMessage(get(this.asValue, "raw_identity")); }
}

export class UpgradeResourceIdentityResponse extends MessageView {
  get upgraded_identity(): ResourceIdentityDataMessage { return new ResourceIdentityDataMessage(get(this.asValue, "upgraded_identity")); }
  get diagnostics(): readonly DiagnosticMessage[] { return readList(get(this.asValue, "diagnostics"), (item) => new DiagnosticMessage(item)); }
}

export class ReadResourceRequest extends MessageView {
  get type_name(): string { return readText(get(this.asValue, "type_name")); }
  get current_state(): Value { return readValue(get(this.asValue, "current_state")); }
  get private(): Value { return readValue(get(this.asValue, "private")); }
  get provider_meta(): Value { return readValue(get(this.asValue, "provider_meta")); }
  get client_capabilities(): ClientCapabilitiesMessage { return new ClientCapabilitiesMessage(get(this.asValue, "client_capabilities")); }
  get current_identity(): ResourceIdentityDataMessage { return new ResourceIdentityDataMessage(get(this.asValue, "current_identity")); }
}

export class ReadResourceResponse extends MessageView {
  get new_state(): Value { return readValue(get(this.asValue, "new_state")); }
  get diagnostics(): readonly DiagnosticMessage[] { return readList(get(this.asValue, "diagnostics"), (item) => new DiagnosticMessage(item)); }
  get private(): Value { return readValue(get(this.asValue, "private")); }
  get deferred(): DeferredMessage { return new DeferredMessage(get(this.asValue, "deferred")); }
  get new_identity(): ResourceIdentityDataMessage { return new ResourceIdentityDataMessage(get(this.asValue, "new_identity")); }
}

export class PlanResourceChangeRequest extends MessageView {
  get type_name(): string { return readText(get(this.asValue, "type_name")); }
  get prior_state(): Value { return readValue(get(this.asValue, "prior_state")); }
  get proposed_new_state(): Value { return readValue(get(this.asValue, "proposed_new_state")); }
  get config(): Value { return readValue(get(this.asValue, "config")); }
  get prior_private(): Value { return readValue(get(this.asValue, "prior_private")); }
  get provider_meta(): Value { return readValue(get(this.asValue, "provider_meta")); }
  get client_capabilities(): ClientCapabilitiesMessage { return new ClientCapabilitiesMessage(get(this.asValue, "client_capabilities")); }
  get prior_identity(): ResourceIdentityDataMessage { return new ResourceIdentityDataMessage(get(this.asValue, "prior_identity")); }
  get planned_private(): Value { return readValue(get(this.asValue, "planned_private")); }
}

export class PlanResourceChangeResponse extends MessageView {
  get planned_state(): Value { return readValue(get(this.asValue, "planned_state")); }
  get requires_replace(): readonly string[] { return readList(get(this.asValue, "requires_replace"), (item) => readText(item)); }
  get planned_private(): Value { return readValue(get(this.asValue, "planned_private")); }
  get diagnostics(): readonly DiagnosticMessage[] { return readList(get(this.asValue, "diagnostics"), (item) => new DiagnosticMessage(item)); }
  get legacy_type_system(): boolean { return readFlag(get(this.asValue, "legacy_type_system")); }
  get deferred(): DeferredMessage { return new DeferredMessage(get(this.asValue, "deferred")); }
  get planned_identity(): ResourceIdentityDataMessage { return new ResourceIdentityDataMessage(get(this.asValue, "planned_identity")); }
}

export class ApplyResourceChangeRequest extends MessageView {
  get type_name(): string { return readText(get(this.asValue, "type_name")); }
  get prior_state(): Value { return readValue(get(this.asValue, "prior_state")); }
  get planned_state(): Value { return readValue(get(this.asValue, "planned_state")); }
  get config(): Value { return readValue(get(this.asValue, "config")); }
  get planned_private(): Value { return readValue(get(this.asValue, "planned_private")); }
  get provider_meta(): Value { return readValue(get(this.asValue, "provider_meta")); }
  get planned_identity(): ResourceIdentityDataMessage { return new ResourceIdentityDataMessage(get(this.asValue, "planned_identity")); }
}

export class ApplyResourceChangeResponse extends MessageView {
  get new_state(): Value { return readValue(get(this.asValue, "new_state")); }
  get private(): Value { return readValue(get(this.asValue, "private")); }
  get diagnostics(): readonly DiagnosticMessage[] { return readList(get(this.asValue, "diagnostics"), (item) => new DiagnosticMessage(item)); }
  get legacy_type_system(): boolean { return readFlag(get(this.asValue, "legacy_type_system")); }
  get new_identity(): ResourceIdentityDataMessage { return new ResourceIdentityDataMessage(get(this.asValue, "new_identity")); }
}

export class ImportResourceStateRequest extends MessageView {
  get type_name(): string { return readText(get(this.asValue, "type_name")); }
  get id(): string { return readText(get(this.asValue, "id")); }
  get client_capabilities(): ClientCapabilitiesMessage { return new ClientCapabilitiesMessage(get(this.asValue, "client_capabilities")); }
  get identity(): ResourceIdentityDataMessage { return new ResourceIdentityDataMessage(get(this.asValue, "identity")); }
}

export class ImportResourceStateResponse extends MessageView {
  get imported_resources(): readonly ImportResourceStateImportedResourceMessage[] { return readList(get(this.asValue, "imported_resources"), (item) => new ImportResourceStateImportedResourceMessage(item)); }
  get diagnostics(): readonly DiagnosticMessage[] { return readList(get(this.asValue, "diagnostics"), (item) => new DiagnosticMessage(item)); }
  get deferred(): DeferredMessage { return new DeferredMessage(get(this.asValue, "deferred")); }
}

export class MoveResourceStateRequest extends MessageView {
  get source_provider_address(): string { return readText(get(this.asValue, "source_provider_address")); }
  get source_type_name(): string { return readText(get(this.asValue, "source_type_name")); }
  get source_schema_version(): bigint { return readInteger(get(this.asValue, "source_schema_version")); }
  get source_state(): RawStateMessage { return new RawStateMessage(get(this.asValue, "source_state")); }
  get target_type_name(): string { return readText(get(this.asValue, "target_type_name")); }
  get source_private(): Value { return readValue(get(this.asValue, "source_private")); }
  get source_identity(): RawStateMessage { return new RawStateMessage(get(this.asValue, "source_identity")); }
  get source_identity_schema_version(): bigint { return readInteger(get(this.asValue, "source_identity_schema_version")); }
}

export class MoveResourceStateResponse extends MessageView {
  get target_state(): Value { return readValue(get(this.asValue, "target_state")); }
  get diagnostics(): readonly DiagnosticMessage[] { return readList(get(this.asValue, "diagnostics"), (item) => new DiagnosticMessage(item)); }
  get target_private(): Value { return readValue(get(this.asValue, "target_private")); }
  get target_identity(): ResourceIdentityDataMessage { return new ResourceIdentityDataMessage(get(this.asValue, "target_identity")); }
}

export class GenerateResourceConfigRequest extends MessageView {
  get type_name(): string { return readText(get(this.asValue, "type_name")); }
  get state(): Value { return readValue(get(this.asValue, "state")); }
}

export class GenerateResourceConfigResponse extends MessageView {
  get config(): Value { return readValue(get(this.asValue, "config")); }
  get diagnostics(): readonly DiagnosticMessage[] { return readList(get(this.asValue, "diagnostics"), (item) => new DiagnosticMessage(item)); }
}

export class ValidateDataResourceConfigRequest extends MessageView {
  get type_name(): string { return readText(get(this.asValue, "type_name")); }
  get config(): Value { return readValue(get(this.asValue, "config")); }
}

export class ValidateDataResourceConfigResponse extends MessageView {
  get diagnostics(): readonly DiagnosticMessage[] { return readList(get(this.asValue, "diagnostics"), (item) => new DiagnosticMessage(item)); }
}

export class ReadDataSourceRequest extends MessageView {
  get type_name(): string { return readText(get(this.asValue, "type_name")); }
  get config(): Value { return readValue(get(this.asValue, "config")); }
  get provider_meta(): Value { return readValue(get(this.asValue, "provider_meta")); }
  get client_capabilities(): ClientCapabilitiesMessage { return new ClientCapabilitiesMessage(get(this.asValue, "client_capabilities")); }
}

export class ReadDataSourceResponse extends MessageView {
  get state(): Value { return readValue(get(this.asValue, "state")); }
  get diagnostics(): readonly DiagnosticMessage[] { return readList(get(this.asValue, "diagnostics"), (item) => new DiagnosticMessage(item)); }
  get deferred(): DeferredMessage { return new DeferredMessage(get(this.asValue, "deferred")); }
}

export class CallFunctionRequest extends MessageView {
  get name(): string { return readText(get(this.asValue, "name")); }
  get arguments(): readonly Value[] { return readList(get(this.asValue, "arguments"), (item) => readValue(item)); }
}

export class CallFunctionResponse extends MessageView {
  get result(): Value { return readValue(get(this.asValue, "result")); }
  get error(): FunctionErrorMessage { return new FunctionErrorMessage(get(this.asValue, "error")); }
}

export class ValidateEphemeralResourceConfigRequest extends MessageView {
  get type_name(): string { return readText(get(this.asValue, "type_name")); }
  get config(): Value { return readValue(get(this.asValue, "config")); }
}

export class ValidateEphemeralResourceConfigResponse extends MessageView {
  get diagnostics(): readonly DiagnosticMessage[] { return readList(get(this.asValue, "diagnostics"), (item) => new DiagnosticMessage(item)); }
}

export class OpenEphemeralResourceRequest extends MessageView {
  get type_name(): string { return readText(get(this.asValue, "type_name")); }
  get config(): Value { return readValue(get(this.asValue, "config")); }
  get client_capabilities(): ClientCapabilitiesMessage { return new ClientCapabilitiesMessage(get(this.asValue, "client_capabilities")); }
}

export class OpenEphemeralResourceResponse extends MessageView {
  get diagnostics(): readonly DiagnosticMessage[] { return readList(get(this.asValue, "diagnostics"), (item) => new DiagnosticMessage(item)); }
  get renew_at(): TimestampMessage { return new TimestampMessage(get(this.asValue, "renew_at")); }
  get result(): Value { return readValue(get(this.asValue, "result")); }
  get private(): Value { return readValue(get(this.asValue, "private")); }
  get deferred(): DeferredMessage { return new DeferredMessage(get(this.asValue, "deferred")); }
}

export class RenewEphemeralResourceRequest extends MessageView {
  get type_name(): string { return readText(get(this.asValue, "type_name")); }
  get private(): Value { return readValue(get(this.asValue, "private")); }
}

export class RenewEphemeralResourceResponse extends MessageView {
  get diagnostics(): readonly DiagnosticMessage[] { return readList(get(this.asValue, "diagnostics"), (item) => new DiagnosticMessage(item)); }
  get renew_at(): TimestampMessage { return new TimestampMessage(get(this.asValue, "renew_at")); }
  get private(): Value { return readValue(get(this.asValue, "private")); }
}

export class CloseEphemeralResourceRequest extends MessageView {
  get type_name(): string { return readText(get(this.asValue, "type_name")); }
  get private(): Value { return readValue(get(this.asValue, "private")); }
}

export class CloseEphemeralResourceResponse extends MessageView {
  get diagnostics(): readonly DiagnosticMessage[] { return readList(get(this.asValue, "diagnostics"), (item) => new DiagnosticMessage(item)); }
}

export class ValidateListResourceConfigRequest extends MessageView {
  get type_name(): string { return readText(get(this.asValue, "type_name")); }
  get config(): Value { return readValue(get(this.asValue, "config")); }
  get include_resource_object(): Value { return readValue(get(this.asValue, "include_resource_object")); }
  get limit(): Value { return readValue(get(this.asValue, "limit")); }
}

export class ValidateListResourceConfigResponse extends MessageView {
  get diagnostics(): readonly DiagnosticMessage[] { return readList(get(this.asValue, "diagnostics"), (item) => new DiagnosticMessage(item)); }
}

export class ListResourceRequest extends MessageView {
  get type_name(): string { return readText(get(this.asValue, "type_name")); }
  get config(): Value { return readValue(get(this.asValue, "config")); }
  get include_resource_object(): boolean { return readFlag(get(this.asValue, "include_resource_object")); }
  get limit(): bigint { return readInteger(get(this.asValue, "limit")); }
}

export class ListResourceResponse extends MessageView {
  get identity(): ResourceIdentityDataMessage { return new ResourceIdentityDataMessage(get(this.asValue, "identity")); }
  get display_name(): string { return readText(get(this.asValue, "display_name")); }
  get resource_object(): Value { return readValue(get(this.asValue, "resource_object")); }
  get diagnostic(): readonly DiagnosticMessage[] { return readList(get(this.asValue, "diagnostic"), (item) => new DiagnosticMessage(item)); }
}

export class ValidateActionConfigRequest extends MessageView {
  get type_name(): string { return readText(get(this.asValue, "type_name")); }
  get config(): Value { return readValue(get(this.asValue, "config")); }
}

export class ValidateActionConfigResponse extends MessageView {
  get diagnostics(): readonly DiagnosticMessage[] { return readList(get(this.asValue, "diagnostics"), (item) => new DiagnosticMessage(item)); }
}

export class PlanActionRequest extends MessageView {
  get action_type(): string { return readText(get(this.asValue, "action_type")); }
  get config(): Value { return readValue(get(this.asValue, "config")); }
  get client_capabilities(): ClientCapabilitiesMessage { return new ClientCapabilitiesMessage(get(this.asValue, "client_capabilities")); }
}

export class PlanActionResponse extends MessageView {
  get diagnostics(): readonly DiagnosticMessage[] { return readList(get(this.asValue, "diagnostics"), (item) => new DiagnosticMessage(item)); }
  get deferred(): DeferredMessage { return new DeferredMessage(get(this.asValue, "deferred")); }
}

export class InvokeActionRequest extends MessageView {
  get action_type(): string { return readText(get(this.asValue, "action_type")); }
  get config(): Value { return readValue(get(this.asValue, "config")); }
  get client_capabilities(): ClientCapabilitiesMessage { return new ClientCapabilitiesMessage(get(this.asValue, "client_capabilities")); }
}

export class InvokeActionResponse extends MessageView {
  get progress(): InvokeActionEventProgressMessage { return new InvokeActionEventProgressMessage(get(this.asValue, "progress")); }
  get completed(): InvokeActionEventCompletedMessage { return new InvokeActionEventCompletedMessage(get(this.asValue, "completed")); }
}

export class GetProvisionerSchemaRequest extends MessageView {
}

export class GetProvisionerSchemaResponse extends MessageView {
  get provisioner(): SchemaMessage { return new SchemaMessage(get(this.asValue, "provisioner")); }
  get diagnostics(): readonly DiagnosticMessage[] { return readList(get(this.asValue, "diagnostics"), (item) => new DiagnosticMessage(item)); }
}

export class ValidateProvisionerConfigRequest extends MessageView {
  get config(): Value { return readValue(get(this.asValue, "config")); }
}

export class ValidateProvisionerConfigResponse extends MessageView {
  get diagnostics(): readonly DiagnosticMessage[] { return readList(get(this.asValue, "diagnostics"), (item) => new DiagnosticMessage(item)); }
}

export class ProvisionResourceRequest extends MessageView {
  get config(): Value { return readValue(get(this.asValue, "config")); }
  get connection(): Value { return readValue(get(this.asValue, "connection")); }
}

export class ProvisionResourceResponse extends MessageView {
  get output(): string { return readText(get(this.asValue, "output")); }
  get diagnostics(): readonly DiagnosticMessage[] { return readList(get(this.asValue, "diagnostics"), (item) => new DiagnosticMessage(item)); }
}

export class StopProvisionerRequest extends MessageView {
}

export class StopProvisionerResponse extends MessageView {
  get Error(): string { return readText(get(this.asValue, "Error")); }
}

export class ValidateStateStoreConfigRequest extends MessageView {
  get type_name(): string { return readText(get(this.asValue, "type_name")); }
  get config(): Value { return readValue(get(this.asValue, "config")); }
}

export class ValidateStateStoreConfigResponse extends MessageView {
  get diagnostics(): readonly DiagnosticMessage[] { return readList(get(this.asValue, "diagnostics"), (item) => new DiagnosticMessage(item)); }
}

export class ConfigureStateStoreRequest extends MessageView {
  get type_name(): string { return readText(get(this.asValue, "type_name")); }
  get config(): Value { return readValue(get(this.asValue, "config")); }
  get capabilities(): StateStoreClientCapabilitiesMessage { return new StateStoreClientCapabilitiesMessage(get(this.asValue, "capabilities")); }
}

export class ConfigureStateStoreResponse extends MessageView {
  get diagnostics(): readonly DiagnosticMessage[] { return readList(get(this.asValue, "diagnostics"), (item) => new DiagnosticMessage(item)); }
  get capabilities(): StateStoreServerCapabilitiesMessage { return new StateStoreServerCapabilitiesMessage(get(this.asValue, "capabilities")); }
}

export class ReadStateBytesRequest extends MessageView {
  get type_name(): string { return readText(get(this.asValue, "type_name")); }
  get state_id(): string { return readText(get(this.asValue, "state_id")); }
}

export class ReadStateBytesResponse extends MessageView {
  get bytes(): Value { return readValue(get(this.asValue, "bytes")); }
  get total_length(): bigint { return readInteger(get(this.asValue, "total_length")); }
  get range(): StateRangeMessage { return new StateRangeMessage(get(this.asValue, "range")); }
  get diagnostics(): readonly DiagnosticMessage[] { return readList(get(this.asValue, "diagnostics"), (item) => new DiagnosticMessage(item)); }
}

export class WriteStateBytesRequest extends MessageView {
  get meta(): RequestChunkMetaMessage { return new RequestChunkMetaMessage(get(this.asValue, "meta")); }
  get bytes(): Value { return readValue(get(this.asValue, "bytes")); }
  get total_length(): bigint { return readInteger(get(this.asValue, "total_length")); }
  get range(): StateRangeMessage { return new StateRangeMessage(get(this.asValue, "range")); }
}

export class WriteStateBytesResponse extends MessageView {
  get diagnostics(): readonly DiagnosticMessage[] { return readList(get(this.asValue, "diagnostics"), (item) => new DiagnosticMessage(item)); }
}

export class LockStateRequest extends MessageView {
  get type_name(): string { return readText(get(this.asValue, "type_name")); }
  get state_id(): string { return readText(get(this.asValue, "state_id")); }
  get operation(): string { return readText(get(this.asValue, "operation")); }
}

export class LockStateResponse extends MessageView {
  get lock_id(): string { return readText(get(this.asValue, "lock_id")); }
  get diagnostics(): readonly DiagnosticMessage[] { return readList(get(this.asValue, "diagnostics"), (item) => new DiagnosticMessage(item)); }
}

export class UnlockStateRequest extends MessageView {
  get type_name(): string { return readText(get(this.asValue, "type_name")); }
  get state_id(): string { return readText(get(this.asValue, "state_id")); }
  get lock_id(): string { return readText(get(this.asValue, "lock_id")); }
}

export class UnlockStateResponse extends MessageView {
  get diagnostics(): readonly DiagnosticMessage[] { return readList(get(this.asValue, "diagnostics"), (item) => new DiagnosticMessage(item)); }
}

export class GetStatesRequest extends MessageView {
  get type_name(): string { return readText(get(this.asValue, "type_name")); }
}

export class GetStatesResponse extends MessageView {
  get state_id(): readonly string[] { return readList(get(this.asValue, "state_id"), (item) => readText(item)); }
  get diagnostics(): readonly DiagnosticMessage[] { return readList(get(this.asValue, "diagnostics"), (item) => new DiagnosticMessage(item)); }
}

export class DeleteStateRequest extends MessageView {
  get type_name(): string { return readText(get(this.asValue, "type_name")); }
  get state_id(): string { return readText(get(this.asValue, "state_id")); }
}

export class DeleteStateResponse extends MessageView {
  get diagnostics(): readonly DiagnosticMessage[] { return readList(get(this.asValue, "diagnostics"), (item) => new DiagnosticMessage(item)); }
}

export class StreamStdioRequest extends MessageView {
}

export class StreamStdioResponse extends MessageView {
  get channel(): EnumName<"INVALID" | "STDOUT" | "STDERR"> { return readEnum(get(this.asValue, "channel")); }
  get data(): Value { return readValue(get(this.asValue, "data")); }
}

export class ShutdownRequest extends MessageView {
}

export class ShutdownResponse extends MessageView {
}

export class StartStreamRequest extends MessageView {
  get service_id(): bigint { return readInteger(get(this.asValue, "service_id")); }
  get network(): string { return readText(get(this.asValue, "network")); }
  get address(): string { return readText(get(this.asValue, "address")); }
  get knock(): ConnInfoKnockMessage { return new ConnInfoKnockMessage(get(this.asValue, "knock")); }
}

export class StartStreamResponse extends MessageView {
  get service_id(): bigint { return readInteger(get(this.asValue, "service_id")); }
  get network(): string { return readText(get(this.asValue, "network")); }
  get address(): string { return readText(get(this.asValue, "address")); }
  get knock(): ConnInfoKnockMessage { return new ConnInfoKnockMessage(get(this.asValue, "knock")); }
}

export class AttributePathStepMessage extends MessageView {
  get attribute_name(): string { return readText(get(this.asValue, "attribute_name")); }
  get element_key_string(): string { return readText(get(this.asValue, "element_key_string")); }
  get element_key_int(): bigint { return readInteger(get(this.asValue, "element_key_int")); }
}

export class ResourceIdentitySchemaIdentityAttributeMessage extends MessageView {
  get name(): string { return readText(get(this.asValue, "name")); }
  get type(): Value { return readValue(get(this.asValue, "type")); }
  get required_for_import(): boolean { return readFlag(get(this.asValue, "required_for_import")); }
  get optional_for_import(): boolean { return readFlag(get(this.asValue, "optional_for_import")); }
  get description(): string { return readText(get(this.asValue, "description")); }
}

export class SchemaMessage extends MessageView {
  get version(): bigint { return readInteger(get(this.asValue, "version")); }
  get block(): SchemaBlockMessage { return new SchemaBlockMessage(get(this.asValue, "block")); }
}

export class SchemaBlockMessage extends MessageView {
  get version(): bigint { return readInteger(get(this.asValue, "version")); }
  get attributes(): readonly SchemaAttributeMessage[] { return readList(get(this.asValue, "attributes"), (item) => new SchemaAttributeMessage(item)); }
  get block_types(): readonly SchemaNestedBlockMessage[] { return readList(get(this.asValue, "block_types"), (item) => new SchemaNestedBlockMessage(item)); }
  get description(): string { return readText(get(this.asValue, "description")); }
  get description_kind(): EnumName<"PLAIN" | "MARKDOWN"> { return readEnum(get(this.asValue, "description_kind")); }
  get deprecated(): boolean { return readFlag(get(this.asValue, "deprecated")); }
  get deprecation_message(): string { return readText(get(this.asValue, "deprecation_message")); }
  get computed(): boolean { return readFlag(get(this.asValue, "computed")); }
}

export class SchemaAttributeMessage extends MessageView {
  get name(): string { return readText(get(this.asValue, "name")); }
  get type(): Value { return readValue(get(this.asValue, "type")); }
  get description(): string { return readText(get(this.asValue, "description")); }
  get required(): boolean { return readFlag(get(this.asValue, "required")); }
  get optional(): boolean { return readFlag(get(this.asValue, "optional")); }
  get computed(): boolean { return readFlag(get(this.asValue, "computed")); }
  get sensitive(): boolean { return readFlag(get(this.asValue, "sensitive")); }
  get description_kind(): EnumName<"PLAIN" | "MARKDOWN"> { return readEnum(get(this.asValue, "description_kind")); }
  get deprecated(): boolean { return readFlag(get(this.asValue, "deprecated")); }
  get write_only(): boolean { return readFlag(get(this.asValue, "write_only")); }
  get deprecation_message(): string { return readText(get(this.asValue, "deprecation_message")); }
  get nested_type(): SchemaObjectMessage { return new SchemaObjectMessage(get(this.asValue, "nested_type")); }
}

export class SchemaNestedBlockMessage extends MessageView {
  get type_name(): string { return readText(get(this.asValue, "type_name")); }
  get block(): SchemaBlockMessage { return new SchemaBlockMessage(get(this.asValue, "block")); }
  get nesting(): EnumName<"INVALID" | "SINGLE" | "LIST" | "SET" | "MAP" | "GROUP"> { return readEnum(get(this.asValue, "nesting")); }
  get min_items(): bigint { return readInteger(get(this.asValue, "min_items")); }
  get max_items(): bigint { return readInteger(get(this.asValue, "max_items")); }
}

export class FunctionParameterMessage extends MessageView {
  get name(): string { return readText(get(this.asValue, "name")); }
  get type(): Value { return readValue(get(this.asValue, "type")); }
  get allow_null_value(): boolean { return readFlag(get(this.asValue, "allow_null_value")); }
  get allow_unknown_values(): boolean { return readFlag(get(this.asValue, "allow_unknown_values")); }
  get description(): string { return readText(get(this.asValue, "description")); }
  get description_kind(): EnumName<"PLAIN" | "MARKDOWN"> { return readEnum(get(this.asValue, "description_kind")); }
}

export class FunctionReturnMessage extends MessageView {
  get type(): Value { return readValue(get(this.asValue, "type")); }
}

export class ServerCapabilitiesMessage extends MessageView {
  get plan_destroy(): boolean { return readFlag(get(this.asValue, "plan_destroy")); }
  get get_provider_schema_optional(): boolean { return readFlag(get(this.asValue, "get_provider_schema_optional")); }
  get move_resource_state(): boolean { return readFlag(get(this.asValue, "move_resource_state")); }
  get generate_resource_config(): boolean { return readFlag(get(this.asValue, "generate_resource_config")); }
}

export class DiagnosticMessage extends MessageView {
  get severity(): EnumName<"INVALID" | "ERROR" | "WARNING"> { return readEnum(get(this.asValue, "severity")); }
  get summary(): string { return readText(get(this.asValue, "summary")); }
  get detail(): string { return readText(get(this.asValue, "detail")); }
  get attribute(): string { return readText(get(this.asValue, "attribute")); }
}

export class GetMetadataDataSourceMetadataMessage extends MessageView {
  get type_name(): string { return readText(get(this.asValue, "type_name")); }
}

export class GetMetadataResourceMetadataMessage extends MessageView {
  get type_name(): string { return readText(get(this.asValue, "type_name")); }
}

export class GetMetadataFunctionMetadataMessage extends MessageView {
  get name(): string { return readText(get(this.asValue, "name")); }
}

export class GetMetadataEphemeralMetadataMessage extends MessageView {
  get type_name(): string { return readText(get(this.asValue, "type_name")); }
}

export class GetMetadataListResourceMetadataMessage extends MessageView {
  get type_name(): string { return readText(get(this.asValue, "type_name")); }
}

export class GetMetadataActionMetadataMessage extends MessageView {
  get type_name(): string { return readText(get(this.asValue, "type_name")); }
}

export class FunctionMessage extends MessageView {
  get parameters(): readonly FunctionParameterMessage[] { return readList(get(this.asValue, "parameters"), (item) => new FunctionParameterMessage(item)); }
  get variadic_parameter(): FunctionParameterMessage { return new FunctionParameterMessage(get(this.asValue, "variadic_parameter")); }
  get return(): FunctionReturnMessage { return new FunctionReturnMessage(get(this.asValue, "return")); }
  get summary(): string { return readText(get(this.asValue, "summary")); }
  get description(): string { return readText(get(this.asValue, "description")); }
  get description_kind(): EnumName<"PLAIN" | "MARKDOWN"> { return readEnum(get(this.asValue, "description_kind")); }
  get deprecation_message(): string { return readText(get(this.asValue, "deprecation_message")); }
}

export class ActionSchemaMessage extends MessageView {
  get schema(): SchemaMessage { return new SchemaMessage(get(this.asValue, "schema")); }
}

export class ResourceIdentitySchemaMessage extends MessageView {
  get version(): bigint { return readInteger(get(this.asValue, "version")); }
  get identity_attributes(): readonly ResourceIdentitySchemaIdentityAttributeMessage[] { return readList(get(this.asValue, "identity_attributes"), (item) => new ResourceIdentitySchemaIdentityAttributeMessage(item)); }
}

export class ClientCapabilitiesMessage extends MessageView {
  get deferral_allowed(): boolean { return readFlag(get(this.asValue, "deferral_allowed")); }
  get write_only_attributes_allowed(): boolean { return readFlag(get(this.asValue, "write_only_attributes_allowed")); }
  get store_planned_private(): boolean { return readFlag(get(this.asValue, "store_planned_private")); }
  get computed_blocks_allowed(): boolean { return readFlag(get(this.asValue, "computed_blocks_allowed")); }
}

export class RawStateMessage extends MessageView {
  get json(): Value { return readValue(get(this.asValue, "json")); }
  get flatmap(): ReadonlyMap<string, string> { return readMap(get(this.asValue, "flatmap"), (item) => readText(item)); }
}

export class ResourceIdentityDataMessage extends MessageView {
  get identity_data(): Value { return readValue(get(this.asValue, "identity_data")); }
}

export class DeferredMessage extends MessageView {
  get reason(): EnumName<"UNKNOWN" | "RESOURCE_CONFIG_UNKNOWN" | "PROVIDER_CONFIG_UNKNOWN" | "ABSENT_PREREQ"> { return readEnum(get(this.asValue, "reason")); }
}

export class ImportResourceStateImportedResourceMessage extends MessageView {
  get type_name(): string { return readText(get(this.asValue, "type_name")); }
  get state(): Value { return readValue(get(this.asValue, "state")); }
  get private(): Value { return readValue(get(this.asValue, "private")); }
  get identity(): ResourceIdentityDataMessage { return new ResourceIdentityDataMessage(get(this.asValue, "identity")); }
}

export class FunctionErrorMessage extends MessageView {
  get text(): string { return readText(get(this.asValue, "text")); }
  get function_argument(): bigint { return readInteger(get(this.asValue, "function_argument")); }
}

export class TimestampMessage extends MessageView {
  get seconds(): bigint { return readInteger(get(this.asValue, "seconds")); }
  get nanos(): bigint { return readInteger(get(this.asValue, "nanos")); }
}

export class InvokeActionEventProgressMessage extends MessageView {
  get message(): string { return readText(get(this.asValue, "message")); }
}

export class InvokeActionEventCompletedMessage extends MessageView {
  get diagnostics(): readonly DiagnosticMessage[] { return readList(get(this.asValue, "diagnostics"), (item) => new DiagnosticMessage(item)); }
}

export class SchemaObjectMessage extends MessageView {
  get attributes(): readonly SchemaAttributeMessage[] { return readList(get(this.asValue, "attributes"), (item) => new SchemaAttributeMessage(item)); }
  get nesting(): EnumName<"INVALID" | "SINGLE" | "LIST" | "SET" | "MAP"> { return readEnum(get(this.asValue, "nesting")); }
  get min_items(): bigint { return readInteger(get(this.asValue, "min_items")); }
  get max_items(): bigint { return readInteger(get(this.asValue, "max_items")); }
}

export class GetMetadataStateStoreMetadataMessage extends MessageView {
  get type_name(): string { return readText(get(this.asValue, "type_name")); }
}

export class StateStoreClientCapabilitiesMessage extends MessageView {
  get chunk_size(): bigint { return readInteger(get(this.asValue, "chunk_size")); }
}

export class StateStoreServerCapabilitiesMessage extends MessageView {
  get chunk_size(): bigint { return readInteger(get(this.asValue, "chunk_size")); }
}

export class StateRangeMessage extends MessageView {
  get start(): bigint { return readInteger(get(this.asValue, "start")); }
  get end(): bigint { return readInteger(get(this.asValue, "end")); }
}

export class RequestChunkMetaMessage extends MessageView {
  get type_name(): string { return readText(get(this.asValue, "type_name")); }
  get state_id(): string { return readText(get(this.asValue, "state_id")); }
}

export class ConnInfoKnockMessage extends MessageView {
  get knock(): boolean { return readFlag(get(this.asValue, "knock")); }
  get ack(): boolean { return readFlag(get(this.asValue, "ack")); }
  get error(): string { return readText(get(this.asValue, "error")); }
}

export const VIEWS = {
  GetMetadata: { request: GetMetadataRequest, response: GetMetadataResponse },
  GetProviderSchema: { request: GetProviderSchemaRequest, response: GetProviderSchemaResponse },
  GetResourceIdentitySchemas: { request: GetResourceIdentitySchemasRequest, response: GetResourceIdentitySchemasResponse },
  GetFunctions: { request: GetFunctionsRequest, response: GetFunctionsResponse },
  ValidateProviderConfig: { request: ValidateProviderConfigRequest, response: ValidateProviderConfigResponse },
  ConfigureProvider: { request: ConfigureProviderRequest, response: ConfigureProviderResponse },
  StopProvider: { request: StopProviderRequest, response: StopProviderResponse },
  ValidateResourceConfig: { request: ValidateResourceConfigRequest, response: ValidateResourceConfigResponse },
  UpgradeResourceState: { request: UpgradeResourceStateRequest, response: UpgradeResourceStateResponse },
  UpgradeResourceIdentity: { request: UpgradeResourceIdentityRequest, response: UpgradeResourceIdentityResponse },
  ReadResource: { request: ReadResourceRequest, response: ReadResourceResponse },
  PlanResourceChange: { request: PlanResourceChangeRequest, response: PlanResourceChangeResponse },
  ApplyResourceChange: { request: ApplyResourceChangeRequest, response: ApplyResourceChangeResponse },
  ImportResourceState: { request: ImportResourceStateRequest, response: ImportResourceStateResponse },
  MoveResourceState: { request: MoveResourceStateRequest, response: MoveResourceStateResponse },
  GenerateResourceConfig: { request: GenerateResourceConfigRequest, response: GenerateResourceConfigResponse },
  ValidateDataResourceConfig: { request: ValidateDataResourceConfigRequest, response: ValidateDataResourceConfigResponse },
  ReadDataSource: { request: ReadDataSourceRequest, response: ReadDataSourceResponse },
  CallFunction: { request: CallFunctionRequest, response: CallFunctionResponse },
  ValidateEphemeralResourceConfig: { request: ValidateEphemeralResourceConfigRequest, response: ValidateEphemeralResourceConfigResponse },
  OpenEphemeralResource: { request: OpenEphemeralResourceRequest, response: OpenEphemeralResourceResponse },
  RenewEphemeralResource: { request: RenewEphemeralResourceRequest, response: RenewEphemeralResourceResponse },
  CloseEphemeralResource: { request: CloseEphemeralResourceRequest, response: CloseEphemeralResourceResponse },
  ValidateListResourceConfig: { request: ValidateListResourceConfigRequest, response: ValidateListResourceConfigResponse },
  ListResource: { request: ListResourceRequest, response: ListResourceResponse },
  ValidateActionConfig: { request: ValidateActionConfigRequest, response: ValidateActionConfigResponse },
  PlanAction: { request: PlanActionRequest, response: PlanActionResponse },
  InvokeAction: { request: InvokeActionRequest, response: InvokeActionResponse },
  GetProvisionerSchema: { request: GetProvisionerSchemaRequest, response: GetProvisionerSchemaResponse },
  ValidateProvisionerConfig: { request: ValidateProvisionerConfigRequest, response: ValidateProvisionerConfigResponse },
  ProvisionResource: { request: ProvisionResourceRequest, response: ProvisionResourceResponse },
  StopProvisioner: { request: StopProvisionerRequest, response: StopProvisionerResponse },
  ValidateStateStoreConfig: { request: ValidateStateStoreConfigRequest, response: ValidateStateStoreConfigResponse },
  ConfigureStateStore: { request: ConfigureStateStoreRequest, response: ConfigureStateStoreResponse },
  ReadStateBytes: { request: ReadStateBytesRequest, response: ReadStateBytesResponse },
  WriteStateBytes: { request: WriteStateBytesRequest, response: WriteStateBytesResponse },
  LockState: { request: LockStateRequest, response: LockStateResponse },
  UnlockState: { request: UnlockStateRequest, response: UnlockStateResponse },
  GetStates: { request: GetStatesRequest, response: GetStatesResponse },
  DeleteState: { request: DeleteStateRequest, response: DeleteStateResponse },
  StreamStdio: { request: StreamStdioRequest, response: StreamStdioResponse },
  Shutdown: { request: ShutdownRequest, response: ShutdownResponse },
  StartStream: { request: StartStreamRequest, response: StartStreamResponse },
} as const;
