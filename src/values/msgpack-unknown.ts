/**
 * Unknown values in MessagePack, where they are extension values. This follows go-cty's `marshalUnknownValue` and
 * `unmarshalUnknownValue`.
 */
import { type Token, TokenReader, tokenNumber } from "./msgpack-tokens.js";
import { type Path, ValueError } from "./path.js";
import { type Bound, type Refinements, UNKNOWN, type Value } from "./value.js";

/** The extension type of an unknown with refinements. Its data is a map from the keys below to their values. */
export const REFINED_UNKNOWN_EXTENSION = 12;

export const REFINEMENT_KEYS = {
  nullable: 1,
  prefix: 2,
  min: 3,
  max: 4,
  minLength: 5,
  maxLength: 6,
} as const satisfies Record<keyof Refinements, number>;

/** Decodes an extension value. One with at most one byte of data is a plain unknown, whatever its type code. */
export function decodeUnknown(code: number, data: Buffer, path: Path): Value {
  if (data.length <= 1) return UNKNOWN;
  if (code !== REFINED_UNKNOWN_EXTENSION) throw new ValueError(path, `extension type ${code} is not an unknown value`);
  return { kind: "unknown", refinements: new RefinementReader(data, path).readAll() };
}

class RefinementReader {
  private readonly tokens: TokenReader;

  constructor(
    data: Buffer,
    private readonly path: Path,
  ) {
    this.tokens = new TokenReader(data);
  }

  readAll(): Refinements {
    const refinements: Refinements = {};
    const count = this.expect("map").length;
    for (let index = 0; index < count; index++) {
      const refinement = this.readOne();
      // A later version of core may add keys. Refinements only narrow an unknown, so it is safe to ignore the rest.
      if (!refinement) break;
      Object.assign(refinements, refinement);
    }
    return refinements;
  }

  /** Reads a key and its value. Returns undefined for a key that tfwire does not know. */
  private readOne(): Refinements | undefined {
    switch (this.readInteger()) {
      case REFINEMENT_KEYS.nullable:
        return { nullable: this.expect("bool").value };
      case REFINEMENT_KEYS.prefix:
        return { prefix: this.expect("str").value };
      case REFINEMENT_KEYS.min:
        return { min: this.readBound() };
      case REFINEMENT_KEYS.max:
        return { max: this.readBound() };
      case REFINEMENT_KEYS.minLength:
        return { minLength: this.readInteger() };
      case REFINEMENT_KEYS.maxLength:
        return { maxLength: this.readInteger() };
      default:
        return undefined;
    }
  }

  private readInteger(): number {
    return Number(this.expect("number").value);
  }

  /** A bound is an array of a number and whether that number is included. */
  private readBound(): Bound {
    this.expect("array");
    const limit = tokenNumber(this.expect("number", "str"));
    if (!limit) throw new ValueError(this.path, "a refinement's bound is not a number");
    return { ...limit, inclusive: this.expect("bool").value };
  }

  private expect<Kind extends Token["kind"]>(...kinds: Kind[]): Token & { kind: Kind } {
    const token = this.tokens.next(this.path);
    if (!kinds.some((kind) => kind === token.kind)) {
      throw new ValueError(this.path, `unexpected ${token.format} in a refinement`);
    }
    return token as Token & { kind: Kind };
  }
}
