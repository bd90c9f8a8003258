/** Builds sessions, launches, calls and stories from masked fields. masked.ts says why each field is named. */

import type { SourceLine } from "../model/configuration.js";
import type { CoreFact } from "../model/core-log.js";
import type { Story } from "../model/findings.js";
import type { Injection } from "../model/injection.js";
import {
  asProviderSaw,
  type Call,
  type DecodedCall,
  type Launch,
  type Session,
  type TlsLeg,
} from "../model/records.js";
import type { Subject } from "../model/subject.js";
import type { TestStep } from "../model/tests.js";
import { type Masked, type MaskedFields, notSecret } from "./masked.js";
import type { Masker } from "./masker.js";

/** A quoted instance key in an address. The closing quote is optional so that a match never backtracks. */
const INSTANCE_KEY = /"(?:[^"\\]|\\.)*"?/g;

function maskOptional(masker: Masker, text: string | null): Masked<string> | null {
  return text === null ? null : masker.text(text);
}

/** Masks only the instance keys, which are data. The rest of an address is names from the configuration. */
export function maskAddress(masker: Masker, address: string): Masked<string> {
  return notSecret(address.replace(INSTANCE_KEY, (key) => masker.text(key)));
}

/** The name of the program itself is kept: a password of `postgres` must not mask `terraform-provider-postgresql`. */
function maskProgram(masker: Masker, path: string): Masked<string> {
  const nameStart = path.lastIndexOf("/") + 1;
  return notSecret(masker.text(path.slice(0, nameStart)) + path.slice(nameStart));
}

function maskSource(masker: Masker, { file, line }: SourceLine): MaskedFields<SourceLine> {
  return { file: masker.text(file), line };
}

export function maskTest(masker: Masker, { name, step }: TestStep): MaskedFields<TestStep> {
  return { name: masker.text(name), step: typeof step === "string" ? masker.text(step) : step };
}

export function maskSubject(masker: Masker, { address, likelyAddress, source, test }: Subject): MaskedFields<Subject> {
  return {
    address: address === null ? null : maskAddress(masker, address),
    likelyAddress: likelyAddress === null ? null : maskAddress(masker, likelyAddress),
    source: source && maskSource(masker, source),
    test: test && maskTest(masker, test),
  };
}

export function maskSession(masker: Masker, session: Session): MaskedFields<Session> {
  return {
    id: session.id,
    run: notSecret(session.run),
    command: session.command.map((word, index) => (index === 0 ? maskProgram(masker, word) : masker.text(word))),
    directory: masker.text(session.directory),
    workspace: masker.text(session.workspace),
    coreName: session.coreName,
    coreVersion: notSecret(session.coreVersion),
    test: session.test && maskTest(masker, session.test),
    startedAt: session.startedAt,
    endedAt: session.endedAt,
    exitCode: session.exitCode,
    signal: notSecret(session.signal),
    live: session.live,
    gap: maskOptional(masker, session.gap),
  };
}

function maskTlsLeg(leg: TlsLeg | undefined): MaskedFields<TlsLeg> | undefined {
  if (!leg) return undefined;
  const { version, cipher, alpn, peerKey } = leg;
  return { version: notSecret(version), cipher: notSecret(cipher), alpn: notSecret(alpn), peerKey: notSecret(peerKey) };
}

export function maskLaunch(masker: Masker, launch: Launch): MaskedFields<Launch> {
  return {
    id: launch.id,
    session: launch.session,
    provider: notSecret(launch.provider),
    binary: launch.binary === null ? null : maskProgram(masker, launch.binary),
    version: notSecret(launch.version),
    startedAt: launch.startedAt,
    readyAt: launch.readyAt,
    endedAt: launch.endedAt,
    handshake: maskOptional(masker, launch.handshake),
    mutualTls: launch.mutualTls,
    tls: { core: maskTlsLeg(launch.tls.core), provider: maskTlsLeg(launch.tls.provider) },
    exitCode: launch.exitCode,
    signal: notSecret(launch.signal),
    error: maskOptional(masker, launch.error),
    usage: launch.usage,
  };
}

