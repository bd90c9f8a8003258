/** The shape of a fixture file. docs/fixture.schema.json is generated from it. */
import { z } from "zod";
import { DROPPED, PENDING, STATUSES } from "../protocol/status.js";

export const FIXTURE_FORMAT = "tfwire-fixture";
export const FIXTURE_VERSION = 1;

/** Members that hold Terraform values. They are read apart from the rest, with their numbers exact. */
export const VALUE_MEMBERS: ReadonlySet<string> = new Set(["request", "response", "answers"]);

const id = z.int().positive();
const offset = z.number().describe("Milliseconds after the start of the session.");
const duration = z.number().nonnegative().optional().describe("Absent if it never ended.");
const exit = { exit_status: z.int().optional(), signal: z.string().optional() };
const tlsLeg = z.strictObject({ version: z.string(), cipher: z.string(), alpn: z.string(), peer_key: z.string() });
const message = z
  .unknown()
  .optional()
  .describe(
    "A message by its protobuf field names, or an array of them for a stream. Attributes that are left out are null.",
  );

const call = z.strictObject({
  id: id.optional().describe("Calls happened in the order of their ids. One without an id comes after all others."),
  method: z.string().describe("Protocol 6's name, or the whole gRPC path of a method that tfwire does not know."),
  address: z.string().optional(),
  start_ms: offset.default(0),
  duration_ms: duration,
  status: z.enum([...STATUSES, PENDING, DROPPED]).default("OK"),
  status_message: z.string().optional(),
  request: message,
  response: message,
});

const launch = z.strictObject({
  id,
  provider: z.string(),
  protocol: z.literal([5, 6]),
  schema: z.string().optional().describe("A key of `schemas`."),
  binary: z.string().optional().describe("Absent for a provider that was already running."),
  version: z.string().optional(),
  start_ms: offset.default(0),
  ready_ms: offset.optional(),
  duration_ms: duration,
  handshake: z.string().optional(),
  tls: z
    .strictObject({ core: tlsLeg.optional(), provider: tlsLeg.optional() })
    .optional()
    .describe("Absent if core asked for plaintext."),
  ...exit,
  error: z.string().optional(),
  stderr: z.string().optional().describe("What a provider that failed printed, less its log lines."),
  calls: z.array(call),
});

const session = z.strictObject({
  id,
  command: z.array(z.string()),
  directory: z.string().default(".").describe("Relative to the directory that holds those of all sessions."),
  workspace: z.string().default("default"),
  core_version: z.string().optional(),
  started_at: z.iso.datetime({ offset: true }),
  duration_ms: duration,
  ...exit,
  gap: z.string().optional(),
  launches: z.array(launch),
});

const ignoreRule = z.strictObject({
  type: z.string().default("*").describe("A resource type or function, `provider` for provider settings, or `*`."),
  path: z.string().describe('An attribute path such as .tags["built"]. [*] stands for any element or key.'),
});

export const FIXTURE_SHAPE = z
  .strictObject({
    $schema: z.string().optional(),
    format: z.literal(FIXTURE_FORMAT),
    version: z.literal(FIXTURE_VERSION),
    masked: z.boolean().describe("False if it was exported with --reveal."),
    ignore: z.array(ignoreRule).default([]).describe("Values that replay does not compare."),
    sessions: z.array(session),
    schemas: z.record(
      z.string(),
      z.strictObject({ answers: z.unknown().describe("Schema answers by method, with only what the calls use.") }),
    ),
  })
  .meta({ title: "tfwire fixture" });

export type FixtureFile = z.output<typeof FIXTURE_SHAPE>;
export type SessionEntry = FixtureFile["sessions"][number];
export type LaunchEntry = SessionEntry["launches"][number];
export type CallEntry = LaunchEntry["calls"][number];
