/** Masking the byte-by-byte view of a value. */
import type { AnnotatedValue, DecodedCall } from "../model/records.js";
import { formatNotation } from "../values/notation.js";
import { formatType } from "../values/type.js";
import { string, textOf, type Value } from "../values/value.js";
import type { Marks } from "./marks.js";
import { type Masked, type MaskedFields, notSecret } from "./masked.js";
import type { Masker } from "./masker.js";

type Row = AnnotatedValue["rows"][number];

function maskedContent(masker: Masker, { role, path, value, type }: Row, marks: Marks): Masked<Value> {
  if (role === "value") return masker.value(value, marks, path);
  if (type) return notSecret(string(formatType(masker.type(type, marks, path))));
  const text = textOf(value);
  // Any other row is the start of a container, and has only its size.
  if (role !== "key" || marks.isSchemaName(text)) return notSecret(value);
  return notSecret(string(masker.key(text, marks, path.slice(0, -1))));
}

/** A row whose value is masked loses its bytes. */
function maskRow(masker: Masker, row: Row, marks: Marks): MaskedFields<Row> {
  const value = maskedContent(masker, row, marks);
  const isUnchanged = formatNotation(value) === formatNotation(row.value);
  return {
    start: row.start,
    end: row.end,
    role: row.role,
    format: notSecret(row.format),
    path: masker.path(row.path, marks),
    value,
    type: row.type && masker.type(row.type, marks, row.path),
    data: isUnchanged ? notSecret(row.data) : undefined,
  };
}

export function maskAnnotated(
  masker: Masker,
  decoded: DecodedCall,
  { side, field, rows }: AnnotatedValue,
): MaskedFields<AnnotatedValue> {
  const marks = masker.marks(decoded, field.findLast((step) => typeof step === "string") ?? "");
  return { side, field: notSecret(field), rows: rows.map((row) => maskRow(masker, row, marks)) };
}
