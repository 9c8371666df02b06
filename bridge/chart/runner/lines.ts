// JSON objects, one a line, on a socket.

import type { Socket } from "node:net";

// JSON.stringify writes half a surrogate pair as an escape, which is no text to any other language.
const wellFormed = (_: string, value: unknown): unknown => (typeof value === "string" ? value.toWellFormed() : value);

export const describe = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export function send(socket: Socket | undefined, message: unknown): void {
  socket?.write(`${JSON.stringify(message, wellFormed)}\n`);
}

export function listen<Message>(socket: Socket, hear: (message: Message) => unknown): void {
  let partial = "";
  // An error is followed by `close`, which is what callers act on.
  socket.on("error", () => {});
  socket.setEncoding("utf8").on("data", (chunk: string) => {
    const lines = chunk.split("\n");
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? "";
    for (const line of lines) hear(JSON.parse(line) as Message);
  });
}
