import { basename } from "node:path";
import type { Command } from "commander";
import { TfwireError } from "../../errors.js";
import { schemaJson } from "../../export/schema-json.js";
import { schemaLines } from "../../render/schema.js";
import { DEFAULT_HOSTS } from "../../terraform/provider-address.js";
import { printJson } from "../../values/json.js";
import { describe } from "../options.js";
import { print, widthOf } from "../output.js";
import { BINARY_HELP, withProvider } from "../provider.js";

/** A provider does not know its address. An installed one's path has it; any other gets the one that core would assume. */
function addressOf(binary: string): string {
  const installed = /([^/]+\.[^/]+\/[^/]+\/[^/]+)\/\d[^/]*\/\w+_\w+\/[^/]+$/.exec(binary)?.[1];
  return (
    installed ?? `${DEFAULT_HOSTS.terraform}/hashicorp/${basename(binary).replace(/^terraform-provider-|[_.].*/g, "")}`
  );
}

function run(spec: string, type: string | undefined, { json }: { json?: boolean }): Promise<void> {
  return withProvider(spec, ({ schemas }, { binary, address }) => {
    if (type !== undefined && schemaLines(schemas, type, widthOf()).length === 0)
      throw new TfwireError(`the provider has nothing called ${type}`, "Leave out the type to see all that it has.");
    return print(
      json
        ? [printJson(schemaJson(address ?? addressOf(binary), schemas, type))]
        : schemaLines(schemas, type, widthOf()),
    );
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
    .argument("[type]", "only this resource, data source or function, or `provider`; with descriptions")
    .option("--json", "print what `terraform providers schema -json` would")
    .action(run);
}
