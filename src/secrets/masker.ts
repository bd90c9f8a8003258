import type { DecodedCall } from "../model/records.js";
import { someMember } from "../protocol/block.js";
import { ENUMS } from "../protocol/descriptors.generated.js";
import { requestOf } from "../protocol/messages.js";
import { mapFields, NAME_FIELDS, type Place, type Side } from "../protocol/slots.js";
import { exactKey } from "../values/equality.js";
import { type Path, type Step, stepName } from "../values/path.js";
import { masked, placeholder, secretsIn } from "../values/template.js";
import { renameAttributes, type Type } from "../values/type.js";
import { asBuffer, type Bound, entryStep, itemStep, type Part, type Refinements, type Value } from "../values/value.js";
import { holdsResourceData, leafText, type Marks, marksFor, pathInValue } from "./marks.js";
import { type Masked, type MaskedFields, notSecret } from "./masked.js";
import { HOLDS_SECRET } from "./secret-search.js";
import type { SecretSet, TextKind } from "./secret-set.js";

/** The marks of a value that is not resource data, and so has no schema. */
export const NO_MARKS: Marks = {
  reason: () => undefined,
  keyReason: () => undefined,
  isSchemaName: () => false,
  block: undefined,
  expectsSecrets: false,
};

/** Fields that hold names and not data. A password of `postgres` must not mask the type name `postgresql_role`. */
const STRUCTURAL_FIELDS = new Set([...NAME_FIELDS, "source_type_name", "source_provider_address", "terraform_version"]);

/** For data from which this file has removed the secrets. */
const checked = notSecret;

function fromFields(fields: MaskedFields<Value>): Masked<Value> {
  return checked<Value>(fields as Value);
}

function textKindOf(marks: Marks): TextKind {
  return marks === NO_MARKS ? "prose" : "attribute";
}

/** Whether a value that could not be decoded might hold a secret, to judge by its schema. */
function mayHoldSecret(marks: Marks): boolean {
  if (marks === NO_MARKS) return false;
  if (!marks.block || marks.expectsSecrets) return true;
  return someMember(marks.block, (member) => member.sensitive || member.writeOnly);
}

/** Replaces secrets with placeholders. Every output passes through here. */
export class Masker {
  constructor(readonly secrets: SecretSet) {}

  /** Masks the secrets that occur in a text. */
  text(text: string): Masked<string> {
    const template = this.secrets.find(text);
    return checked(template ? masked(template).value : text);
  }

  /** Masks the keys in a path. `above` leads to where it starts, in the value that `marks` describes. */
  path(path: Path, marks: Marks, above: Path = []): Masked<Path> {
    const steps = path.map((step, index): Step => {
      const name = stepName(step);
      if (name === undefined || (typeof step === "string" && marks.isSchemaName(name))) return step;
      const key = this.key(name, marks, [...above, ...path.slice(0, index)]);
      return typeof step === "string" ? key : { key };
    });
    return checked<Path>(steps);
  }

  /** Masks a key of the map or object at `path`. */
  key(key: string, marks: Marks, path: Path): Masked<string> {
    const reason = this.secrets.isDeclaredPublic(key) ? undefined : marks.keyReason(path, key);
    const template = reason ? undefined : this.secrets.find(key, textKindOf(marks));
    if (!reason && !template) return checked(key);
    // A key has no template beside it, so its placeholders cannot stand for an encoding.
    const isPlain = (part: Part): boolean => typeof part === "string" || "secret" in part;
    if (template?.every(isPlain)) return checked(masked(template).value);
    return checked(placeholder(this.secrets.idOf(key, reason ?? HOLDS_SECRET)));
  }

  /** Masks the type of the dynamic value at `path`, which repeats the keys of its objects. */
  type(type: Type, marks: Marks, path: Path): Masked<Type> {
    return checked(renameAttributes(type, (name) => (marks.isSchemaName(name) ? name : this.key(name, marks, path))));
  }

  /** The marks on the value in one field of a call. */
  marks(decoded: DecodedCall, field: string): Marks {
    return marksFor(decoded.context, field, requestOf(decoded), this.secrets);
  }

