/** Provider source addresses, such as `registry.terraform.io/hashicorp/random`. */
import { TfwireError } from "../errors.js";

/** Which CLI is in use, by the name of its program. */
export type Flavour = "terraform" | "tofu";

/** The registry that each CLI assumes for an address with no host. */
export const DEFAULT_HOSTS: Readonly<Record<Flavour, string>> = {
  terraform: "registry.terraform.io",
  tofu: "registry.opentofu.org",
};

/** Provisioners have no address, so recordings name them `provisioner/NAME`. */
export const PROVISIONER_PREFIX = "provisioner/";

const DEFAULT_NAMESPACE = "hashicorp";

/** `TYPE`, `NAMESPACE/TYPE` or `HOST/NAMESPACE/TYPE`. */
const ADDRESS = /^(?:(?:[\p{L}\d][\p{L}\d.:-]*\/)?[\w-]+\/)?[\w-]+$/u;

/** Whether a text has the form of an address, which may leave out its host and namespace. */
export function isProviderAddress(text: string): boolean {
  return ADDRESS.test(text);
}

export function isProvisioner(address: string): boolean {
  return address.startsWith(PROVISIONER_PREFIX) && address.split("/").length === 2;
}

/** Completes an address to `HOST/NAMESPACE/TYPE`, as core's `addrs.ParseProviderSourceString` does. */
export function fullAddress(address: string, flavour: Flavour): string {
  if (!isProviderAddress(address)) {
    throw new TfwireError(
      `${JSON.stringify(address)} is not a provider address`,
      "Write it like hashicorp/random or example.com/team/thing.",
    );
  }
  const parts = address.toLowerCase().split("/");
  if (parts.length === 1) parts.unshift(DEFAULT_NAMESPACE);
  if (parts.length === 2) parts.unshift(DEFAULT_HOSTS[flavour]);
  return parts.join("/");
}

/** The last part of an address, such as `random`. */
export function providerType(address: string): string {
  return address.slice(address.lastIndexOf("/") + 1);
}

/** Whether `name` is this address, or its last one or two parts. */
export function isProviderNamed(address: string, name: string): boolean {
  return `/${address}`.endsWith(`/${name.toLowerCase()}`);
}

/** For an address on either default registry, that provider's address on both. Any other is returned alone. */
export function onBothRegistries(address: string): string[] {
  const [host = "", ...rest] = address.split("/");
  const defaultHosts = Object.values(DEFAULT_HOSTS);
  if (!defaultHosts.includes(host)) return [address];
  return defaultHosts.map((each) => [each, ...rest].join("/"));
}

/** Terraform 0.12 has no namespaces, and writes `-` for one. */
export function isLegacyAddress(address: string): boolean {
  return address.includes("/-/");
}

/** The addresses that a recorded provider can have under any version of Terraform and OpenTofu, its own last. */
export function addressesOfRecorded(provider: string): string[] {
  const others = onBothRegistries(provider.replace("/-/", `/${DEFAULT_NAMESPACE}/`));
  return [...others.filter((address) => address !== provider), provider];
}
