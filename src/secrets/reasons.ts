/** The values of `SecretRecord.reason` that `SecretSet` treats specially. A recording's index stores these texts. */

/** A value that core marks sensitive. The record's `place` is its `placeName`. */
export const MARKED_BY_CORE = "marked in state or plan";

/** A value that an ephemeral resource returned. It is secret unless it was a plain setting before that. */
export const EPHEMERAL_RESULT = "ephemeral result";

/**
 * A new value that is planned for an existing object. It is secret if core marked the value that it replaces. This is
 * needed because a plan that is not saved leaves no marks of its own. The record's `place` is the old value's
 * `markKey`.
 */
export const REPLACES_MARKED_VALUE = "in place of a marked value";

/**
 * Not a secret: text whose digest is on the wire. If the text turns out to contain a secret, the digest is masked,
 * because it would let someone test guesses at that secret.
 */
export const DIGEST_SOURCE = "digest source";

/** Not a secret: a setting, such as a region or an algorithm, that an ephemeral result may repeat. */
export const PLAIN_SETTING = "plain setting";
