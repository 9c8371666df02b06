// The engine's models of a chart and of a run, and its browser inspector.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type ChartAst, inspectChartAst } from "@surprisal/hyperchart";
import { hyperchartRunFromInspectResult } from "@surprisal/hyperchart/host";
import * as inspect from "@surprisal/hyperchart/inspect";
import * as runtime from "@surprisal/hyperchart/runtime";
import { queueLiveSessionSteering } from "@surprisal/hyperchart/sessions";
import { frontMatter } from "./agents.ts";

export type Agents = { agentDirs: string[]; modelRoles: Record<string, string>; toolsets: Record<string, string[]> };
export type Subject = { ast: ChartAst; chartPath: string; agents: Agents; run?: { runDir: string; branchId: string } };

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
  const log = join(runDir, "log.jsonl");
  // The engine cuts a torn line off a log that it opens, even to read it.
  const torn = readFileSync(log).at(-1) !== 0x0a;
  const journal = torn && runtime.validateAndProjectJournal(wholeLines(log).map((line) => JSON.parse(line)));
  const records = journal ? journal.ancestry(branchId) : undefined;
  const options = { branchId, records, includeTranscripts, readTranscript, agentDefaults: defaults(subject) };
  return await inspect.hyperchartRunFromRunDir(runDir, { ast: subject.ast, ...options });
}

export function view(subject: Subject, openBrowser: boolean, used: () => void): Promise<{ url: string }> {
  const { run, ast } = subject;
  return inspect.openRunInspector({
    runId: run?.runDir ?? ast.id,
    loadRun: () => {
      used();
      return runModel(subject, true);
    },
    steerSession:
      run && ((key, text) => void queueLiveSessionSteering(join(run.runDir, "sessions"), run.branchId, key, text)),
    openBrowser: openBrowser ? undefined : () => {},
  });
}
