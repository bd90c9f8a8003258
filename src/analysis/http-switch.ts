/** How to make a provider log its HTTP traffic. */
import type { ProviderSchema } from "../protocol/schema.js";

/** The environment variables that a provider needs besides `TF_LOG`, by its type. No schema can tell these. */
const OWN_VARIABLES: ReadonlyMap<string, string> = new Map([["vault", "TERRAFORM_VAULT_LOG_BODY=true"]]);

const DEBUG_SETTING = /^(?:enable_)?(?:debug|(?:http|request|api)_(?:debug|log|logging|trace)|log_requests)$/;

/**
 * A sentence for a launch whose log has no HTTP. Undefined for a provider without settings: it has nothing to be told
 * an address or credentials with, and so is unlikely to have an API.
 */
export function httpSwitchOf(provider: string, schemas: ProviderSchema): string | undefined {
  const settings = [...(schemas.schema("provider")?.block.members.values() ?? [])];
  if (settings.length === 0) return undefined;
  const type = provider.slice(provider.lastIndexOf("/") + 1);
  const variables = ["TF_LOG=trace", OWN_VARIABLES.get(type) ?? []].flat().join(" ");
  const setting = settings.find(({ name, type }) => type.kind === "bool" && DEBUG_SETTING.test(name));
  const inBlock = setting ? `, and try ${setting.name} = true in its provider block` : "";
  return `The ${type} provider logged no HTTP. If it uses an HTTP API, record with ${variables}${inBlock}. Some providers log none even then.`;
}
