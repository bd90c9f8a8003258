/** The real programs that tests, the demo and the benchmarks run, from conda-forge at pinned versions. */
import { spawnSync } from "node:child_process";
import { existsSync, linkSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { findProgram, listDirectory } from "../src/system/files.js";
import { hclString } from "../src/terraform/hcl.js";
import { PLATFORM, providerBinaryIn } from "../src/terraform/installed.js";

export const ROOT: string = fileURLToPath(new URL("..", import.meta.url));
export const TOOLS: string = process.env.TFWIRE_TOOLS || join(ROOT, ".tools");

/** Every provider that is installed, laid out as a filesystem mirror. */
export const MIRROR: string = join(TOOLS, "mirror");

const PROVIDER_VERSIONS: Readonly<Record<string, readonly string[]>> = {
  random: ["3.9.0", "3.6.1", "3.6.0", "3.4.2", "3.4.1", "3.1.0", "2.3.0", "1.3.1"],
  null: ["3.3.0", "2.1.2"],
  time: ["0.14.0", "0.9.1"],
  local: ["2.9.0"],
  tls: ["4.3.0", "4.0.4", "3.1.0"],
  http: ["3.6.0"],
  archive: ["2.8.0"],
  cloudinit: ["2.4.0"],
  kubernetes: ["3.1.0"],
  restapi: ["3.0.0"],
  postgresql: ["1.26.0"],
  template: ["2.2.0"],
};

const HEAVY_PROVIDER_VERSIONS: Readonly<Record<string, readonly string[]>> = {
  aws: ["6.46.0"],
  helm: ["3.1.2", "3.0.2", "3.0.0", "2.17.0"],
  kubectl: ["2.1.3"],
  kubernetes: ["2.27.0"],
  vault: ["5.9.0", "5.8.0"],
};

export const TERRAFORM = "terraform=1.15.5";
export const OPENTOFU = "opentofu=1.11.5";
export const POSTGRESQL = "postgresql=18.6";
export const TMUX = "tmux=3.6a";
export const TERRAGRUNT = "terragrunt=1.0.6";
export const MOTO = "moto=5.1.22";
/** This build of Go needs no C compiler. */
export const GO = "go-nocgo=1.26.3";
export const PYTHON = "python=3.13.9";
export const ETCD = "etcd=3.4.16";
export const KUBERNETES = "kubernetes-server=1.34.3";
export const VAULT = "vault=2.0.1";
export const CURRENT_NODE = "nodejs=26.10.0";

export const providerPackage = (name: string, version: string): string => `terraform-provider-${name}=${version}`;

const packagesOf = (versionsByName: Readonly<Record<string, readonly string[]>>): string[] =>
  Object.entries(versionsByName).flatMap(([name, versions]) => versions.map((each) => providerPackage(name, each)));

export const TEST_PACKAGES: readonly string[] = [
  TERRAFORM,
  OPENTOFU,
  "terraform=1.5.7",
  "terraform=0.13.7",
  "terraform=0.12.31",
  POSTGRESQL,
  TMUX,
  TERRAGRUNT,
  ...packagesOf(PROVIDER_VERSIONS),
];

/** The aws provider alone is 1.3 GB. */
export const HEAVY_PACKAGES: readonly string[] = [
  MOTO,
  ETCD,
  KUBERNETES,
  VAULT,
  ...packagesOf(HEAVY_PROVIDER_VERSIONS),
];

/** The path of micromamba, mamba or conda, whichever is found first. */
export function condaClient(): string | undefined {
  return ["micromamba", "mamba", "conda"].map((name) => findProgram(name, process.env)).find(Boolean);
}

/** Where a package is installed. A `spec` is `NAME=VERSION`, as conda takes it. */
function prefixOf(spec: string): string {
  return join(TOOLS, spec.replace("=", "-"));
}

export function isInstalled(spec: string): boolean {
  return existsSync(join(prefixOf(spec), ".installed"));
}

function mirrorDirectory(name: string, version: string): string {
  return join(MIRROR, "registry.terraform.io", "hashicorp", name, version, PLATFORM);
}

/** If the package is a provider, links its binary into the mirror. */
function addToMirror(spec: string): void {
  const [, name, version] = /^terraform-provider-(.+)=(.+)$/.exec(spec) ?? [];
  if (!name || !version || existsSync(mirrorDirectory(name, version))) return;
  const target = mirrorDirectory(name, version);
  // Builds from before 2021 are in bin/, not in mirror layout.
  const places = [target.replace(MIRROR, join(prefixOf(spec), "plugins")), join(prefixOf(spec), "bin")];
  const binary = places.map((place) => providerBinaryIn(place, name)).find(Boolean);
  if (!binary) throw new Error(`${spec} holds no provider: ${places.flatMap(listDirectory).join(", ")}`);
  mkdirSync(target, { recursive: true });
  linkSync(binary, join(target, basename(binary)));
}

/** Installs one package into the directory `prefix`, and returns that. */
export function installAt(client: string, spec: string, prefix: string): string {
  const channel = ["--override-channels", "--channel", "conda-forge"];
  const { status, stdout, stderr } = spawnSync(
    client,
    ["create", "--quiet", "--yes", "--prefix", prefix, ...channel, spec],
    { encoding: "utf8" },
  );
  if (status !== 0) throw new Error(`${client} could not install ${spec}:\n${stdout}${stderr}`);
  return prefix;
}

/** Installs what is missing, each package in a prefix of its own so that versions can sit side by side. */
export function install(client: string, specs: readonly string[]): void {
  for (const spec of specs) {
    if (!isInstalled(spec)) {
      console.error(`Installing ${spec} from conda-forge`);
      rmSync(prefixOf(spec), { recursive: true, force: true });
      installAt(client, spec, prefixOf(spec));
      writeFileSync(join(prefixOf(spec), ".installed"), "");
    }
    addToMirror(spec);
  }
}

function notInstalledError(spec: string): Error {
  return new Error(
    `This needs ${spec} from conda-forge. Install micromamba, mamba or conda, and run the npm script again.`,
  );
}

function defaultProgramName(spec: string): string {
  const packageName = spec.replace(/=.*/, "");
  return packageName === "opentofu" ? "tofu" : packageName;
}

/** The path of a pinned package's program. If they are not installed, the current CLIs and tmux are taken from PATH. */
export function findTool(spec: string, name: string = defaultProgramName(spec)): string | undefined {
  if (isInstalled(spec)) return join(prefixOf(spec), "bin", name);
  return [TERRAFORM, OPENTOFU, TMUX].includes(spec) ? findProgram(name, process.env) : undefined;
}

/** Like `findTool`, but throws if there is none. */
export function program(spec: string, name?: string): string {
  const found = findTool(spec, name);
  if (!found) throw notInstalledError(spec);
  return found;
}

export function providerBinary(name: string, version: string): string {
  const binary = providerBinaryIn(mirrorDirectory(name, version), name);
  if (!binary) throw notInstalledError(providerPackage(name, version));
  return binary;
}

/** A CLI configuration that installs providers from the mirror or, if there is none, in the usual way. */
export function cliConfiguration(): string {
  return existsSync(MIRROR)
    ? `provider_installation {\n  filesystem_mirror {\n    path = ${hclString(MIRROR)}\n  }\n}\n`
    : "";
}
