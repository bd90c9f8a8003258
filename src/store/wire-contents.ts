import { gunzipSync } from "node:zlib";
import { Cache } from "../cache.js";
import { ensure } from "../collections.js";
import { attempt } from "../errors.js";
import type { Walk } from "../model/core-log.js";
import type { AnnotatedValue, Call, DecodedCall, KnownCulprit } from "../model/records.js";
import type { SecretShape } from "../model/secret-shape.js";
import type { StartState } from "../model/start-state.js";
import type { Subject } from "../model/subject.js";
import { type Annotator, decodeMessage, peekTypeName, schemaSourceFromBytes } from "../protocol/decode.js";
import { MAX_MESSAGE_BYTES } from "../protocol/framing.js";
import { isMainSchema, methodAt } from "../protocol/methods.js";
import { ProviderSchema } from "../protocol/schema.js";
import type { CallContext, Side } from "../protocol/slots.js";
import type { Annotation } from "../values/msgpack-decode.js";
import { bytes, type Value } from "../values/value.js";
import { type Database, type Statements, statements } from "./database.js";
import { PROVIDER_SIDES } from "./rows.js";

/** What a fixture states, where a recording has core's log, the configuration and state files to work it out from. */
export interface FixtureFacts {
  startState(session: number): StartState | undefined;
  readonly dependencies: ReadonlyMap<string, readonly string[]>;
  /** By the id of the launch. */
  readonly walks: ReadonlyMap<number, Walk>;
  /** By the id of the secret. */
  readonly shapes: ReadonlyMap<number, SecretShape>;
}

/** Where a recording's values come from: the bytes that were recorded, or a fixture's text. */
export interface Contents {
  /** `lastMessage` leaves out the messages that were stored after that one. */
  decode(call: Call, lastMessage?: number): DecodedCall;
  annotate(call: Call, lastMessage?: number): AnnotatedValue[];
  schemas(launch: number): ProviderSchema;
  /** What a fixture says that a call is about. */
  knownSubject(call: number): Subject | undefined;
  /** What a fixture says about a launch's crash, in place of the provider's log. */
  knownCulprit?(launch: number): KnownCulprit | undefined;
  readonly fixture?: FixtureFacts;
  /** One more than the highest id among the secrets that are masked already. */
  readonly firstFreeSecret: number;
  /** Clears the caches that rows recorded since could have made out of date. */
  refresh(): void;
}

interface MessageRow {
  readonly side: Side | (typeof PROVIDER_SIDES)[Side];
  readonly size: number;
  readonly compressed: number;
  /** Null if the message was too large to keep, or was never sent whole. */
  readonly data: Buffer | null;
}

interface SchemaRow {
  readonly method: string;
  readonly blob: string;
}

/** How many launches' schemas are remembered. Launches share their schemas, so each entry is small. */
const LAUNCHES_CACHED = 1000;
/** How many distinct schemas are kept decoded. One can take many megabytes. */
const SCHEMAS_CACHED = 32;

/** What zlib throws for data that is not gzip, is cut short, or unpacks to more than the limit. */
const GZIP_ERRORS = ["Z_DATA_ERROR", "Z_BUF_ERROR", "ERR_BUFFER_TOO_LARGE"] as const;

/** A message's protobuf bytes, or undefined if they were not kept or cannot be decompressed. */
function protobufOf({ data, compressed }: MessageRow): Buffer | undefined {
  if (!data) return undefined;
  if (!compressed) return data;
  return attempt(GZIP_ERRORS, () => gunzipSync(data, { maxOutputLength: MAX_MESSAGE_BYTES }));
}

function undecodable(data: Buffer, reason: string): Value {
  return { kind: "undecodable", data: bytes(data), path: "", reason };
}

function whyNotKept(size: number): string {
  if (size > MAX_MESSAGE_BYTES) return `its ${size} bytes are over the ${MAX_MESSAGE_BYTES} that are kept`;
  return `the provider refused it before all of its ${size} bytes were sent`;
}

function decodeRow(context: CallContext, side: Side, row: MessageRow, annotator?: Annotator): Value {
  const protobuf = protobufOf(row);
  if (protobuf) return decodeMessage(context, side, protobuf, annotator);
  if (row.data) return undecodable(row.data, "it is compressed, and not with gzip");
  return undecodable(Buffer.alloc(0), whyNotKept(row.size));
}

/** Gives each annotation its bytes. If decoding stopped early, one more row holds the bytes that are left. */
function annotatedRows(data: Buffer, annotations: readonly Annotation[]): AnnotatedValue["rows"] {
  const rows = [...annotations];
  const start = annotations.at(-1)?.end ?? 0;
  if (start < data.length) {
    const value = undecodable(data.subarray(start), "not decoded");
    rows.push({ start, end: data.length, path: [], format: "?", role: "value", value });
  }
  return rows.map((row) => ({ ...row, data: data.subarray(row.start, row.end) }));
}

