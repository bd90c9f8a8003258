/** What a secret looks like, without its text. A fixture keeps this, so that a stand-in can look the same. */

/**
 * `length` characters. `like` has one character for each class that they are from: `a` and `A` for letters, `0` for
 * digits, `f` and `F` for the letters of hexadecimal, and `é` for anything outside ASCII. Any other stands for itself.
 */
export type CharacterRun = { readonly length: number; readonly like: string };

export const KEY_FORMATS = ["pkcs1", "sec1", "pkcs8", "openssh"] as const;
export const KEY_ALGORITHMS = [
  "rsa-1024",
  "rsa-2048",
  "rsa-3072",
  "rsa-4096",
  "prime256v1",
  "secp384r1",
  "secp521r1",
  "ed25519",
] as const;

/** A private key in PEM form, without the last newline. */
export type PrivateKeyShape = {
  readonly key: (typeof KEY_ALGORITHMS)[number];
  readonly format: (typeof KEY_FORMATS)[number];
};

/** `encoding` is the name of one in secrets/encodings.ts. */
export type EncodedShape = { readonly encoding: string; readonly of: SecretShape };

/** Literal text is only the syntax of a well-known format, such as the punctuation of JSON. */
export type ShapePart = string | CharacterRun | PrivateKeyShape | EncodedShape;
export type SecretShape = readonly ShapePart[];
