/** Recognising a credential by the name of its attribute or map key. */

/** These count at the end of a word too, as in `PGPASSWORD`. */
const CREDENTIAL_ENDINGS = /(?:password|passwd|passphrase|secret|token|credentials?)_/;

/** These count only as whole words, so that `bypass` does not. */
const CREDENTIAL_WORDS = /_(?:pass|pwd|authorization|cookie|connection_string)_/;

/** A key is a credential only after one of these words, so that `hash_key` is not. */
const CREDENTIAL_KEYS =
  /_(?:api|app|access|private|client|account|license|master|auth|signing|encryption|subscription|secret)_?key_/;

/** A name that ends in one of these describes a credential and does not hold one, as with `password_file`. */
const DESCRIPTIVE_LAST_WORDS =
  /_(?:files?|path|dir|url|uri|endpoint|arn|name|type|version|length|ttl|source|mode|enabled|env_var)_$/;

/** Whether a name such as `api_key`, `X-Api-Key` or `apiKey` suggests that its value is a credential. */
export function isCredentialName(name: string): boolean {
  const snakeCase = name
    .replace(/([a-z\d])([A-Z])/g, "$1_$2")
    .replace(/[^a-z\d]+/gi, "_")
    .toLowerCase();
  // With an underscore at each end, every word lies between two of them.
  const words = `_${snakeCase}_`;
  const mentionsCredential =
    CREDENTIAL_ENDINGS.test(words) || CREDENTIAL_WORDS.test(words) || CREDENTIAL_KEYS.test(words);
  return mentionsCredential && !DESCRIPTIVE_LAST_WORDS.test(words);
}
