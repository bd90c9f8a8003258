/** What a recording holds: sessions, their provider launches, and the calls made to those. */

import type { Method } from "../protocol/methods.js";
import type { CallContext, Side } from "../protocol/slots.js";
import { PENDING } from "../protocol/status.js";
import type { Annotation } from "../values/msgpack-decode.js";
import type { Path } from "../values/path.js";
import type { Value } from "../values/value.js";
import type { Severity, StoryStep } from "./findings.js";
import type { Injection } from "./injection.js";
import { NO_SUBJECT, type Subject } from "./subject.js";
import type { TestStep } from "./tests.js";

/** How a process ended. Both are null while it runs, and if tfwire did not see it end. */
export interface Exit {
  readonly exitCode: number | null;
  readonly signal: string | null;
}

export const CORE_NAMES = ["terraform", "opentofu"] as const;
export type CoreName = (typeof CORE_NAMES)[number];

/** The traffic of one core command. Times are milliseconds since the epoch. */
export interface Session extends Exit {
  readonly id: number;
  /** Shared by the sessions of one `tfwire run`. */
  readonly run: string | null;
  readonly command: readonly string[];
  readonly directory: string;
  readonly workspace: string;
  /** Which CLI it was, by its own word. The name of its file may differ. */
  readonly coreName: CoreName | null;
  readonly coreVersion: string | null;
  /** The Go acceptance test that ran the command. In `terraform test`, each call has its own. */
  readonly test: TestStep | null;
  readonly startedAt: number;
  readonly endedAt: number | null;
  /** Whether a recorder is still writing it. */
  readonly live: boolean;
  /** What was not recorded, and why. */
  readonly gap: string | null;
}

/** What was negotiated on one TLS connection. */
export interface TlsLeg {
  readonly version: string;
  readonly cipher: string;
  readonly alpn: string;
  /** The other side's key, such as `P-521`. */
  readonly peerKey: string;
}

/** The proxy's connections to core and to the provider. One that does not use TLS is absent. */
export interface TlsFacts {
  readonly core?: TlsLeg;
  readonly provider?: TlsLeg;
}

/** What a provider's process has used. */
export interface Usage {
  /** On all cores, in user and kernel mode, with the child processes that have ended. */
  readonly cpuMs: number;
  readonly peakMemoryBytes: number;
}

/** One provider process, or one connection to a provider that was already running. */
export interface Launch extends Exit {
  readonly id: number;
  readonly session: number;
  readonly provider: string;
  readonly binary: string | null;
  readonly version: string | null;
  readonly startedAt: number;
  /** When the provider was ready for calls. */
  readonly readyAt: number | null;
  readonly endedAt: number | null;
  /** The first line on stdout, as printed. */
  readonly handshake: string | null;
  /** Whether core sent a client certificate. */
  readonly mutualTls: boolean;
  readonly tls: TlsFacts;
  /** Why the proxy could not connect core to the provider. */
  readonly error: string | null;
  /** Null while the process runs, and if tfwire could not measure it. */
  readonly usage: Usage | null;
}

/** One gRPC call from core to a provider, without its messages. */
export interface Call extends Subject {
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
  /** Whether the response has an error diagnostic. */
  readonly failed: boolean;
  /** The id of the story that the call belongs to: the calls about one resource instance. */
  readonly story: number | null;
  readonly step: StoryStep | null;
  /** Whether the call could belong to any of several identical instances. It then has no address. */
  readonly ambiguous: boolean;
  /** The severity of the worst finding that involves the call. */
  readonly severity: Severity | null;
  /** What tfwire did to the call, in order. It is absent for a call that passed untouched. */
  readonly injections?: readonly Injection[];
}

/** The call that crashed a provider. */
export interface KnownCulprit {
  readonly call: number;
  /** False if the provider's log proves it. */
  readonly guess: boolean;
}

/** The status messages of a call that is `DROPPED`. */
export const DROPPED_BY = {
  core: "core closed the connection",
  provider: "the provider closed the connection",
} as const;

/** The status message of a call that core gave up on. A provider can also answer with the status `CANCELLED`. */
export const CANCELLED_BY_CORE = "core cancelled the call";

/** Whether a call was answered without an error. */
export function hasSucceeded({ status, failed }: Call): boolean {
  return status === "OK" && !failed;
}

/** In milliseconds, or null if it has not ended. */
export function durationOf({ startedAt, endedAt }: Pick<Call, "startedAt" | "endedAt">): number | null {
  return endedAt === null ? null : endedAt - startedAt;
}

/**
 * A call's messages as core sent and received them, decoded. A side that is not a stream has one message, or none if it
 * was never sent.
 */
export interface DecodedCall extends Readonly<Record<Side, readonly Value[]>> {
  readonly call: Call;
  readonly context: CallContext;
  /** Where tfwire changed a message: the request that the provider got, and the response that it gave. */
  readonly providerSide?: Readonly<Partial<Record<Side, readonly Value[]>>>;
}

/** The call with the provider's own request and response. */
export function asProviderSaw({ providerSide, ...asCoreSaw }: DecodedCall): DecodedCall {
  const { request = asCoreSaw.request, response = asCoreSaw.response } = providerSide ?? {};
  return { ...asCoreSaw, request, response };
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

/** One or more whole lines that a provider printed. */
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

/** The contents of a state or plan file at the start or end of a session, or when a user supplied it later. */
export interface Snapshot {
  readonly session: number | null;
  readonly moment: "start" | "end";
  readonly kind: "state" | "plan";
  /** A hash of the file. */
  readonly digest: string;
  readonly instances: () => readonly Instance[];
}

/** Text that must not be shown, or that helps to decide what must not be. secrets/reasons.ts has the special cases. */
export interface SecretRecord {
  readonly text: string;
  readonly reason: string;
  /** Where core marks the text sensitive. Its form depends on the reason. */
  readonly place?: string;
  /** What the configuration makes it from, such as `var.password`. */
  readonly origin?: string;
  /** Names the set of blocks that mark the place. The record holds only if its call is of one of those. */
  readonly blocks?: string;
  /** The text cut into open and secret pieces by turns. The first and the last are open, and may be empty. */
  readonly pieces?: readonly string[];
  /** The call that it was first found in, and that call's address if it is certain. */
  readonly call?: number;
  readonly address?: string;
}

/** A name that stands at a place which nothing marks. */
export interface OpenText {
  readonly text: string;
  /** For an object's identifier, the first call that returned it. It is absent for a name in a configuration. */
  readonly returnedBy?: number;
}

/** The values of these members for a call that belongs to no story. */
export const UNLINKED: Pick<Call, keyof Subject | "story" | "step" | "ambiguous" | "severity"> = {
  ...NO_SUBJECT,
  story: null,
  step: null,
  ambiguous: false,
  severity: null,
};

/** A call that is on its way has no id or times, but masking and filters need it in the form of a recorded one. */
export function unrecordedCall(provider: string, { method, typeName }: CallContext): Call {
  return {
    ...UNLINKED,
    id: 0,
    session: 0,
    launch: 0,
    provider,
    method,
    typeName,
    startedAt: 0,
    endedAt: null,
    status: PENDING,
    statusMessage: "",
    requestBytes: 0,
    responseBytes: 0,
    failed: false,
  };
}