  /** Masks every message on one side of a call. What is not a field's value is a name from the protocol. */
  messages(decoded: DecodedCall, side: Side): Masked<Value>[] {
    const maskField = (value: Value, place: Place): Masked<Value> => this.maskField(decoded, value, place);
    return decoded[side].map((message) => checked(mapFields(decoded.context, side, message, maskField)));
  }

  /** Masks a value. `path` is where it lies in the value that `marks` describes. */
  value(value: Value, marks: Marks = NO_MARKS, path: Path = []): Masked<Value> {
    const type = value.type && this.type(value.type, marks, path);
    switch (value.kind) {
      case "null":
        return fromFields({ kind: "null", type });
      case "secret":
        return fromFields({ kind: "secret", id: value.id, type });
      case "unknown":
        return fromFields({ kind: "unknown", refinements: this.maskRefinements(value, marks, path), type });
      case "bool":
      case "number":
        return this.maskScalar(value, marks, path, type);
      case "string":
        return this.maskString(value, marks, path, type);
      case "list":
      case "set":
      case "tuple": {
        const items = value.items.map((item, index) => this.value(item, marks, [...path, itemStep(value.kind, index)]));
        return fromFields({ kind: value.kind, items, type });
      }
      case "map":
      case "object":
        return fromFields({ kind: value.kind, entries: this.maskEntries(value, marks, path), type });
      case "packed":
        return fromFields({ kind: "packed", packing: value.packing, content: this.value(value.content), type });
      case "bytes": {
        const [id] = secretsIn(this.secrets.findInBytes(asBuffer(value.bytes)) ?? []);
        if (id !== undefined) return fromFields({ kind: "secret", id, type });
        return fromFields({ kind: "bytes", bytes: checked(value.bytes), type });
      }
      case "undecodable": {
        // Undecodable bytes cannot be mapped to attributes, so all are masked if any attribute may be sensitive.
        const isWithheld = value.data.kind === "bytes" && mayHoldSecret(marks);
        const data = isWithheld ? this.maskWhole(value.data, "undecodable") : this.value(value.data);
        return fromFields({
          kind: "undecodable",
          path: this.text(value.path),
          reason: this.text(value.reason),
          data,
          type,
        });
      }
    }
  }

  /** Why a leaf is secret by its place. */
  private reasonAt(leaf: Value, marks: Marks, path: Path): string | undefined {
    return this.secrets.isDeclaredPublic(leafText(leaf)) ? undefined : marks.reason(path, leaf);
  }

  /** A string in a secret place is masked whole, but for the literal text of its template. Any other is searched. */
  private maskString(
    leaf: Value & { kind: "string" },
    marks: Marks,
    path: Path,
    type: Masked<Type> | undefined,
  ): Masked<Value> {
    let { template } = leaf;
    if (template) {
      template = this.maskLiterals(template, textKindOf(marks));
    } else if (leaf.value !== "") {
      const reason = this.reasonAt(leaf, marks, path);
      template = reason
        ? this.secrets.templateOf(leaf.value, reason)
        : this.secrets.find(leaf.value, textKindOf(marks));
    }
    if (!template || secretsIn(template).length === 0) {
      return fromFields({ kind: "string", value: checked(leaf.value), template: undefined, type });
    }
    return fromFields({ kind: "string", value: checked(masked(template).value), template: checked(template), type });
  }

  /** A string that a fixture has masked can hold further secrets, which the user names now. */
  private maskLiterals(template: readonly Part[], kind: TextKind): Part[] {
    return template.flatMap((part) => {
      if (typeof part === "string") return this.secrets.find(part, kind) ?? [part];
      return "of" in part ? [{ encoding: part.encoding, of: this.maskLiterals(part.of, kind) }] : [part];
    });
  }

