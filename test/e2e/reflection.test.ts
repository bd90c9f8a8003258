/** Compares proto/ with the descriptors that real providers serve by gRPC reflection. */
import descriptor from "protobufjs/ext/descriptor.js";
import { expect, test } from "vitest";
import { providerBinary } from "../../scripts/toolbox.js";
import { Channel } from "../../src/plugin/channel.js";
import { launchPlugin } from "../../src/plugin/launch.js";
import { ENUMS, MESSAGES, RPCS } from "../../src/protocol/descriptors.generated.js";
import { fieldData, readFields, writeFields } from "../../src/protocol/protobuf.js";

/** The descriptors of the files that declare `symbols`, without Google's own. */
async function reflect(binary: string, symbols: string[]) {
  const plugin = launchPlugin(binary);
  const { handshake } = await plugin.started;
  const channel = new Channel(handshake, undefined);
  // Field 4 asks for the file that holds a symbol, and field 4 of the answer lists files.
  const { messages } = await channel.send(
    "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo",
    symbols.map((symbol) => writeFields([[4, Buffer.from(symbol)]])),
  );
  channel.close();
  await plugin.stop();
  const files = messages.flatMap((message) =>
    readFields(fieldData(readFields(message), 4)).map(({ data }) => descriptor.FileDescriptorProto.decode(data)),
  );
  return files
    .map((file) => descriptor.FileDescriptorProto.toObject(file, { enums: String, arrays: true }))
    .filter((file) => !file.package.startsWith("google"));
}

function* messagesOf(scope: string, list) {
  for (const message of list) {
    yield [`${scope}.${message.name}`, message];
    yield* messagesOf(`${scope}.${message.name}`, message.nestedType);
  }
}

/** Upstream copies disagree on these names, which are not on the wire. */
const RENAMED = { ValidateStateStoreConfig: "ValidateStateStore", EphemeralResourceMetadata: "EphemeralMetadata" };
const ourName = (name: string) => name.replace(/^\./, "").replace(/\w+/g, (word) => RENAMED[word] ?? word);

const typeOf = (field) => (field.typeName ? ourName(field.typeName) : field.type.replace("TYPE_", "").toLowerCase());

/** A field of a served descriptor, in the form of descriptors.generated.ts. */
function asOurField(field, messages) {
  const id = field.number;
  const entry = messages.get(field.typeName?.slice(1));
  if (entry?.options?.mapEntry) return { id, type: typeOf(entry.field[1]), label: "map" };
  if (field.label === "LABEL_REPEATED") return { id, type: typeOf(field), label: "repeated" };
  return { id, type: typeOf(field), label: field.oneofIndex === undefined ? undefined : "optional" };
}

test.each([
  ["random", "3.9.0", ["tfplugin5.Provider", "plugin.GRPCStdio", "plugin.GRPCBroker", "plugin.GRPCController"]],
  ["restapi", "3.0.0", ["tfplugin6.Provider"]],
  ["kubernetes", "3.1.0", ["tfplugin6.Provider"]],
])("%s %s", async (name, version, symbols) => {
  const files = await reflect(providerBinary(name, version), symbols);
  const messages = new Map(files.flatMap((file) => [...messagesOf(file.package, file.messageType)]));
  const shape = (field) => asOurField(field, messages);

  expect(messages.size).toBeGreaterThan(80);
  for (const [full, message] of [...messages].filter(([, each]) => !each.options?.mapEntry)) {
    const known = MESSAGES[ourName(full)]?.map(({ id, type, label }) => ({ id, type, label }));
    expect(known, full).toEqual(expect.arrayContaining(message.field.map(shape)));
    for (const { name: short, value } of message.enumType)
      expect(ENUMS[ourName(`${full}.${short}`)], short).toMatchObject(
        Object.fromEntries(value.map((each) => [each.number, each.name])),
      );
  }
  for (const file of files) {
    for (const service of file.service) {
      for (const method of service.method) {
        const expected = {
          // This is the name that tfwire gives the method, which the descriptors do not have.
          name: expect.any(String),
          request: ourName(method.inputType),
          response: ourName(method.outputType),
          requestStream: method.clientStreaming ?? false,
          responseStream: method.serverStreaming ?? false,
        };
        expect(RPCS[`/${file.package}.${service.name}/${method.name}`], method.name).toEqual(expected);
      }
    }
  }
});
