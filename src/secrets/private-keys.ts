/**
 * Recognises private keys, and makes others of the same kind as stand-ins. A stand-in must be the same in every replay,
 * and Node makes only random keys, so these are built from seeded bytes. Anyone can build them, so they protect nothing.
 */
import { checkPrimeSync, createECDH, createPrivateKey, type JsonWebKey, type KeyObject } from "node:crypto";
import { attempt } from "../errors.js";
import { KEY_ALGORITHMS, type PrivateKeyShape } from "../model/secret-shape.js";
import { encode } from "./encodings.js";

/** Gives the next bytes of a sequence that is the same each time. */
export type SeededBytes = (length: number) => Buffer;

const FORMATS_BY_LABEL: Readonly<Record<string, PrivateKeyShape["format"]>> = {
  "RSA PRIVATE KEY": "pkcs1",
  "EC PRIVATE KEY": "sec1",
  "PRIVATE KEY": "pkcs8",
  "OPENSSH PRIVATE KEY": "openssh",
};

/** The size of each curve, by OpenSSL's name for it. JSON Web Keys and OpenSSH name a curve by its size. */
const CURVE_BITS: Readonly<Record<string, number>> = { prime256v1: 256, secp384r1: 384, secp521r1: 521 };

const RSA_EXPONENT = 65537n;
/** The DER of an Ed25519 key in PKCS #8, up to its 32 bytes of seed (RFC 8410). */
const ED25519_PREFIX = Buffer.from("302e020100300506032b657004220420", "hex");
const OPENSSH_MAGIC = "openssh-key-v1\0";
const OPENSSH_BLOCK_BYTES = 8;

function algorithmOfPem(pem: string): string | undefined {
  let key: KeyObject;
  try {
    key = createPrivateKey(pem);
  } catch {
    // OpenSSL has many codes for a key that it cannot read, and any of them means that this is not a known kind.
    return undefined;
  }
  const { modulusLength, namedCurve } = key.asymmetricKeyDetails ?? {};
  return key.asymmetricKeyType === "rsa" ? `rsa-${modulusLength}` : (namedCurve ?? key.asymmetricKeyType);
}

/** The public half of the key comes first in the file, and starts with the name of its type. */
function algorithmOfOpenSsh(data: Buffer): string | undefined {
  const text = data.toString("latin1");
  const [name = "", curveBits] = /ssh-ed25519|ssh-rsa|ecdsa-sha2-nistp(\d{3})/.exec(text) ?? [];
  if (name !== "ssh-rsa") return name === "ssh-ed25519" ? "ed25519" : curveOfSize(Number(curveBits));
  // The exponent and the modulus follow, each after its length. The modulus starts with a zero byte.
  return attempt(["ERR_OUT_OF_RANGE"], () => {
    const exponentAt = text.indexOf(name) + name.length;
    const modulusAt = exponentAt + 4 + data.readUInt32BE(exponentAt);
    return `rsa-${8 * (data.readUInt32BE(modulusAt) - 1)}`;
  });
}

function curveOfSize(bits: number): string | undefined {
  return Object.keys(CURVE_BITS).find((curve) => CURVE_BITS[curve] === bits);
}

/** `data` is what the base64 in `pem` holds. Undefined if it is not a private key of a common kind. */
export function describePrivateKey(pem: string, data: Buffer): PrivateKeyShape | undefined {
  const format = FORMATS_BY_LABEL[/^-----BEGIN ([A-Z ]+)-----/.exec(pem)?.[1] ?? ""];
  if (!format) return undefined;
  const algorithm = format === "openssh" ? algorithmOfOpenSsh(data) : algorithmOfPem(pem);
  const key = KEY_ALGORITHMS.find((each) => each === algorithm);
  return key && { key, format };
}

function bytesOfInteger(integer: bigint): Buffer {
  const hex = integer.toString(16);
  return Buffer.from(hex.length % 2 === 0 ? hex : `0${hex}`, "hex");
}

function seededPrime(bits: number, next: SeededBytes): bigint {
  // With its two highest bits set, the product of two such numbers has exactly twice as many bits.
  let candidate = BigInt(`0x${next(bits / 8).toString("hex")}`) | (3n << BigInt(bits - 2)) | 1n;
  while (candidate % RSA_EXPONENT === 1n || !checkPrimeSync(candidate)) candidate += 2n;
  return candidate;
}

/** The extended Euclidean algorithm. */
function inverse(integer: bigint, modulus: bigint): bigint {
  let previous = { remainder: modulus, factor: 0n };
  let current = { remainder: integer % modulus, factor: 1n };
  while (current.remainder > 1n) {
    const quotient = previous.remainder / current.remainder;
    const next = {
      remainder: previous.remainder % current.remainder,
      factor: previous.factor - quotient * current.factor,
    };
    previous = current;
    current = next;
  }
  return (current.factor + modulus) % modulus;
}