  /** A number or a bool cannot hold a placeholder, so all of it becomes a secret. A bool is never searched. */
  private maskScalar(
    leaf: Value & { kind: "number" | "bool" },
    marks: Marks,
    path: Path,
    type: Masked<Type> | undefined,
  ): Masked<Value> {
    const text = String(leaf.value);
    const reason = this.reasonAt(leaf, marks, path) ?? (leaf.kind === "number" ? this.reasonInside(text) : undefined);
    if (reason) return fromFields({ kind: "secret", id: this.secrets.idOf(text, reason), type });
    if (leaf.kind === "bool") return fromFields({ kind: "bool", value: leaf.value, type });
    return fromFields({ kind: "number", value: checked(leaf.value), encoding: checked(leaf.encoding), type });
  }

  /** The reason for the first secret that a number's digits hold. */
  private reasonInside(digits: string): string | undefined {
    const [id] = secretsIn(this.secrets.find(digits, "attribute") ?? []);
    return id === undefined ? undefined : this.secrets.factsOf(id).reason;
  }

  /** An unknown in a secret place loses its bounds, which can be as good as its value. */
  private maskRefinements(leaf: Value & { kind: "unknown" }, marks: Marks, path: Path): MaskedFields<Refinements> {
    const { nullable, prefix, min, max, minLength, maxLength } = leaf.refinements;
    const reason = marks.reason(path, leaf);
    const maskBound = (bound: Bound | undefined): MaskedFields<Bound> | undefined => {
      if (!bound || reason || this.reasonInside(bound.value)) return undefined;
      return { value: checked(bound.value), encoding: checked(bound.encoding), inclusive: bound.inclusive };
    };
    return {
      nullable,
      prefix: prefix ? this.maskPrefix(prefix, reason, marks) : notSecret(prefix),
      min: maskBound(min),
      max: maskBound(max),
      minLength: reason ? undefined : minLength,
      maxLength: reason ? undefined : maxLength,
    };
  }

  private maskPrefix(prefix: string, placeReason: string | undefined, marks: Marks): Masked<string> {
    const reason = placeReason ?? (this.secrets.startsSecret(prefix) ? "start of a secret" : undefined);
    const template = reason
      ? [{ secret: this.secrets.idOf(prefix, reason) }]
      : this.secrets.find(prefix, textKindOf(marks));
    return checked(template ? masked(template).value : prefix);
  }

  private maskField(decoded: DecodedCall, value: Value, place: Place): Masked<Value> {
    const { field, path, context } = place;
    if (holdsResourceData(place)) {
      const marks = marksFor(context, field.name, requestOf(decoded), this.secrets);
      return this.value(value, {
        block: marks.block,
        expectsSecrets: marks.expectsSecrets,
        // Raw state has its value under one of these two keys.
        isSchemaName: (key) => marks.isSchemaName(key) || key === "json" || key === "flatmap",
        reason: (pathInField, leaf) => marks.reason(pathInValue(place, pathInField), leaf),
        keyReason: (pathInField, key) => marks.keyReason(pathInValue(place, pathInField), key),
      });
    }
    const isPartOfSchema = context.method.role === "schema" && path.length > 0 && path[0] !== "diagnostics";
    const isEnumOrInteger = ENUMS[field.type] !== undefined || value.kind === "number";
    if (isPartOfSchema || isEnumOrInteger || STRUCTURAL_FIELDS.has(field.name)) return notSecret(value);
    // A state store sends a state file in chunks that are cut anywhere, with no schema to say what is secret.
    if (field.name === "bytes" && value.kind !== "secret") return this.maskWhole(value, "state file");
    return this.value(value);
  }

  private maskEntries(
    value: Value & { kind: "map" | "object" },
    marks: Marks,
    path: Path,
  ): Map<Masked<string>, Masked<Value>> {
    const entries = new Map<Masked<string>, Masked<Value>>();
    for (const [name, member] of value.entries) {
      const key = value.kind === "object" && marks.isSchemaName(name) ? notSecret(name) : this.key(name, marks, path);
      entries.set(key, this.value(member, marks, [...path, entryStep(value.kind, name)]));
    }
    return entries;
  }

  private maskWhole(value: Value, reason: string): Masked<Value> {
    return fromFields({ kind: "secret", id: this.secrets.idOf(exactKey(value), reason), type: undefined });
  }
}
