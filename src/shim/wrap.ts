/** Standing shims, which record plain `terraform` commands until they are taken away. */

import { hash, randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, realpathSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { attemptAnything, reasonOf, TfwireError } from "../errors.js";
import { cacheDirectory } from "../plugin/install.js";
import { ensureHome } from "../store/location.js";
import { inFile, isExecutable, isFile, listDirectory, readText } from "../system/files.js";
import { helperCommand, shellQuote } from "../system/shell.js";
import { cliConfigPaths, devOverrides, overrideDirectory, readCliConfig } from "../terraform/cli-config.js";
import { addOverride, removeOverride } from "../terraform/cli-config-edit.js";
import { hclString, itemsNamed } from "../terraform/hcl.js";
import { type InstalledProvider, installedProviders, providerBinaryIn, versionInName } from "../terraform/installed.js";
import { type Flavour, fullAddress, isProviderNamed, isProvisioner } from "../terraform/provider-address.js";
import { workspaceOf } from "../terraform/workspace.js";
import { shimScript } from "./shim.js";
import {
  overriddenBuild,
  readWrapRecord,
  SESSION_VARIABLE,
  STANDING_SESSION,
  shimName,
  type WrapRecord,
  wrapRecordPath,
} from "./wrap-record.js";

export interface WrapOptions {
  /** A provider's address, or `provisioner/NAME`. */
  readonly name: string;
  readonly binary?: string;
  readonly directory?: string;
  readonly recording: string;
  /** Whether to edit the CLI configuration. */
  readonly write: boolean;
  readonly flavour: Flavour;
}

/** Starts a file that `wrap` had to make, so that the last `unwrap` knows to remove it. */
const CREATED = "# Made by tfwire wrap.";

/** The shim that wins the `mkdir` starts the recorder for this core command; the others wait for it. */
function startRecorderCode(recording: string): string {
  // Unguessable, so that no other user can take the name first.
  const file = join(registryOf(recording), `.key-${basename(recording)}`);
  if (!existsSync(file)) writeFileSync(file, randomBytes(6).toString("hex"), { mode: 0o600 });
  return `tfwire_dir=/tmp/tfwire-${readText(file).replace(/\W/g, "")}-$PPID
if command -p mkdir -m 700 "$tfwire_dir" 2>/dev/null; then
  (
    (${helperCommand("wrap-main.js")} "$tfwire_dir" ${shellQuote(recording)} $PPID) && exit
    : >"$tfwire_dir/gone"
    while kill -0 $PPID; do command -p sleep 0.1; done
    command -p rm -rf "$tfwire_dir"
  ) </dev/null >/dev/null 2>&1 &
fi`;
}

/** `run` puts shims of its own in place of providers, but cannot for provisioners. */
function joinRunOr(otherwise: string): string {
  return `if [ -n "$${SESSION_VARIABLE}" ]; then
tfwire_dir=\${${SESSION_VARIABLE}%/*} tfwire_session=\${${SESSION_VARIABLE}##*/}
else
${otherwise}
fi`;
}

/** The build that core would use here now: an overridden one, or the installed one. */
function findBuild({ name, binary, flavour }: WrapOptions): InstalledProvider {
  const given = binary && { binary: resolve(binary), version: versionInName(binary) };
  if (isProvisioner(name) && given) return { address: name, ...given };
  const overridden = [...devOverrides(readCliConfig(flavour, process.env, process.cwd()), flavour)].flatMap(
    ([address, place]) => overriddenBuild(address, overrideDirectory(place, process.env, process.cwd())),
  );
  const installed = installedProviders(workspaceOf([flavour], process.cwd(), process.env));
  const named = [...installed, ...overridden].filter(({ address }) => isProviderNamed(address, name));
  const known = overridden.find(({ address }) => address === named[0]?.address) ?? named[0];
  if (given) return { address: known?.address ?? fullAddress(name, flavour), ...given };
  // Not the link under .terraform, which the next `init -upgrade` takes away.
  if (known) return { ...known, binary: realpathSync(known.binary) };
  throw new TfwireError(
    `${name} is not installed here`,
    `Run \`${flavour} init\` first, or give the binary: tfwire wrap ${name} PATH`,
  );
}

/** Adding a `provider_installation` block turns off the mirrors that core finds by itself, so they are spelt out. */
function usualMethods(): string[] {
  const mirrors = [
    join(process.env.HOME || homedir(), ".terraform.d", "plugins"),
    resolve("terraform.d", "plugins"),
  ].filter(existsSync);
  const held = mirrors.flatMap((mirror) =>
    listDirectory(mirror)
      .filter((host) => host.includes("."))
      .flatMap((host) =>
        listDirectory(join(mirror, host)).flatMap((namespace) =>
          listDirectory(join(mirror, host, namespace)).map((type) => `${host}/${namespace}/${type}`),
        ),
      ),
  );
  const direct = held.length > 0 ? `direct { exclude = [${held.map(hclString).join(", ")}] }` : "direct {}";
  return [...mirrors.map((mirror) => `filesystem_mirror { path = ${hclString(mirror)} }`), direct];
}

function writeOverride(address: string, directory: string, flavour: Flavour): WrapRecord["config"] {
  const files = readCliConfig(flavour, process.env, process.cwd());
  const [main] = cliConfigPaths(flavour, process.env, process.cwd());
  // Core allows one such block in all of its files.
  const file =
    files.find(({ items }) => itemsNamed(items, "provider_installation").length > 0) ??
    files.find(({ path }) => path === main);
  const path = file?.path ?? main;
  // Not `readText`, which would drop a BOM.
  const source = file ? readFileSync(path, "utf8") : "";
  if (file?.isJson || source.includes("\uFFFD")) {
    throw new TfwireError(
      `${path} is not HCL in UTF-8, so tfwire will not edit it`,
      "Leave out --write, and add the printed block yourself.",
    );
  }
  const methods = usualMethods();
  const edited = inFile(path, () => addOverride(source, address, directory, methods));
  writeConfig(path, file ? edited.source : CREATED + edited.source);
  return { path, edit: edited.edit, methods };
}

function writeConfig(path: string, source: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    // In place, which keeps its mode, its owner and any link to it.
    writeFileSync(path, source, { mode: 0o600 });
  } catch (cause) {
    throw new TfwireError(
      `cannot write ${path}: ${reasonOf(cause)}`,
      "Leave out --write, and add the printed block yourself.",
      { cause },
    );
  }
}

