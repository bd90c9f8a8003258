import type { DecodedCall } from "../model/records.js";
import { someMember } from "../protocol/block.js";
import { ENUMS } from "../protocol/descriptors.generated.js";
import { mapFields, NAME_FIELDS, type Place, type Side } from "../protocol/slots.js";
import { exactKey } from "../values/equality.js";
import { type Path, type Step, stepName } from "../values/path.js";
import { masked, secretsIn } from "../values/template.js";
import { asBuffer, mapChildren, type Value } from "../values/value.js";
import { holdsResourceData, leafText, type Marks, marksFor, pathInValue } from "./marks.js";
import type { SecretSet } from "./secret-set.js";

const UNMARKED: Marks = { reason: () => undefined, isSchemaName: () => false, block: undefined, isGuarded: false };

/** Fields that hold the protocol's own words. A password of `postgres` must not mask `postgresql_role`. */
const STRUCTURAL_FIELDS = new Set([...NAME_FIELDS, "source_type_name", "source_provider_address", "terraform_version"]);

/** Replaces secrets with placeholders. Every output passes through here. */
export class Masker {
  constructor(readonly secrets: SecretSet) {}

  text(text: string): string {
    const template = this.secrets.find(text);
    return template ? masked(template).value : text;
  }

  /** A path with its keys masked. */
  path(path: Path, marks: Marks): Path {
    return path.map((step): Step => {
      const name = stepName(step);
      if (name === undefined || (typeof step === "string" && marks.isSchemaName(name))) return step;
      return typeof step === "string" ? this.text(name) : { key: this.text(name) };
    });
  }

  marks(decoded: DecodedCall, field: string): Marks {
    return marksFor(decoded.context, field, decoded.request[0], this.secrets);
  }

  call(decoded: DecodedCall): DecodedCall {
    const mask = (side: Side): Value[] =>
      decoded[side].map((message) =>
        mapFields(decoded.context, side, message, (value, place) => this.field(decoded, value, place)),
      );
    return { ...decoded, request: mask("request"), response: mask("response") };
  }

  /** Masks the value at `path`. */
  value(value: Value, marks: Marks = UNMARKED, path: Path = []): Value {
    if ("items" in value) return mapChildren(value, (child, step) => this.value(child, marks, [...path, step]));
    if ("entries" in value) return { ...value, entries: this.entries(value, marks, path) };
    if (value.kind === "packed") return { ...value, content: this.value(value.content) };
    if (value.kind === "bytes") return this.bytes(value.bytes) ?? value;
    if (value.kind === "undecodable")
      return { ...value, path: this.text(value.path), data: this.undecodable(value.data, marks) };

    const text = leafText(value);
    if (text === "") return value;
    const isStartOfSecret = value.kind === "unknown" && this.secrets.startsSecret(text);
    const reason = marks.reason(path, value) ?? (isStartOfSecret ? "start of a secret" : undefined);
    const template = reason
      ? [this.secrets.partOf(text, reason)]
      : value.kind === "bool"
        ? undefined
        : this.secrets.find(text);
    if (!template) return value;
    const type = value.type && { type: value.type };
    if (value.kind === "string") return { ...masked(template), ...type };
    if (value.kind === "unknown")
      return { ...value, refinements: { ...value.refinements, prefix: masked(template).value } };
    return {
      kind: "secret",
      id: this.secrets.idOf(text, reason ?? this.secrets.reasonFor(secretsIn(template)[0] ?? 0)),
      ...type,
    };
  }

  private field(decoded: DecodedCall, value: Value, place: Place): Value {
    const { field, path, context } = place;
    if (holdsResourceData(place)) {
      const marks = marksFor(context, field.name, decoded.request[0], this.secrets);
      const isSchemaName = (key: string): boolean => marks.isSchemaName(key) || key === "json" || key === "flatmap";
      return this.value(value, {
        ...marks,
        isSchemaName,
        reason: (at, leaf) => marks.reason(pathInValue(place, at), leaf),
      });
    }
    const isSchema = context.method.role === "schema" && path.length > 0 && path[0] !== "diagnostics";
    if (isSchema || STRUCTURAL_FIELDS.has(field.name) || ENUMS[field.type] || value.kind === "number") return value;
    // A state store's chunks are a state file, cut anywhere, with no schema to say what is secret in it.
    if (field.name === "bytes" && value.kind !== "secret") return this.withhold(value, "state file");
    return this.value(value);
  }

  private entries(value: Value & { kind: "map" | "object" }, marks: Marks, path: Path): Map<string, Value> {
    const entries = new Map<string, Value>();
    for (const [name, member] of value.entries) {
      const shown = value.kind === "object" && marks.isSchemaName(name) ? name : this.text(name);
      let key = shown;
      // Two encodings of one secret read the same, and must stay two entries.
      for (let copy = 2; entries.has(key); copy++) key = `${shown}#${copy}`;
      entries.set(key, this.value(member, marks, [...path, value.kind === "map" ? { key: name } : name]));
    }
    return entries;
  }

  private bytes(data: Uint8Array): Value | undefined {
    const template = this.secrets.findInBytes(asBuffer(data));
    return template && { kind: "secret", id: secretsIn(template)[0] ?? 0 };
  }

  /** Nobody can say which of these bytes a sensitive attribute holds. */
  private undecodable(data: Value, marks: Marks): Value {
    const mayHoldSecret =
      marks !== UNMARKED &&
      (!marks.block || marks.isGuarded || someMember(marks.block, (member) => member.sensitive || member.writeOnly));
    return mayHoldSecret && data.kind === "bytes" ? this.withhold(data, "undecodable") : this.value(data);
  }

  private withhold(value: Value, reason: string): Value {
    return { kind: "secret", id: this.secrets.idOf(exactKey(value), reason) };
  }
}
