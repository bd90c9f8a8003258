/**
 * Types that make masking an allow-list. Text that may be shown has the type `Masked<string>`, which only `Masker` and
 * `notSecret` produce. A record that may be shown is built as `MaskedFields`, which must name every field. So a field
 * that is added to a record is a compile error until some code has masked it.
 */
import type { Recording } from "../model/recording.js";
import type { Method } from "../protocol/methods.js";
import type { ProviderSchema } from "../protocol/schema.js";
import type { Path } from "../values/path.js";
import type { Type } from "../values/type.js";
import type { Part, Value } from "../values/value.js";

declare const MASKED: unique symbol;

/** Data in which every secret has been replaced. */
export type Masked<Data> = Data & { readonly [MASKED]: true };

/** Numbers, switches and fixed words such as a severity hold no Terraform value, and need no masking. */
type MaskedField<Field> = Field extends Method | ProviderSchema | number | boolean | null | undefined
  ? Field
  : Field extends Value
    ? Masked<Value>
    : Field extends Type
      ? Masked<Type>
      : Field extends string
        ? string extends Field
          ? Masked<string>
          : Field
        : Field extends Uint8Array
          ? Masked<Field>
          : Field extends readonly (infer Item)[]
            ? [Path] extends [Field]
              ? Masked<Path>
              : [Part] extends [Item]
                ? Masked<Field>
                : readonly MaskedField<Item>[]
            : Field extends ReadonlyMap<infer Key, infer Item>
              ? ReadonlyMap<MaskedField<Key>, MaskedField<Item>>
              : MaskedFields<Field>;

/** A record with all of its fields masked. An optional field must be named too, and may be undefined. */
export type MaskedFields<Whole> = Whole extends unknown
  ? { readonly [Name in keyof Required<Whole>]: MaskedField<Whole[Name]> }
  : never;

/** Lets data pass that cannot hold a Terraform value, such as a name from the protocol or from a provider's schema. */
export function notSecret<Data>(data: Data): Data extends null | undefined ? Data : Masked<Data> {
  return data as Data extends null | undefined ? Data : Masked<Data>;
}

/** A recording that commands, the UI and exports may read. It is masked, unless the user has asked to reveal. */
export interface ShownRecording extends Recording {
  readonly isMasked: boolean;
}