function rsaKey(bits: number, next: SeededBytes): JsonWebKey {
  const p = seededPrime(bits / 2, next);
  const q = seededPrime(bits / 2, next);
  const d = inverse(RSA_EXPONENT, (p - 1n) * (q - 1n));
  const integers = { n: p * q, e: RSA_EXPONENT, d, p, q, dp: d % (p - 1n), dq: d % (q - 1n), qi: inverse(q, p) };
  const members = Object.entries(integers).map(([name, each]) => [name, bytesOfInteger(each).toString("base64url")]);
  return { kty: "RSA", ...Object.fromEntries(members) };
}

function curveKey(curve: string, bits: number, next: SeededBytes): JsonWebKey {
  const length = Math.ceil(bits / 8);
  // A first byte of 1 keeps the scalar below the order of each curve.
  const scalar = Buffer.concat([Buffer.of(1), next(length - 1)]);
  const ecdh = createECDH(curve);
  ecdh.setPrivateKey(scalar);
  const point = ecdh.getPublicKey();
  const x = point.toString("base64url", 1, 1 + length);
  const y = point.toString("base64url", 1 + length);
  return { kty: "EC", crv: `P-${bits}`, d: scalar.toString("base64url"), x, y };
}

function seededKey(algorithm: PrivateKeyShape["key"], next: SeededBytes): KeyObject {
  if (algorithm === "ed25519") {
    return createPrivateKey({ key: Buffer.concat([ED25519_PREFIX, next(32)]), format: "der", type: "pkcs8" });
  }
  const curveBits = CURVE_BITS[algorithm];
  const key = curveBits ? curveKey(algorithm, curveBits, next) : rsaKey(Number(algorithm.slice("rsa-".length)), next);
  return createPrivateKey({ key, format: "jwk" });
}

function uint32(integer: number): Buffer {
  const data = Buffer.alloc(4);
  data.writeUInt32BE(integer);
  return data;
}

/** Joins fields as SSH does, each after its length (RFC 4251). */
function sshFields(...fields: readonly (Buffer | string)[]): Buffer {
  return Buffer.concat(fields.flatMap((field) => [uint32(field.length), Buffer.from(field)]));
}

/** The fields of a key's two halves, in the order of OpenSSH's `sshkey.c`. */
function sshHalves(key: JsonWebKey): { publicHalf: Buffer; privateHalf: Buffer } {
  const member = (name: string): Buffer => Buffer.from(String(key[name]), "base64url");
  // SSH's integers are signed.
  const integer = (name: string): Buffer =>
    member(name).readInt8() < 0 ? Buffer.concat([Buffer.of(0), member(name)]) : member(name);
  if (key.kty === "RSA") {
    const privateHalf = sshFields("ssh-rsa", ...["n", "e", "d", "qi", "p", "q"].map(integer));
    return { publicHalf: sshFields("ssh-rsa", integer("e"), integer("n")), privateHalf };
  }
  if (key.kty === "OKP") {
    const publicHalf = sshFields("ssh-ed25519", member("x"));
    return { publicHalf, privateHalf: Buffer.concat([publicHalf, sshFields(Buffer.concat(["d", "x"].map(member)))]) };
  }
  const curve = `nistp${key.crv?.slice("P-".length)}`;
  const publicHalf = sshFields(`ecdsa-sha2-${curve}`, curve, Buffer.concat([Buffer.of(4), member("x"), member("y")]));
  return { publicHalf, privateHalf: Buffer.concat([publicHalf, sshFields(integer("d"))]) };
}

/** The file of OpenSSH's PROTOCOL.key, with one key, no passphrase and no comment. */
function openSshPem(key: KeyObject): string {
  const { publicHalf, privateHalf } = sshHalves(key.export({ format: "jwk" }));
  const checkNumbers = Buffer.alloc(8);
  const content = Buffer.concat([checkNumbers, privateHalf, sshFields("")]);
  const paddingLength = (OPENSSH_BLOCK_BYTES - (content.length % OPENSSH_BLOCK_BYTES)) % OPENSSH_BLOCK_BYTES;
  const padding = Buffer.from(Array.from({ length: paddingLength }, (_, index) => index + 1));
  const header = Buffer.concat([Buffer.from(OPENSSH_MAGIC), sshFields("none", "none", ""), uint32(1)]);
  const file = Buffer.concat([header, sshFields(publicHalf, Buffer.concat([content, padding]))]);
  const lines = encode("wrap-64", encode("base64", file)).toString();
  return `-----BEGIN OPENSSH PRIVATE KEY-----\n${lines}\n-----END OPENSSH PRIVATE KEY-----`;
}

/** A key of this shape, in PEM form without the last newline. */
export function privateKeyLike({ key: algorithm, format }: PrivateKeyShape, next: SeededBytes): string {
  const key = seededKey(algorithm, next);
  if (format === "openssh") return openSshPem(key);
  return key.export({ format: "pem", type: format }).toString().trimEnd();
}
