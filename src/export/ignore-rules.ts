import { TfwireError } from "../errors.js";
import type { CallContext } from "../protocol/slots.js";
import { type Path, parsePath } from "../values/path.js";

/** A value that differs from run to run, such as a timestamp, and that replay should not compare. */
export interface IgnoreRule {
  /** A resource type or function, `provider`, or `*`. */
  readonly type: string;
  readonly path: Path;
}

/** Reads `TYPE.PATH`, such as `local_file.filename`, `provider.endpoint` or `*.tags["built"]`. */
export function parseIgnoreRule(text: string): IgnoreRule {
  const [, type, path] = /^(\*|[\w-]*)([.[].*)$/s.exec(text) ?? [];
  if (!path)
    throw new TfwireError(
      `${JSON.stringify(text)} is not TYPE.PATH`,
      `Write it like local_file.filename, provider.endpoint or '*.tags["built"]'.`,
    );
  return { type: type || "*", path: parsePath(path) };
}

export function ignoredPaths(rules: readonly IgnoreRule[], { method, typeName }: CallContext): Path[] {
  const subject = method.subject === "provider" || method.subject === "provisioner" ? method.subject : typeName;
  return rules.filter(({ type }) => type === "*" || type === subject).map(({ path }) => path);
}
