/** The parts of a resource instance's address that do not depend on where it is. */
export function parseAddress(address: string): { isData: boolean; typeName: string } {
  const names = address
    .replace(/\["(?:[^"\\]|\\.)*"\]|\[\d+\]/g, "")
    .replace(/^(?:module\.[^.]+\.)+/, "")
    .split(".");
  const isData = names.length > 2 && names[0] === "data";
  return { isData, typeName: names.at(-2) ?? "" };
}

/** An instance key as core writes it in an address. */
export function formatInstanceKey(key: string): string {
  return `[${JSON.stringify(key).replace(/([$%])\{/g, "$1$1{")}]`;
}
