import type { DecodedCall } from "../model/records.js";
import { someMember } from "../protocol/block.js";
import { ENUMS } from "../protocol/descriptors.generated.js";
import { requestOf } from "../protocol/messages.js";
import { mapFields, NAME_FIELDS, type Place, type Side } from "../protocol/slots.js";
import { exactKey } from "../values/equality.js";
import { type Path, type Step, stepName } from "../values/path.js";
import { masked, secretsIn } from "../values/template.js";
import { asBuffer, entryStep, mapChildren, type Part, type Value } from "../values/value.js";
import { holdsResourceData, leafText, type Marks, marksFor, pathInValue } from "./marks.js";
import type { SecretSet } from "./secret-set.js";

/** The marks of a value that is not resource data, and so has no schema. */
const NO_MARKS: Marks = { reason: () => undefined, isSchemaName: () => false, block: undefined, expectsSecrets: false };

/** Fields that hold names and not data. A password of `postgres` must not mask the type name `postgresql_role`. */
const STRUCTURAL_FIELDS = new Set([...NAME_FIELDS, "source_type_name", "source_provider_address", "terraform_version"]);

function firstSecretIn(template: readonly Part[]): number {
  return secretsIn(template)[0] ?? 0;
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
  text(text: string): string {
    const template = this.secrets.find(text);
    return template ? masked(template).value : text;
  }

  /** Masks the keys in a path. */
  path(path: Path, marks: Marks): Path {
    return path.map((step): Step => {
      if (typeof step === "string") return marks.isSchemaName(step) ? step : this.text(step);
      const key = stepName(step);
      return key === undefined ? step : { key: this.text(key) };
    });
  }

  /** The marks on the value in one field of a call. */
  marks(decoded: DecodedCall, field: string): Marks {
    return marksFor(decoded.context, field, requestOf(decoded), this.secrets);
  }

  /** Masks every message of a call. */
  call(decoded: DecodedCall): DecodedCall {
    const maskSide = (side: Side): Value[] =>
      decoded[side].map((message) =>
        mapFields(decoded.context, side, message, (value, place) => this.maskField(decoded, value, place)),
      );
    return { ...decoded, request: maskSide("request"), response: maskSide("response") };
  }

  /** Masks a value. `path` is where it lies in the value that `marks` describes. */
  value(value: Value, marks: Marks = NO_MARKS, path: Path = []): Value {
    switch (value.kind) {
      case "list":
      case "set":
      case "tuple":
        return mapChildren(value, (child, step) => this.value(child, marks, [...path, step]));
      case "map":
      case "object":
        return { ...value, entries: this.maskEntries(value, marks, path) };
      case "packed":
        return { ...value, content: this.value(value.content) };
      case "bytes": {
        const template = this.secrets.findInBytes(asBuffer(value.bytes));
        return template ? { kind: "secret", id: firstSecretIn(template) } : value;
      }
      case "undecodable":
        return { ...value, path: this.text(value.path), data: this.maskUndecodable(value.data, marks) };
      default:
        return this.maskLeaf(value, marks, path);
    }
  }

  private maskLeaf(leaf: Value, marks: Marks, path: Path): Value {
    const text = leafText(leaf);
    if (text === "") return leaf;
    let reason = marks.reason(path, leaf);
    if (leaf.kind === "unknown" && this.secrets.startsSecret(text)) reason ??= "start of a secret";

    // A leaf in a secret place is masked whole. Any other is searched for secrets, unless it is a bool.
    let template: Part[] | undefined;
    if (reason) template = [this.secrets.partOf(text, reason)];
    else if (leaf.kind !== "bool") template = this.secrets.find(text);
    if (!template) return leaf;

    if (leaf.kind === "unknown") {
      return { ...leaf, refinements: { ...leaf.refinements, prefix: masked(template).value } };
    }
    const dynamicType = leaf.type && { type: leaf.type };
    if (leaf.kind === "string") return { ...masked(template), ...dynamicType };
    // A number or a bool cannot hold a placeholder, so all of it becomes a secret.
    reason ??= this.secrets.reasonFor(firstSecretIn(template));
    return { kind: "secret", id: this.secrets.idOf(text, reason), ...dynamicType };
  }

  private maskField(decoded: DecodedCall, value: Value, place: Place): Value {
    const { field, path, context } = place;
    if (holdsResourceData(place)) {
      const marks = marksFor(context, field.name, requestOf(decoded), this.secrets);
      return this.value(value, {
        ...marks,
        // Raw state has its value under one of these two keys.
        isSchemaName: (key) => marks.isSchemaName(key) || key === "json" || key === "flatmap",
        reason: (pathInField, leaf) => marks.reason(pathInValue(place, pathInField), leaf),
      });
    }
    const isPartOfSchema = context.method.role === "schema" && path.length > 0 && path[0] !== "diagnostics";
    const isEnumOrInteger = ENUMS[field.type] !== undefined || value.kind === "number";
    if (isPartOfSchema || isEnumOrInteger || STRUCTURAL_FIELDS.has(field.name)) return value;
    // A state store sends a state file in chunks that are cut anywhere, with no schema to say what is secret.
    if (field.name === "bytes" && value.kind !== "secret") return this.maskWhole(value, "state file");
    return this.value(value);
  }

  private maskEntries(value: Value & { kind: "map" | "object" }, marks: Marks, path: Path): Map<string, Value> {
    const entries = new Map<string, Value>();
    const lastSuffixes = new Map<string, number>();
    for (const [name, member] of value.entries) {
      const shownName = value.kind === "object" && marks.isSchemaName(name) ? name : this.text(name);
      // Two encodings of one secret give the same placeholder, so the later keys get `#2`, `#3` and so on.
      let key = shownName;
      while (entries.has(key)) {
        const suffix = (lastSuffixes.get(shownName) ?? 1) + 1;
        lastSuffixes.set(shownName, suffix);
        key = `${shownName}#${suffix}`;
      }
      entries.set(key, this.value(member, marks, [...path, entryStep(value.kind, name)]));
    }
    return entries;
  }

  /** Undecodable bytes cannot be mapped to attributes, so all are masked if any attribute may be sensitive. */
  private maskUndecodable(data: Value, marks: Marks): Value {
    return data.kind === "bytes" && mayHoldSecret(marks) ? this.maskWhole(data, "undecodable") : this.value(data);
  }

  private maskWhole(value: Value, reason: string): Value {
    return { kind: "secret", id: this.secrets.idOf(exactKey(value), reason) };
  }
}
