import { TfwireError } from "../errors.js";

export type Flavour = "terraform" | "tofu";

export const DEFAULT_HOSTS: Readonly<Record<Flavour, string>> = {
  terraform: "registry.terraform.io",
  tofu: "registry.opentofu.org",
};

/** Provisioners have no address, so recordings name them `provisioner/NAME`. */
export const PROVISIONER_PREFIX = "provisioner/";

export function isProvisioner(address: string): boolean {
  return address.startsWith(PROVISIONER_PREFIX) && address.split("/").length === 2;
}

/** `HOST/NAMESPACE/TYPE` for an address that may lack its host or its namespace too. */
export function fullAddress(address: string, flavour: Flavour): string {
  if (!/^(?:(?:[\p{L}\d][\p{L}\d.:-]*\/)?[\w-]+\/)?[\w-]+$/u.test(address)) {
    throw new TfwireError(
      `${JSON.stringify(address)} is not a provider address`,
      "Write it like hashicorp/random or example.com/team/thing.",
    );
  }
  const parts = address.toLowerCase().split("/");
  return [...[DEFAULT_HOSTS[flavour], "hashicorp"].slice(0, 3 - parts.length), ...parts].join("/");
}

export function providerType(address: string): string {
  return address.slice(address.lastIndexOf("/") + 1);
}

/** Whether `name` is this address, or its last one or two parts. */
export function isProviderNamed(address: string, name: string): boolean {
  return `/${address}`.endsWith(`/${name.toLowerCase()}`);
}

/** An address as each CLI would resolve it: the two default registries stand for one another. */
export function onBothRegistries(address: string): string[] {
  const [host, ...rest] = address.split("/");
  const hosts = Object.values(DEFAULT_HOSTS);
  return hosts.includes(host ?? "") ? hosts.map((each) => [each, ...rest].join("/")) : [address];
}
