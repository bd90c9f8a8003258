const INSTANCE_KEY = /\["(?:[^"\\]|\\.)*"\]|\[\d+\]/g;
const MODULE_PATH = /^(?:module\.[^.]+\.)+/;

/** The resource type in an address such as `module.a["x"].data.b.c[0]`, and whether it is a data source. */
export function parseAddress(address: string): { isData: boolean; typeName: string } {
  const withoutKeys = address.replace(INSTANCE_KEY, "");
  const names = withoutKeys.replace(MODULE_PATH, "").split(".");
  const isData = names.length > 2 && names[0] === "data";
  return { isData, typeName: names.at(-2) ?? "" };
}

/** A string instance key as it appears in an address. As in core's `toHCLQuotedString`, `${` and `%{` are escaped. */
export function formatInstanceKey(key: string): string {
  const quoted = JSON.stringify(key).replace(/([$%])\{/g, "$1$1{");
  return `[${quoted}]`;
}
