import type { ChannelOptions } from "@grpc/grpc-js";

/** For both clients and servers. */
export const GRPC_OPTIONS: ChannelOptions = {
  // gRPC's default limit is 4 MiB, and schemas and states can be larger.
  "grpc.max_receive_message_length": -1,
  "grpc.max_send_message_length": -1,
  // Both ends are on this machine, so the user's HTTP proxy must not be used.
  "grpc.enable_http_proxy": 0,
  // Channelz collects statistics that tfwire never reads.
  "grpc.enable_channelz": 0,
  "grpc.enable_retries": 0,
};

/** The serializer and deserializer for grpc-js. It handles only bytes, because `protocol/` encodes and decodes them. */
export function passBytes(message: Buffer): Buffer {
  return message;
}
