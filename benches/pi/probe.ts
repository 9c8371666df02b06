// A pi extension that makes `bash` do nothing and times each call, from its first event to its saved result.

import { writeFileSync } from "node:fs";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

export default function probe(pi: ExtensionAPI): void {
  const times: number[] = [];
  let began = 0;
  pi.registerTool({
    name: "bash",
    label: "bash",
    description: "Does nothing",
    parameters: { type: "object", properties: { command: { type: "string" } } },
    execute: async () => ({ content: [{ type: "text", text: "ok" }], details: null }),
  });
  pi.on("tool_execution_start", () => {
    began = performance.now();
  });
  pi.on("message_end", ({ message }) => {
    if (message.role === "toolResult") times.push(performance.now() - began);
  });
  pi.on("session_shutdown", () => writeFileSync("times.json", JSON.stringify(times)));
}
