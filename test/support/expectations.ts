import { createHash } from "node:crypto";
import { expect } from "vitest";
import type { Project } from "./harness.js";

/** State has sets in core's order, and the wire in the provider's. */
export function unordered(value: unknown) {
  if (Array.isArray(value))
    return value.map(unordered).sort((a, b) => JSON.stringify(a).localeCompare(JSON.stringify(b)));
  if (value === null || typeof value !== "object") return value;
  return Object.fromEntries(
    Object.entries(value)
      .sort()
      .map(([key, member]) => [key, unordered(member)]),
  );
}

/** Every value decoded, and the last one for each resource is the state file's, digit for digit. */
export async function expectDecodedState(project: Project) {
  const calls = await project.calls("--reveal");
  expect(JSON.stringify(calls)).not.toContain("$undecodable");
  const instances = Object.entries(project.instances()).filter(([address]) => !address.startsWith("terraform_data."));
  expect(instances.length).toBeGreaterThan(0);
  for (const [address, attributes] of instances) {
    const last = calls.findLast(
      (call) => call.address === address && (call.response?.new_state ?? call.response?.state),
    );
    expect(unordered(last?.response.new_state ?? last?.response.state), address).toEqual(unordered(attributes));
  }
}

/** A command's output without what must differ between two runs: the warning, our remarks, and times. */
export function comparableOutput({ status, stdout, stderr }) {
  const lines = `${stdout}\n${stderr.replace(/^(tfwire: |error {2})[\s\S]*/m, "")}`
    .replace(/Warning: Provider development overrides are in effect[\s\S]*?releases\./g, "")
    .replace(/ after \d+\w+| \[id=.*\]/g, "")
    .split("\n")
    .filter((line) => line.trim() !== "" && !/: Still \w+ing\.\.\./.test(line));
  return { status, lines: lines.sort() };
}

/** Every spelling of a secret that would give it away. Base64 is cut to the part that does not depend on its neighbours. */
export function spellings(secret: string) {
  const data = Buffer.from(secret);
  const base64 = [0, 1, 2].map((shift) =>
    Buffer.concat([Buffer.alloc(shift), data])
      .toString("base64")
      .slice(4, -4),
  );
  const digests = ["md5", "sha1", "sha256", "sha512"].flatMap((name) =>
    (["hex", "base64"] as const).map((form) => createHash(name).update(data).digest(form)),
  );
  const hex = data.toString("hex");
  return [
    secret,
    JSON.stringify(secret).slice(1, -1),
    encodeURIComponent(secret),
    hex,
    hex.toUpperCase(),
    hex.slice(0, 22).replace(/..(?!$)/g, "$& "),
    ...base64,
    ...digests,
  ];
}

export function expectNoSecrets(text: string, secrets: string[], label = "") {
  expect(
    secrets.flatMap(spellings).filter((spelling) => text.includes(spelling)),
    label,
  ).toEqual([]);
}
