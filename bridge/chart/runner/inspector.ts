// The engine's models of a chart and of a run, and its browser inspector.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { type ChartAst, inspectChartAst } from "@surprisal/hyperchart";
import { hyperchartRunFromInspectResult } from "@surprisal/hyperchart/host";
import * as inspect from "@surprisal/hyperchart/inspect";
import * as runtime from "@surprisal/hyperchart/runtime";
import { queueLiveSessionSteering } from "@surprisal/hyperchart/sessions";
import { frontMatter } from "./definitions.ts";
import { describe } from "./lines.ts";

export type Agents = { agentDirs: string[]; modelRoles: Record<string, string>; toolsets: Record<string, string[]> };
export type Subject = { ast: ChartAst; chartPath: string; agents: Agents; run?: { runDir: string; branchId: string } };

type Steering = Record<"runDir" | "branchId" | "actionKey" | "message", string>;
type Run = ReturnType<typeof hyperchartRunFromInspectResult>;
type Message = Parameters<typeof inspect.combineToolLifecycle>[0][number];
type Part = { type: string; text?: string; thinking?: string; id?: string; name?: string; arguments?: unknown };
type Said = { role: string; content?: string | Part[]; toolName?: string; toolCallId?: string; isError?: boolean };
type Entry = { id: string; timestamp: string; message?: Said };

const defaults = ({ agents }: Subject): ReturnType<typeof runtime.createAgentDefaultsResolver> =>
  runtime.createAgentDefaultsResolver(agents.agentDirs, frontMatter, agents);

/** A last line without its newline is still being written, or never will be. */
const wholeLines = (file: string): string[] => readFileSync(file, "utf8").split("\n").slice(0, -1).filter(Boolean);

function messagesOf(line: string): Message[] {
  let entry: Entry;
  try {
    entry = JSON.parse(line) as Entry;
  } catch {
    // pi appends after a torn line.
    return [];
  }
  const { role, content = [], toolName, toolCallId, isError } = entry.message ?? { role: "" };
  const parts: Part[] = typeof content === "string" ? [{ type: "text", text: content }] : content;
  const [id, timestamp, cut] = [entry.id, Date.parse(entry.timestamp), inspect.truncateTranscriptText];
  if (role === "toolResult") {
    const toolOutput = cut(parts.map((part) => part.text ?? "").join("\n"));
    const toolStatus = isError ? "error" : "completed";
    return [{ id, timestamp, role: "tool", toolName, toolCallId, toolOutput, toolStatus, isError }];
  }
  if (role !== "user" && role !== "assistant") return [];
  return parts.map((part, index): Message => {
    const base = { id: `${id}:${index}`, timestamp };
    if (part.type === "thinking") return { ...base, role: "reasoning", text: cut(part.thinking ?? "") };
    if (part.type !== "toolCall") return { ...base, role, text: cut(part.text ?? `[${part.type}]`) };
    const toolInput = cut(JSON.stringify(part.arguments ?? {}, null, 2));
    return { ...base, role: "tool", toolName: part.name, toolCallId: part.id, toolInput, toolStatus: "running" };
  });
}

const readTranscript: typeof inspect.readNeutralSessionTranscript = (sessionsDir, sessionFile, options) => {
  const file = sessionFile && inspect.resolveContainedSessionFile(sessionsDir, sessionFile);
  if (!file) return undefined;
  return (
    inspect.readNeutralSessionTranscript(sessionsDir, sessionFile, options) ??
    inspect.limitTranscriptMessages(inspect.combineToolLifecycle(wholeLines(file).flatMap(messagesOf)), options)
  );
};

export function chartModel(subject: Subject): ReturnType<typeof inspectChartAst> {
  return inspectChartAst(subject.ast, { chartPath: subject.chartPath, agentDefaults: defaults(subject) });
}

export async function runModel(subject: Subject, includeTranscripts: boolean): Promise<Run> {
  if (!subject.run) return hyperchartRunFromInspectResult(chartModel(subject));
  const { runDir, branchId } = subject.run;
  // The engine cuts an unfinished line off a log that it opens to read, even one that a runner is still writing.
  const lines = wholeLines(join(runDir, "log.jsonl"));
  const journal = runtime.validateAndProjectJournal(lines.map((line) => JSON.parse(line)));
  const options = { branchId, includeTranscripts, readTranscript, agentDefaults: defaults(subject) };
  const records = journal.ancestry(branchId);
  return {
    ...(await inspect.hyperchartRunFromRunDir(runDir, { ast: subject.ast, records, ...options })),
    // The engine loses it, and its page then names the project as the workspace.
    branchWorkspace: join(runDir, "workspaces", branchId),
    branches: [...journal.branches.values()].map((branch) => {
      const { name, reason } = branch.metadata ?? {};
      return { branchId: branch.branchId, headSeqId: branch.headSeqId, name, reason };
    }),
    recordTree: journal.records.map((record) => {
      const { seqId, parentId, type, timestamp } = record;
      return { seqId, parentId, branchId: record.branchId, type, timestamp };
    }),
  };
}

/** The runner rewrites its list of sessions in place, so a reader now and then finds it empty. */
export async function steer(request: Steering, tries = 20): Promise<unknown> {
  const { runDir, branchId, actionKey, message } = request;
  try {
    return queueLiveSessionSteering(join(runDir, "sessions"), branchId, actionKey, message).request;
  } catch (error) {
    if (tries === 0 || !describe(error).includes("was not found")) throw error;
    await setTimeout(50);
    return await steer(request, tries - 1);
  }
}

export function view(subject: Subject, openBrowser: boolean, used: () => void): Promise<{ url: string }> {
  const { run, ast } = subject;
  return inspect.openRunInspector({
    runId: run?.runDir ?? ast.id,
    loadRun: () => {
      used();
      return runModel(subject, true);
    },
    steerSession: run && (async (actionKey, message) => void (await steer({ ...run, actionKey, message }))),
    openBrowser: openBrowser ? undefined : () => {},
  });
}