/** Decodes the bytes in a recording's `messages` table. */
export class WireContents implements Contents {
  readonly firstFreeSecret = 1;
  private readonly sql: Statements;
  private readonly schemasByLaunch = new Cache<number, ProviderSchema>(LAUNCHES_CACHED);
  private readonly schemasByBlobs = new Cache<string, ProviderSchema>(SCHEMAS_CACHED);

  constructor(db: Database) {
    this.sql = statements(db);
  }

  decode(
    call: Call,
    lastMessage: number = Number.MAX_SAFE_INTEGER,
    annotatorFor?: (side: Side) => Annotator,
  ): DecodedCall {
    const rows = this.sql<MessageRow>(
      `SELECT side, size, compressed, coalesce(m.data, b.data) AS data
       FROM messages m LEFT JOIN blobs b ON b.hash = m.blob WHERE call = ? AND id <= ? ORDER BY id`,
    ).all(call.id, lastMessage);
    const firstRequest = rows.find(({ side }) => side === "request");
    const context: CallContext = {
      method: call.method,
      schemas: this.schemas(call.launch),
      typeName: peekTypeName(call.method, firstRequest && protobufOf(firstRequest)),
    };
    const decodeSide = (side: Side): Value[] =>
      rows.filter((row) => row.side === side).map((row) => decodeRow(context, side, row, annotatorFor?.(side)));
    const decoded = { call, context, request: decodeSide("request"), response: decodeSide("response") };
    if (rows.every(({ side }) => side === "request" || side === "response")) return decoded;

    const decodeProviderSide = (side: Side): Value[] | undefined => {
      const row = rows.find((each) => each.side === PROVIDER_SIDES[side]);
      return row && [decodeRow(context, side, row)];
    };
    const providerSide = { request: decodeProviderSide("request"), response: decodeProviderSide("response") };
    return { ...decoded, providerSide };
  }

  annotate(call: Call, lastMessage?: number): AnnotatedValue[] {
    const values: { side: Side; field: AnnotatedValue["field"]; data: Buffer; annotations: Annotation[] }[] = [];
    // The decoder calls an annotator for each MessagePack value, and passes that value's tokens to what it returns.
    const annotatorFor =
      (side: Side): Annotator =>
      (place, data) => {
        const annotations: Annotation[] = [];
        values.push({ side, field: place.path, data, annotations });
        return (annotation) => annotations.push(annotation);
      };
    this.decode(call, lastMessage, annotatorFor);
    return values.map(({ side, field, data, annotations }) => ({
      side,
      field,
      rows: annotatedRows(data, annotations),
    }));
  }

  schemas(launch: number): ProviderSchema {
    return this.schemasByLaunch.get(launch, () => {
      const rows = this.schemaRows(launch);
      const key = rows.map(({ method, blob }) => method + blob).join();
      return this.schemasByBlobs.get(key, () => this.loadSchemas(rows));
    });
  }

  knownSubject(): undefined {
    return undefined;
  }

  refresh(): void {
    this.schemasByLaunch.clear();
  }

  /**
   * One answer for each schema method, with the main schema first. Core may ask only one launch of a binary in a
   * session. So a launch that has no answer of its own gets that of the nearest earlier launch, or else the nearest
   * later one.
   */
  private schemaRows(launch: number): SchemaRow[] {
    // The index finds most of a launch's schemas. Only those that were recorded since must be searched.
    const nearestFirst = this.sql<SchemaRow>(
      `SELECT s.method, s.blob FROM launches own
       JOIN launches peer ON peer.session = own.session AND peer.provider = own.provider AND peer.binary IS own.binary
       CROSS JOIN schemas s ON s.id IN (
         SELECT id FROM index_schemas WHERE launch = peer.id
         UNION ALL SELECT id FROM schemas WHERE id > (SELECT last_schema FROM index_state) AND launch = peer.id)
       WHERE own.id = ? ORDER BY s.launch > own.id, abs(s.launch - own.id), s.id DESC`,
    ).all(launch);
    const nearestByMethod = new Map<string, SchemaRow>();
    for (const row of nearestFirst) ensure(nearestByMethod, row.method, () => row);
    const rank = ({ method }: SchemaRow): number => (isMainSchema(methodAt(method)) ? 0 : 1);
    return [...nearestByMethod.values()].sort((a, b) => rank(a) - rank(b));
  }

  private loadSchemas(rows: readonly SchemaRow[]): ProviderSchema {
    const readBlob = this.sql<Buffer>("SELECT data FROM blobs WHERE hash = ?").pluck();
    return new ProviderSchema(
      rows.map(({ method, blob }) => schemaSourceFromBytes(method, readBlob.get(blob) ?? Buffer.alloc(0))),
    );
  }
}
