import type { ChannelOptions } from "@grpc/grpc-js";

/** No 4 MiB limit, no proxy between two local processes, and no bookkeeping that nobody reads. */
export const GRPC_OPTIONS: ChannelOptions = {
  "grpc.max_receive_message_length": -1,
  "grpc.max_send_message_length": -1,
  "grpc.enable_http_proxy": 0,
  "grpc.enable_channelz": 0,
  "grpc.enable_retries": 0,
};

/** Messages are encoded and decoded by `protocol/`, so gRPC sees only bytes. */
export const asIs = (message: Buffer): Buffer => message;
