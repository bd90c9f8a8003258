/**
 * The places that core marks sensitive, as the configuration shows them before any call is made.
 * terraform/sensitivity/ finds them, and secrets/declared-marks.ts applies them to calls. Any attribute of a resource
 * may turn out to be sensitive, so the places also tell analysis/causes/ what a value is made from.
 */
import type { Subject } from "../protocol/methods.js";

/** Something that a value is made from. */
export interface MarkSource {
  /** Such as `var.password`, `module.db.output.dsn` or `sensitive()`. With `path`, the address of a resource's block. */
  readonly origin: string;
  /**
   * The names that lead to an attribute of that resource. It is sensitive only if the provider's schema says so, and
   * that is not known when the configuration is read. A source without a path is always sensitive.
   */
  readonly path?: readonly string[];
  /** Set if only some instances or elements hold the source, and then hold it unchanged. */
  readonly isPossible?: true;
  /** Set for a function such as `timestamp()`, whose result differs in every run. It is never sensitive. */
  readonly isVolatile?: true;
}

/** A name or a key, an index, or null for any key or index. */
export type MarkStep = string | number | null;

/** Literal text of a template, or what one of its interpolations is made from. */
export type MarkPiece = string | readonly MarkSource[];

/** A place in a block's value. Core marks it, and all below it, if any of its sources is sensitive. */
export interface MarkedPlace {
  readonly path: readonly MarkStep[];
  readonly sources: readonly MarkSource[];
  /** Set if the value is a string template. */
  readonly pieces?: readonly MarkPiece[];
  /** Literals that some instances or elements have here in place of the marked value. */
  readonly openTexts?: readonly string[];
}

/** A block whose values reach a provider, or a call of a provider's function. */
export interface MarkedBlock {
  readonly subject: Subject;
  /** The resource type, action or function. For a provider's settings it is the provider's type, such as `aws`. */
  readonly name: string;
  /** For a resource, the address of its block. */
  readonly address?: string;
  /** For a function, each path starts with `result`, or with `arguments` and an index. */
  readonly places: readonly MarkedPlace[];
}

export interface ConfigurationMarks {
  /** Only those that have places. */
  readonly blocks: readonly MarkedBlock[];
  /** Whether all of core's configuration was read, so that no other place can be marked. */
  readonly isComplete: boolean;
}

/** A string or a number that the configuration declares sensitive, such as the value of a variable. */
export interface SensitiveValue {
  /** As in `MarkSource`. */
  readonly origin: string;
  readonly text: string;
}
