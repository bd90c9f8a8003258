import type { Method } from "../protocol/methods.js";
import type { CallContext, Side } from "../protocol/slots.js";
import type { Annotation } from "../values/msgpack-decode.js";
import type { Path } from "../values/path.js";
import type { Value } from "../values/value.js";
import type { Severity, StoryStep } from "./findings.js";

/** How a process ended. Both are null while it runs, and if nobody saw it end. */
export interface Exit {
  readonly exitCode: number | null;
  readonly signal: string | null;
}

/** The traffic of one core command. Times are milliseconds since the epoch. */
export interface Session extends Exit {
  readonly id: number;
  /** Shared by the sessions of one `tfwire run`. */
  readonly run: string | null;
  readonly command: readonly string[];
  readonly directory: string;
  readonly workspace: string;
  readonly coreVersion: string | null;
  readonly startedAt: number;
  readonly endedAt: number | null;
  /** Whether a recorder is still writing it. */
  readonly live: boolean;
  /** What was not recorded, and why. */
  readonly gap: string | null;
}

export interface TlsLeg {
  readonly version: string;
  readonly cipher: string;
  readonly alpn: string;
  /** The other side's key, such as `P-521`. */
  readonly peerKey: string;
}

/** The two legs of a relay. A leg in plaintext is absent. */
export interface TlsFacts {
  readonly core?: TlsLeg;
  readonly provider?: TlsLeg;
}

/** One provider process, or one connection to a provider that was already running. */
export interface Launch extends Exit {
  readonly id: number;
  readonly session: number;
  readonly provider: string;
  readonly binary: string | null;
  readonly version: string | null;
  readonly startedAt: number;
  /** When the provider could take calls. */
  readonly readyAt: number | null;
  readonly endedAt: number | null;
  /** The first line on stdout, as printed. */
  readonly handshake: string | null;
  /** Whether core sent a client certificate. */
  readonly mutualTls: boolean;
  readonly tls: TlsFacts;
  /** Why the relay could not connect the two sides. */
  readonly error: string | null;
}

export interface Call {
  readonly id: number;
  readonly session: number;
  readonly launch: number;
  readonly provider: string;
  readonly method: Method;
  /** The resource type, action or function, or the empty string. */
  readonly typeName: string;
  readonly startedAt: number;
  readonly endedAt: number | null;
  /** A gRPC status name, `PENDING` or `DROPPED`. */
  readonly status: string;
  readonly statusMessage: string;
  readonly requestBytes: number;
  readonly responseBytes: number;
  /** Whether the answer holds an error diagnostic. */
  readonly failed: boolean;
  readonly story: number | null;
  readonly step: StoryStep | null;
  readonly address: string | null;
  /** The call could as well belong to an identical instance, so it has no address. */
  readonly ambiguous: boolean;
  /** The worst finding that involves the call. */
  readonly severity: Severity | null;
}

/** Why a call is `DROPPED`. */
export const DROPPED_BY = {
  core: "core closed the connection",
  provider: "the provider closed the connection",
} as const;

export function durationOf({ startedAt, endedAt }: Pick<Call, "startedAt" | "endedAt">): number | null {
  return endedAt === null ? null : endedAt - startedAt;
}

/** A call's messages, decoded. A unary side has one, or none if it never came. */
export interface DecodedCall extends Readonly<Record<Side, readonly Value[]>> {
  readonly call: Call;
  readonly context: CallContext;
}

/** One MessagePack value of a call, byte by byte. */
export interface AnnotatedValue {
  readonly side: Side;
  /** The field of the message that holds the value. */
  readonly field: Path;
  /** `data` is absent where the bytes are masked. */
  readonly rows: readonly (Annotation & { readonly data?: Uint8Array })[];
}

export type OutputStream = "stdout" | "stderr";

/** A run of whole lines that a provider printed. */
export interface OutputChunk {
  readonly stream: OutputStream;
  readonly at: number;
  readonly text: string;
}

/** A resource instance in a state or plan file. */
export interface Instance {
  readonly address: string;
  readonly typeName: string;
  readonly provider: string;
  /** Whether `attributes` is a planned value, not a stored one. */
  readonly planned: boolean;
  readonly attributes: Value;
  /** The paths that core marks sensitive. */
  readonly sensitive: readonly Path[];
}

/** What a state or plan file said at the start or end of a session, or when a user supplied it later. */
export interface Snapshot {
  readonly session: number | null;
  readonly moment: "start" | "end";
  readonly kind: "state" | "plan";
  /** A hash of the file. */
  readonly digest: string;
  readonly instances: () => readonly Instance[];
}

/** Text that must not be shown. */
export interface SecretRecord {
  readonly text: string;
  readonly reason: string;
  /** Where core marks it, as `placeName` writes that. */
  readonly place?: string;
}

/** The members of a call that has no place in a story. */
export const UNLINKED: Pick<Call, "story" | "step" | "address" | "ambiguous" | "severity"> = {
  story: null,
  step: null,
  address: null,
  ambiguous: false,
  severity: null,
};
