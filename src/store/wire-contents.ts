import { gunzipSync } from "node:zlib";
import { Cache } from "../cache.js";
import { groupBy } from "../collections.js";
import { attemptAnything } from "../errors.js";
import type { AnnotatedValue, Call, DecodedCall } from "../model/records.js";
import { type Annotator, decodeMessage, peekTypeName, wireSource } from "../protocol/decode.js";
import { MAX_MESSAGE_BYTES } from "../protocol/framing.js";
import { isMainSchema, methodAt } from "../protocol/methods.js";
import { ProviderSchema } from "../protocol/schema.js";
import type { CallContext, Side } from "../protocol/slots.js";
import type { Annotation } from "../values/msgpack-decode.js";
import { bytes, type Value } from "../values/value.js";
import { type Database, statements } from "./database.js";

/** Where a recording's values come from: its own bytes, or a fixture's text. */
export interface Contents {
  /** `lastMessage` leaves out messages that were stored after that one. */
  decode(call: Call, lastMessage?: number): DecodedCall;
  annotate(call: Call, lastMessage?: number): AnnotatedValue[];
  schemas(launch: number): ProviderSchema;
  knownAddress(call: number): string | null;
  /** One more than the highest id among the secrets that are masked already. */
  readonly firstFreeSecret: number;
  /** Forgets what newer rows could change. */
  refresh(): void;
}

interface MessageRow {
  readonly side: Side;
  readonly size: number;
  readonly compressed: number;
  readonly data: Buffer | null;
}

interface SchemaRow {
  readonly launch: number;
  readonly method: string;
  readonly blob: string;
}

function inflated({ data, compressed }: MessageRow): Buffer | undefined {
  return data && compressed
    ? attemptAnything(() => gunzipSync(data, { maxOutputLength: MAX_MESSAGE_BYTES }))
    : (data ?? undefined);
}

export class WireContents implements Contents {
  readonly firstFreeSecret = 1;
  private readonly sql: ReturnType<typeof statements>;
  private byLaunch = new Cache<number, ProviderSchema>(1000);
  private readonly byBlobs = new Cache<string, ProviderSchema>(32);

  constructor(db: Database) {
    this.sql = statements(db);
  }

  decode(
    call: Call,
    lastMessage: number = Number.MAX_SAFE_INTEGER,
    annotator?: (side: Side) => Annotator,
  ): DecodedCall {
    const rows = this.sql<MessageRow>(
      `SELECT side, size, compressed, coalesce(m.data, b.data) AS data FROM messages m LEFT JOIN blobs b ON b.hash = m.blob
       WHERE call = ? AND id <= ? ORDER BY id`,
    ).all(call.id, lastMessage);
    const first = rows.find(({ side }) => side === "request");
    const context: CallContext = {
      method: call.method,
      schemas: this.schemas(call.launch),
      typeName: peekTypeName(call.method, first && inflated(first)),
    };
    const decodeRow = (row: MessageRow): Value => {
      const data = inflated(row);
      if (data) return decodeMessage(context, row.side, data, annotator?.(row.side));
      const reason = row.data
        ? "it is compressed, and not with gzip"
        : `its ${row.size} bytes are over the ${MAX_MESSAGE_BYTES} that are kept`;
      return { kind: "undecodable", data: bytes(row.data ?? Buffer.alloc(0)), path: "", reason };
    };
    const side = (wanted: Side): Value[] => rows.filter((row) => row.side === wanted).map(decodeRow);
    return { call, context, request: side("request"), response: side("response") };
  }

  annotate(call: Call, lastMessage?: number): AnnotatedValue[] {
    const found: { side: Side; field: AnnotatedValue["field"]; data: Buffer; notes: Annotation[] }[] = [];
    this.decode(call, lastMessage, (side) => (place, data) => {
      const notes: Annotation[] = [];
      found.push({ side, field: place.path, data, notes });
      return (note) => notes.push(note);
    });
    return found.map(({ side, field, data, notes }) => {
      const start = notes.at(-1)?.end ?? 0;
      const rest: Annotation = {
        start,
        end: data.length,
        path: [],
        format: "?",
        role: "value",
        value: { kind: "undecodable", data: bytes(data.subarray(start)), path: "", reason: "not decoded" },
      };
      const rows = [...notes, ...(start < data.length ? [rest] : [])].map((note) => ({
        ...note,
        data: data.subarray(note.start, note.end),
      }));
      return { side, field, rows };
    });
  }

  /** A launch's own answers or, since core asks only once, those of another launch of the same binary in its session. */
  schemas(launch: number): ProviderSchema {
    return this.byLaunch.get(launch, () => {
      const rows = this.sql<SchemaRow>(
        `SELECT s.launch, s.method, s.blob FROM launches own
         JOIN launches peer ON peer.session = own.session AND peer.provider = own.provider AND peer.binary IS own.binary
         JOIN schemas s ON s.launch = peer.id WHERE own.id = ? ORDER BY s.launch > own.id, abs(s.launch - own.id), s.id DESC`,
      ).all(launch);
      const nearest = [...groupBy(rows, ({ method }) => method).values()].map(([row]) => row as SchemaRow);
      nearest.sort((a, b) => Number(isMainSchema(methodAt(b.method))) - Number(isMainSchema(methodAt(a.method))));
      return this.byBlobs.get(nearest.map(({ method, blob }) => method + blob).join(), () => {
        const blob = this.sql<{ data: Buffer }>("SELECT data FROM blobs WHERE hash = ?");
        return new ProviderSchema(
          nearest.map((row) => wireSource(row.method, blob.get(row.blob)?.data ?? Buffer.alloc(0))),
        );
      });
    });
  }

  knownAddress(): null {
    return null;
  }

  refresh(): void {
    this.byLaunch = new Cache(1000);
  }
}
