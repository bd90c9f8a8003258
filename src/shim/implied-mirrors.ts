/**
 * The mirrors that core finds by itself, as in its `implicitProviderSource`. A `provider_installation` block turns them
 * off, so one that `wrap` adds must name them.
 */
import { hash } from "node:crypto";
import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { unique } from "../collections.js";
import { attempt } from "../errors.js";
import { type Environment, listDirectory } from "../system/files.js";
import { userDataDirectory } from "../system/user-directories.js";
import { hclString } from "../terraform/hcl.js";

const PROJECT_MIRROR = join("terraform.d", "plugins");

/** The directories that are searched in every project, in core's order. Both CLIs may read the same configuration. */
export function userMirrors(env: Environment, platform: NodeJS.Platform): string[] {
  const home = env.HOME || homedir();
  const ofTofu = env.XDG_DATA_HOME ? [join(env.XDG_DATA_HOME, "opentofu")] : [];
  const xdgData = [env.XDG_DATA_HOME || join(home, ".local", "share")];
  xdgData.push(...(env.XDG_DATA_DIRS || "/usr/local/share:/usr/share").split(":"));
  const ofSystem =
    platform === "darwin"
      ? [home, "/"].map((root) => join(root, "Library", "Application Support", "io.terraform"))
      : xdgData.map((directory) => join(directory, "terraform"));
  return [join(home, ".terraform.d"), ...ofTofu, ...ofSystem].map((directory) => resolve(directory, "plugins"));
}

/** The addresses of the providers in a filesystem mirror, whose layout is HOST/NAMESPACE/TYPE. */
function providersInMirror(mirror: string): string[] {
  const childrenOf = (parent: string): string[] =>
    listDirectory(join(mirror, parent)).map((name) => `${parent}/${name}`);
  const hosts = listDirectory(mirror).filter((name) => name.includes("."));
  return hosts.flatMap(childrenOf).flatMap(childrenOf);
}

/** Every `init` would fail once a mirror's project is deleted. Core accepts a link that leads nowhere. */
function linkTo(mirror: string): string {
  const link = join(userDataDirectory(), "mirrors", hash("sha256", mirror).slice(0, 12));
  mkdirSync(dirname(link), { recursive: true, mode: 0o700 });
  attempt(["EEXIST"], () => symlinkSync(mirror, link));
  return link;
}

/** The methods of a `provider_installation` block under which `init` installs, in this directory, as it does with none. */
export function impliedInstallationMethods(): string[] {
  const ofProject = existsSync(PROJECT_MIRROR) ? [linkTo(resolve(PROJECT_MIRROR))] : [];
  const mirrors = [...ofProject, ...userMirrors(process.env, process.platform).filter(existsSync)];
  const mirrored = unique(mirrors.flatMap(providersInMirror));
  const direct = mirrored.length > 0 ? `direct { exclude = [${mirrored.map(hclString).join(", ")}] }` : "direct {}";
  return [...mirrors.map((mirror) => `filesystem_mirror { path = ${hclString(mirror)} }`), direct];
}
