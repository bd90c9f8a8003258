/** The values of `SecretRecord.reason` that select.ts treats specially. A recording's index stores these texts. */

/** A value that the user gave with `--secret` or `--secret-env`, or that matches a `--secret-pattern`. */
export const NAMED_BY_USER = "named by you";

/** Not a secret: a value that the user gave with `--not-secret`. */
export const DECLARED_PUBLIC = "declared public";

/** The value of a sensitive variable, or a literal in `sensitive()`. */
export const DECLARED_SENSITIVE = "declared sensitive";

/** A value that the schema flags sensitive. */
export const SENSITIVE_ATTRIBUTE = "sensitive attribute";

/** A value that core marks sensitive. The record's `place` is its `placeName`. */
export const MARKED_BY_CORE = "marked in state or plan";

/** A value at a place that the configuration fills from something sensitive. */
export const MARKED_IN_CONFIGURATION = "made from a sensitive value";

/** Core marks a whole set if any part of it is sensitive. This is one of the other parts. */
export const IN_MARKED_SET = "in a set with a sensitive value";

/** A key within a value that the configuration marks as a whole. The record's `place` is its `keyPlaceName`. */
export const MARKED_KEY = "key of a sensitive value";

/** A value at a place where some hold a sensitive attribute. It is marked if its text shows that it is one of them. */
export const MAY_HOLD_ATTRIBUTE = "may hold a sensitive attribute";

/** Not a secret: a value at a place that some block marks, in a call that cannot be that block's. */
export const OF_OTHER_BLOCK = "of another block";

/** Not a secret: the address of a block that marks a place. Other records name a set of these in `blocks`. */
export const MARKING_BLOCK = "marking block";

/** A value under a key that the user chose, and that is named like a credential. */
export const CREDENTIAL_KEY = "under a key named like a credential";

/** A value that an ephemeral resource returned. It is secret unless it was a plain setting before that. */
export const EPHEMERAL_RESULT = "ephemeral result";

/**
 * A new value that is planned for an existing object. It is secret if core marked the value that it replaces. This is
 * for sessions whose configuration is not known, since a plan that is not saved leaves no marks of its own. The record's
 * `place` is the old value's `markKey`.
 */
export const REPLACES_MARKED_VALUE = "in place of a marked value";

/**
 * Not a secret: text whose digest is on the wire. If the text turns out to contain a secret, the digest is masked,
 * because it would let someone test guesses at that secret.
 */
export const DIGEST_SOURCE = "digest source";

/** Not a secret: a setting, such as a region or an algorithm, that an ephemeral result may repeat. */
export const PLAIN_SETTING = "plain setting";

/** Not a secret: text with gzip data in it. If that holds a secret, it gets the same id in every command's output. */
export const COMPRESSED_TEXT = "compressed text";
