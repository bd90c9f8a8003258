import { basename } from "node:path";
import type { Command } from "commander";
import { TfwireError } from "../../errors.js";
import { schemaJson } from "../../export/schema-json.js";
import { schemaLines, schemaNames } from "../../render/schema.js";
import { DEFAULT_HOSTS } from "../../terraform/provider-address.js";
import { printJson } from "../../values/json.js";
import { didYouMean } from "../../values/suggestion.js";
import { describe } from "../options.js";
import { print, widthOf } from "../output.js";
import { BINARY_HELP, withProvider } from "../provider.js";

/** The address in the path of an installed provider, which ends in `HOST/NAMESPACE/TYPE/VERSION/PLATFORM/FILE`. */
function addressInPath(binary: string): string | undefined {
  const [host = "", namespace = "", type = "", version = "", platform = "", file] = binary.split("/").slice(-6);
  const isInstalled = file !== undefined && /.\../.test(host) && /^\d/.test(version) && /^[^\W_]+_\w+$/.test(platform);
  return isInstalled ? `${host}/${namespace}/${type}` : undefined;
}

/** A provider does not know its own address. One that is not installed gets the address that core would assume. */
function guessAddress(binary: string): string {
  const type = basename(binary)
    .replace(/^terraform-provider-/, "")
    .replace(/[_.].*/, "");
  return addressInPath(binary) ?? `${DEFAULT_HOSTS.terraform}/hashicorp/${type}`;
}

function run(spec: string, type: string | undefined, { json }: { json?: boolean }): Promise<void> {
  return withProvider(spec, ({ schemas }, { binary, address }) => {
    if (type !== undefined && !schemaNames(schemas).includes(type)) {
      const hint = didYouMean(type, schemaNames(schemas)) ?? "Leave out the type to see all that it has.";
      throw new TfwireError(`the provider has nothing called ${type}`, hint);
    }
    if (json) return print([printJson(schemaJson(address ?? guessAddress(binary), schemas, type))]);
    return print(schemaLines(schemas, type, widthOf()));
  });
}

export function register(program: Command): void {
  describe(
    program.command("schema"),
    "print a provider's schemas",
    "tfwire schema hashicorp/random@3.6.1 random_id",
    "tfwire schema ./terraform-provider-thing --json",
  )
    .argument("<binary>", BINARY_HELP)
    .argument("[type]", "print only this resource, data source or function, or `provider`, with its descriptions")
    .option("--json", "print what `terraform providers schema -json` would")
    .action(run);
}
