/** The options with which `repro` and `probe` write a Go test. */
import { type Command, Option } from "commander";
import { checkGoTestOptions, type GoTestOptions } from "../repro/go-test.js";

export interface GoTestFlags {
  readonly goTest?: boolean;
  readonly goPackage?: string;
  readonly goFactories?: string;
}

/** The package of the provider in HashiCorp's template. */
const DEFAULT_PACKAGE = "provider";

export function withGoTestOptions(command: Command): Command {
  const forGoTest = (flags: string, help: string): Option => new Option(flags, help).implies({ goTest: true });
  return command
    .optionsGroup("Go test:")
    .option("--go-test", "also write a test for terraform-plugin-testing")
    .addOption(forGoTest("--go-package <name>", `its package (default: ${DEFAULT_PACKAGE})`))
    .addOption(
      forGoTest(
        "--go-factories <[import/path.]name>",
        "its provider factories (default: testAccProtoV6ProviderFactories, or V5)",
      ),
    )
    .optionsGroup("Options:");
}

export function goTestOptions({
  goTest,
  goPackage = DEFAULT_PACKAGE,
  goFactories,
}: GoTestFlags): GoTestOptions | undefined {
  if (!goTest) return undefined;
  const options = { packageName: goPackage, factories: goFactories };
  checkGoTestOptions(options);
  return options;
}
