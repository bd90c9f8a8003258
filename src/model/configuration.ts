/** What tfwire keeps of a session's configuration. terraform/blocks/ reads it. */

import { parseAddress, type ResourceMode } from "./address.js";
import type { ConfigurationMarks } from "./marks.js";

/** Where a block starts. `file` is relative to the root module's directory. */
export interface SourceLine {
  readonly file: string;
  readonly line: number;
}

/** The key of the instance in question, as `count.index` or `each.key` gives it. */
export interface KeyPart {
  /** Which name of the address has the key: 0 is the outermost module call, and the last is the resource. */
  readonly depth: number;
  /** A whole number that is added to an index, as in `count.index + 1`. */
  readonly plus?: number;
}

/** The text of a value, piece by piece. Null stands for any text, where an expression is not known. */
export type TextPattern = readonly (string | KeyPart | null)[];

/** A value that every instance of a block sends to its provider. */
export interface Literal {
  /** Names of arguments, nested blocks and keys. It has no step for the element of a list or a set. */
  readonly path: readonly string[];
  readonly text: TextPattern;
}

/** A `resource`, `data` or `ephemeral` block, in one call of its module. */
export interface ResourceBlock {
  /** Without instance keys, such as `module.db.random_id.name`. */
  readonly address: string;
  readonly source: SourceLine;
  /** What its expressions name, such as `var.size` or `random_id.other`, as it is written in its module. */
  readonly references: readonly string[];
  /**
   * For a data source, the full addresses of the blocks and module calls in its `depends_on`, and in that of each module
   * call above it. Absent in a recording of format 3 or older.
   */
  readonly dependsOn?: readonly string[];
  /** The arguments of its `lifecycle` block that are switches or lists of names, as they are written. */
  readonly lifecycle: Readonly<Record<string, string>>;
  /** Whether it, or a module call above it, has `count` or `for_each`. */
  readonly isRepeated: boolean;
  /** The names of its own arguments, and not those in nested blocks. Absent if they are not all known. */
  readonly arguments?: readonly string[];
  /** Empty unless there are other instances of its type to tell it from. */
  readonly literals: readonly Literal[];
}

export interface Configuration {
  readonly blocks: readonly ResourceBlock[];
  /** Whether these are certainly all the blocks that core had. */
  readonly isComplete: boolean;
  /** Absent in a recording of format 2. */
  readonly marks?: ConfigurationMarks;
}

/** A managed resource and a data source can have the same type name, so the key has the mode too. */
export function typeKey(mode: ResourceMode | undefined, typeName: string | undefined): string {
  return `${mode} ${typeName}`;
}

export function typeKeyOf({ address }: ResourceBlock): string {
  const parsed = parseAddress(address);
  return typeKey(parsed?.mode, parsed?.typeName);
}

export function formatSource({ file, line }: SourceLine): string {
  return `${file}:${line}`;
}