function registryOf(recording: string): string {
  return join(dirname(recording), "shims");
}

const registryEntry = (recording: string, address: string): string =>
  join(registryOf(recording), address.replace(/[/:]/g, "_"));

function shimDirectory(address: string, { directory, recording }: WrapOptions): string {
  // Core finds provisioners in the working directory, with no configuration.
  if (isProvisioner(address)) return resolve(directory ?? ".");
  const usual = registryEntry(recording, address);
  const chosen = resolve(
    directory ?? (usual.includes("$") ? join(cacheDirectory(), `shim-${hash("sha256", usual).slice(0, 12)}`) : usual),
  );
  if (!chosen.includes("$")) return chosen;
  throw new TfwireError(`core would take the $ in ${chosen} for a variable`, "Choose another directory with --dir.");
}

export function wrap(options: WrapOptions): WrapRecord {
  const { recording, flavour } = options;
  const { address, binary, version } = findBuild(options);
  if (!isExecutable(binary)) throw new TfwireError(`${binary} is not an executable file`);
  const directory = shimDirectory(address, options);
  const shim = join(directory, shimName(address));
  const earlier = readWrapRecord(directory, address);
  const rival = isFile(shim) ? shim : isProvisioner(address) ? undefined : providerBinaryIn(directory, address);
  if (rival && !earlier)
    throw new TfwireError(`${rival} is in the way of the shim`, "Choose another directory with --dir.");
  if (binary === shim) throw new TfwireError(`${binary} is the shim itself`, "Give the real binary.");

  ensureHome(dirname(recording));
  mkdirSync(registryEntry(recording, address), { recursive: true, mode: 0o700 });
  mkdirSync(directory, { recursive: true });
  const config =
    earlier?.config ??
    (options.write && !isProvisioner(address) ? writeOverride(address, directory, flavour) : undefined);
  const ownRecorder = startRecorderCode(recording);
  const record: WrapRecord = { address, binary, version, recording, directory, config };
  writeFileSync(
    shim,
    shimScript({
      provider: address,
      binary,
      version,
      session: STANDING_SESSION,
      findRecorder: isProvisioner(address) ? joinRunOr(ownRecorder) : ownRecorder,
    }),
    { mode: 0o755 },
  );
  for (const place of [directory, registryEntry(recording, address)])
    writeFileSync(wrapRecordPath(place, address), JSON.stringify(record), { mode: 0o600 });
  return record;
}

/** The standing shims that this recording knows of, that the CLI configuration leads to, or that are in `directory`. */
export function standingShims(recording: string, flavour: Flavour, directory?: string): WrapRecord[] {
  const overrides =
    attemptAnything(() => [...devOverrides(readCliConfig(flavour, process.env, process.cwd()), flavour).values()]) ??
    [];
  const places = directory
    ? [directory]
    : [...listDirectory(registryOf(recording)).map((name) => join(registryOf(recording), name)), ...overrides];
  const records = places.flatMap((place) =>
    listDirectory(place)
      .filter((name) => /^\.terraform-.*\.tfwire\.json$/.test(name))
      .flatMap((name) => attemptAnything((): WrapRecord => JSON.parse(readText(join(place, name)))) ?? []),
  );
  return [...new Map(records.map((record) => [join(record.directory, record.address), record])).values()];
}

/** Returns whether the CLI configuration was edited back. */
export function unwrap({ address, directory, recording, config }: WrapRecord): boolean {
  const restored =
    config && isFile(config.path)
      ? inFile(config.path, () =>
          removeOverride(readFileSync(config.path, "utf8"), directory, config.edit, config.methods),
        )
      : undefined;
  if (config && restored === CREATED) rmSync(config.path);
  else if (config && restored !== undefined) writeConfig(config.path, restored);

  const entry = registryEntry(recording, address);
  for (const file of [
    join(directory, shimName(address)),
    wrapRecordPath(directory, address),
    wrapRecordPath(entry, address),
  ])
    rmSync(file, { force: true });
  attemptAnything(() => rmdirSync(entry));
  return restored !== undefined;
}
