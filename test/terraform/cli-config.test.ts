import { expect, test } from "vitest";
import { decodeText } from "../../src/system/files.js";
import {
  cliConfigPaths,
  devOverrides,
  overrideDirectory,
  parseConfigFile,
  readCliConfig,
} from "../../src/terraform/cli-config.js";
import { mergedConfig } from "../../src/terraform/cli-config-merge.js";
import { parseHcl } from "../../src/terraform/hcl.js";
import { scratch } from "../support/scratch.js";
import { CLI_CONFIG, SAVED_AS } from "./samples.js";

test.each(Object.entries(SAVED_AS))("a CLI configuration saved with %s reads the same", (_name, save) => {
  expect([...devOverrides([parseConfigFile("rc", decodeText(save(CLI_CONFIG)))], "tofu")]).toEqual([
    ["registry.opentofu.org/team/thing", "/my dir"],
  ]);
});

test("the private configuration carries over credentials, hosts and mirrors from all files, JSON too", () => {
  const made = scratch();
  made.write(".terraformrc", CLI_CONFIG);
  made.write(
    ".terraform.d/credentials.tfrc.json",
    '{"credentials": {"a.test": {"token": "newer"}, "b.test": {"token": "b"}}}',
  );
  made.write(
    ".terraform.d/hosts.tfrc",
    'plugin_cache_dir = "/ignored"\nhost "c.test" {\n  services = { "modules.v1" = "https://c.test/m/" }\n}\n',
  );
  const merged = mergedConfig(readCliConfig("terraform", { HOME: made.root }, "/"), new Map([["a.test/b/c", "/shim"]]));
  expect(
    parseHcl(merged).map(({ keys, text: value, body }) => [
      keys.join(" "),
      value ?? body[0].text ?? body.map((item) => item.keys[0]).join(),
    ]),
  ).toEqual([
    ["plugin_cache_dir", "$HOME/cache"],
    ["credentials a.test", "newer"],
    ["credentials b.test", "b"],
    ["host c.test", "services"],
    ["provider_installation", "dev_overrides,direct"],
  ]);
  expect(readCliConfig("terraform", { HOME: made.root, TF_CLI_CONFIG_FILE: ".terraformrc" }, made.root)).toHaveLength(
    1,
  );
});

test("OpenTofu prefers its own file, and falls back on XDG_CONFIG_HOME", () => {
  const { root, path, write } = scratch({
    "xdg/opentofu/tofurc": "",
    "xdg/opentofu/a.tfrc": "",
    "xdg/opentofu/b.txt": "",
  });
  const env = { HOME: root, XDG_CONFIG_HOME: path("xdg") };
  expect(cliConfigPaths("tofu", env, "/")).toEqual([path("xdg/opentofu/tofurc"), path("xdg/opentofu/a.tfrc")]);
  expect(cliConfigPaths("terraform", env, "/")).toEqual([path(".terraformrc")]);
  write(".terraformrc", "");
  write(".tofurc", "");
  expect(cliConfigPaths("tofu", env, "/")[0]).toBe(path(".tofurc"));
});

test("variables in an override are expanded only if that directory exists", () => {
  const { root, path } = scratch({ "bin/provider": "" });
  expect(overrideDirectory("${WHERE}", { WHERE: "bin" }, root)).toBe(path("bin"));
  expect(overrideDirectory("$WHERE", { WHERE: "missing" }, root)).toBe(path("$WHERE"));
});

test("OpenTofu's blocks keep their meaning in the merged file", () => {
  const made = scratch({
    ".tofurc":
      'registry_protocols { retry_count = 1 }\noci_default_credentials { docker_style_config_files = ["a.json"] }',
    ".terraform.d/more.tfrc": "registry_protocols {\n retry_count = 2\n request_timeout_seconds = 3\n}",
  });
  expect(parseHcl(mergedConfig(readCliConfig("tofu", { HOME: made.root }, "/"), new Map()))).toMatchObject([
    { keys: ["oci_default_credentials"], body: [{ list: [made.path("a.json")] }] },
    { keys: ["registry_protocols"], body: [{ text: "1" }, { text: "3" }] },
  ]);
});
