/** The table `declared_values`: what the configuration declares sensitive, and what the user declares public. */
import type { SensitiveValue } from "../model/marks.js";
import { bytesOfText } from "../values/text.js";
import type { Columns } from "./rows.js";

export function sensitiveValueColumns({ origin, text }: SensitiveValue): Columns {
  return { is_secret: 1, origin, text: bytesOfText(text) };
}

/** It belongs to no session, and so holds for all of them. */
export function publicValueColumns(text: string): Columns {
  return { is_secret: 0, text: bytesOfText(text) };
}
