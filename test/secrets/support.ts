import { Masker } from "../../src/secrets/masker.js";
import { SecretSet } from "../../src/secrets/secret-set.js";

/** A set with these secrets, whose ids count up from 1. */
export const secretSetOf = (...texts: string[]) => new SecretSet(texts.map((text) => ({ text, reason: "test" })));
export const maskerOf = (...texts: string[]) => new Masker(secretSetOf(...texts));
export const base64 = (text: string) => Buffer.from(text).toString("base64");

/** Ways in which a provider might encode a secret. None of them uses tfwire's own code. */
export const ENCODERS = {
  plain: (text: string) => text,
  json: (text: string) => JSON.stringify(text),
  goJson: (text: string) => JSON.stringify(text).replace(/[<>&]/g, (each) => `\\u00${each.charCodeAt(0).toString(16)}`),
  url: encodeURIComponent,
  form: (text: string) => new URLSearchParams({ q: text }).toString(),
  hex: (text: string) => Buffer.from(text).toString("hex"),
  base64,
  base64url: (text: string) => Buffer.from(text).toString("base64url"),
};
