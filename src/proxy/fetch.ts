import { once } from "node:events";
import { connect } from "node:http2";
import type { Socket } from "node:net";
import { Deframer, frame } from "../protocol/framing.js";

/** Makes one gRPC call with an empty request, closes the socket, and returns the answer's messages. */
export async function fetchMessages(socket: Socket, path: string): Promise<Buffer[]> {
  const session = connect("http://localhost", { createConnection: () => socket });
  try {
    const stream = session.request({
      ":method": "POST",
      ":path": path,
      "content-type": "application/grpc",
      te: "trailers",
    });
    session.on("error", (error) => stream.destroy(error));
    const deframer = new Deframer();
    const messages: Buffer[] = [];
    stream.on("data", (chunk: Buffer) => messages.push(...deframer.push(chunk).flatMap(({ data }) => data ?? [])));
    stream.end(frame(Buffer.alloc(0)));
    await once(stream, "close");
    return messages;
  } finally {
    session.destroy();
  }
}