function maskInjection(masker: Masker, { kind, description, path, waitedMs }: Injection): MaskedFields<Injection> {
  return {
    kind,
    description: masker.text(description),
    path: path === undefined ? undefined : masker.text(path),
    waitedMs,
  };
}

export function maskCall(masker: Masker, call: Call): MaskedFields<Call> {
  return {
    id: call.id,
    session: call.session,
    launch: call.launch,
    provider: notSecret(call.provider),
    method: call.method,
    typeName: notSecret(call.typeName),
    startedAt: call.startedAt,
    endedAt: call.endedAt,
    status: notSecret(call.status),
    statusMessage: masker.text(call.statusMessage),
    requestBytes: call.requestBytes,
    responseBytes: call.responseBytes,
    failed: call.failed,
    story: call.story,
    step: call.step,
    ambiguous: call.ambiguous,
    severity: call.severity,
    injections: call.injections?.map((injection) => maskInjection(masker, injection)),
    ...maskSubject(masker, call),
  };
}

export function maskDecodedCall(masker: Masker, decoded: DecodedCall): MaskedFields<DecodedCall> {
  const { method, schemas, typeName } = decoded.context;
  const { providerSide } = decoded;
  return {
    call: maskCall(masker, decoded.call),
    context: { method, schemas, typeName: notSecret(typeName) },
    request: masker.messages(decoded, "request"),
    response: masker.messages(decoded, "response"),
    providerSide: providerSide && {
      request: providerSide.request && masker.messages(asProviderSaw(decoded), "request"),
      response: providerSide.response && masker.messages(asProviderSaw(decoded), "response"),
    },
  };
}

export function maskStory(masker: Masker, story: Story): MaskedFields<Story> {
  const lifecycle = Object.entries(story.lifecycle).map(([name, text]) => [name, maskAddress(masker, text)] as const);
  return {
    id: story.id,
    provider: notSecret(story.provider),
    typeName: notSecret(story.typeName),
    mode: story.mode,
    references: story.references.map((reference) => maskAddress(masker, reference)),
    lifecycle: Object.fromEntries(lifecycle),
    hasMarks: story.hasMarks,
    directory: masker.text(story.directory),
    workspace: masker.text(story.workspace),
    candidates: story.candidates.map((candidate) => maskAddress(masker, candidate)),
    ambiguous: story.ambiguous,
    sessions: story.sessions,
    callCount: story.callCount,
    lastStep: story.lastStep,
    severity: story.severity,
    ...maskSubject(masker, story),
  };
}

export function maskCoreFact(masker: Masker, fact: CoreFact): MaskedFields<CoreFact> {
  const { at } = fact;
  const address = maskAddress(masker, "address" in fact ? fact.address : "");
  switch (fact.kind) {
    case "walk":
      return { kind: fact.kind, at, walk: fact.walk };
    case "begin":
    case "end":
      return { kind: fact.kind, at, address };
    case "step":
      return { kind: fact.kind, at, address, step: fact.step, action: notSecret(fact.action) };
    case "change":
      return { kind: fact.kind, at, address, action: notSecret(fact.action) };
    case "move":
      return {
        kind: fact.kind,
        at,
        moved: fact.moved,
        from: maskAddress(masker, fact.from),
        to: maskAddress(masker, fact.to),
      };
    case "error":
      return { kind: fact.kind, at, address, summary: masker.text(fact.summary), isOfBlock: fact.isOfBlock };
    case "tolerated":
      return { kind: fact.kind, at, address, summary: masker.text(fact.summary) };
    case "source":
      return { kind: fact.kind, at, address, source: maskSource(masker, fact.source) };
    case "references":
      return { kind: fact.kind, at, address, references: fact.references.map((each) => maskAddress(masker, each)) };
    case "test":
      return {
        kind: fact.kind,
        at,
        file: masker.text(fact.file),
        run: fact.run === undefined ? undefined : masker.text(fact.run),
      };
    case "run begin":
    case "run end":
      return { kind: fact.kind, at, file: masker.text(fact.file), run: masker.text(fact.run) };
  }
}
