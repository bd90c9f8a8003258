/** The MessagePack bytes of a call, token by token, as `show --hex` prints them. */
import type { AnnotatedValue } from "../model/records.js";
import { formatPath } from "../values/path.js";
import { asBuffer, textOf } from "../values/value.js";
import { type Column, table } from "./layout.js";
import { BLANK, bold, dim, indent, joinSections, type Line, line, span } from "./styled.js";
import { formatSize } from "./units.js";
import { inlineValue } from "./value.js";

type Token = AnnotatedValue["rows"][number];

const HEX_COLUMNS: readonly Column[] = [
  { title: "AT", align: "right" },
  { title: "BYTES" },
  { title: "FORMAT" },
  { title: "PATH", min: 10, keepsEnd: true },
  { title: "MEANING", min: 10 },
];

const DEFAULT_MAX_TOKEN_BYTES = 48;
const MAX_MEANING_LENGTH = 60;

/** A terminal narrower than this gets half as many bytes in a row. */
const NARROW_WIDTH = 110;

function meaningOf({ role, type, value }: Token): Line {
  if (role === "value") return inlineValue(value, MAX_MEANING_LENGTH);
  if (role !== "key") return [dim(textOf(value))];
  // A dynamic value is preceded by its type, as JSON in a binary token.
  return [dim(type ? `type ${textOf(value)}` : "key")];
}

/** The cells of the BYTES column for one token, one cell for each row that it takes. */
function byteCells({ start, end, data }: Token, bytesPerRow: number, maxBytes: number): Line[] {
  if (!data) return [[span("(masked)", "secret")]];
  const shown = asBuffer(data).subarray(0, maxBytes);
  const cells: Line[] = [];
  for (let offset = 0; offset < shown.length; offset += bytesPerRow) {
    const row = shown.subarray(offset, offset + bytesPerRow);
    cells.push(line(Array.from(row, (byte) => byte.toString(16).padStart(2, "0")).join(" ")));
  }
  const tokenBytes = end - start;
  if (shown.length < tokenBytes) cells.push([dim(`… of ${formatSize(tokenBytes)}`)]);
  return cells;
}

function tokenRows(token: Token, bytesPerRow: number, maxBytes: number): Line[][] {
  const [firstBytes = BLANK, ...laterBytes] = byteCells(token, bytesPerRow, maxBytes);
  const offset = token.start.toString(16).padStart(4, "0");
  return [
    [[dim(offset)], firstBytes, [dim(token.format)], line(formatPath(token.path)), meaningOf(token)],
    ...laterBytes.map((bytes) => [BLANK, bytes]),
  ];
}

/** One table for each value. `maxBytes` limits how much of one token is shown. */
export function hexLines(
  values: readonly AnnotatedValue[],
  width: number,
  maxBytes: number = DEFAULT_MAX_TOKEN_BYTES,
): Line[] {
  const bytesPerRow = width < NARROW_WIDTH ? 6 : 12;
  const sections = values.map(({ side, field, rows: tokens }) => {
    const size = formatSize(tokens.at(-1)?.end ?? 0);
    const rows = tokens.flatMap((token) => tokenRows(token, bytesPerRow, maxBytes));
    return [
      line(bold(`${side}${formatPath(field)}`), dim(`  ${size} of MessagePack`)),
      ...indent(table(HEX_COLUMNS, rows, width - 2)),
    ];
  });
  return joinSections(sections);
}
