import { expect, test } from "vitest";
import { isCredentialName } from "../../src/secrets/credential-names.js";

test("names like credentials", () => {
  const credentials = [
    "password",
    "DB_PASSWORD",
    "PGPASSWORD",
    "X-Api-Key",
    "apiKey",
    "client_secret",
    "Authorization",
    "access_key",
    "token",
  ];
  expect(
    [...credentials, "username", "secretsmanager", "token_url", "password_file", "key", "bypass", "hash_key"].filter(
      isCredentialName,
    ),
  ).toEqual(credentials);
});
