// Loaded into the pi that works on one step of a chart. It takes prompts from the runner and gives pi `finish`.

import { connect } from "node:net";
import type { ExtensionAPI, ExtensionContext, ToolDefinition } from "@earendil-works/pi-coding-agent";
import type { FromStep, ToStep } from "./agents.ts";
import { listen, send } from "./lines.ts";

export default async function step(pi: ExtensionAPI): Promise<void> {
  const socket = connect(process.env.TAU_CHART_STEP ?? "");
  const tell = (message: FromStep): void => send(socket, message);
  const answers: ((value: unknown) => void)[] = [];
  const ask = (message: FromStep): Promise<unknown> => {
    tell(message);
    return new Promise((resolve) => answers.push(resolve));
  };
  let ctx: ExtensionContext | undefined;
  listen<ToStep>(socket, (message) => {
    if (message.kind === "answer") answers.shift()?.(message.value);
    else pi.sendUserMessage(message.text, { deliverAs: "steer" });
  });
  // Without a runner nobody would take the result.
  const orphaned = (): void => void process.kill(process.pid, "SIGTERM");
  socket.on("close", orphaned);

  pi.registerTool({
    name: "finish",
    label: "Finish",
    description: "Hands in the result of this step of the workflow. Call it once, when the work is done.",
    parameters: (await ask({ kind: "schema" })) as ToolDefinition["parameters"],
    execute: async (_, params) => {
      const errors = (await ask({ kind: "finish", params })) as string[];
      if (errors.length > 0) throw new Error(errors.join("\n"));
      return { content: [{ type: "text", text: "The result was handed in." }], details: params, terminate: true };
    },
  });
  pi.on("session_start", (_, started) => {
    ctx = started;
    tell({ kind: "ready" });
  });
  pi.on("session_shutdown", () => void socket.off("close", orphaned).destroy());
  pi.on("input", ({ source }) => void (source === "interactive" && tell({ kind: "typed" })));
  pi.on("turn_start", () => tell({ kind: "turn" }));
  pi.on("message_update", ({ assistantMessageEvent: event }) => {
    if (event.type === "text_delta" || event.type === "thinking_delta") tell({ kind: event.type, text: event.delta });
  });
  pi.on("tool_execution_start", ({ toolName, args }) => tell({ kind: "tool", name: toolName, args }));
  pi.on("tool_execution_end", () => tell({ kind: "tool" }));
  pi.on("message_end", ({ message }) => {
    if (message.role !== "assistant") return;
    tell({
      kind: "said",
      text: message.content.map((part) => (part.type === "text" ? part.text : "")).join(""),
      error: message.stopReason === "error" ? (message.errorMessage ?? "the model failed") : undefined,
      tokens: message.usage.totalTokens,
      model: ctx?.model && `${ctx.model.provider}/${ctx.model.id}`,
    });
  });
  pi.on("agent_settled", ({ aborted }) => tell({ kind: "settled", aborted }));
}
