/** The public library. docs/library.md has examples. */

export type { Rule } from "./analysis/rules/index.js";
export { TfwireError } from "./errors.js";
// Recordings and fixtures
export { type OpenOptions, openRecording } from "./fixture/open.js";
// Addons
export type { Addon, CallInFlight } from "./inject/addon-api.js";
export type { Blame, Finding, Severity, Story } from "./model/findings.js";
export type { Injection } from "./model/injection.js";
export type { CallScope, Recording } from "./model/recording.js";
export type { Call, DecodedCall, Launch, Session } from "./model/records.js";
// Talking to a provider
export { type ClientOptions, ProviderClient } from "./plugin/client.js";
export { type Build, resolveBuild } from "./plugin/install.js";
export type { Block, Member } from "./protocol/block.js";
export { type Diagnostic, diagnosticsIn } from "./protocol/diagnostics.js";
export type { ProviderSchema, Schema } from "./protocol/schema.js";
export { type ServedFixture, type ServeOptions, serveFixture } from "./replay/serve.js";
export type { Unmatched } from "./replay/unmatched.js";
// Values
export { type Change, diff } from "./values/diff.js";
export { same } from "./values/equality.js";
export { decodeMsgpack } from "./values/msgpack-decode.js";
export { encodeMsgpack } from "./values/msgpack-encode.js";
export { formatNotation } from "./values/notation.js";
export { formatPath, type Path, parsePath } from "./values/path.js";
export { exact, type Plain, toValue } from "./values/plain.js";
export { parseType, type Type } from "./values/type.js";
export { get, textOf, UNKNOWN, type Value, valueAt } from "./values/value.js";
// Verifying a build
export type { ApplyPreview, PlannedAction, StandingObject } from "./verify/apply-preview.js";
export type { UnsentCalls } from "./verify/live-calls.js";
export type { JudgedFault } from "./verify/outcome.js";
export type { Verification, VerifyOptions } from "./verify/verification.js";
export { verifyFixture } from "./verify/verify.js";
