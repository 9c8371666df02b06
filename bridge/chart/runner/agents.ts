// The engine's executor for agent steps. tau starts and ends each pi; step.ts, inside it, connects back here.

import { existsSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { join } from "node:path";
import * as runtime from "@surprisal/hyperchart/runtime";
import * as sessions from "@surprisal/hyperchart/sessions";
import { definitionOf } from "./definitions.ts";
import { describe, listen, send } from "./lines.ts";

export type ToStep = { kind: "answer"; value: unknown } | { kind: "prompt"; text: string };
export type FromStep =
  | { kind: "schema" | "ready" | "typed" | "turn" }
  | { kind: "finish"; params: unknown }
  | { kind: "text_delta" | "thinking_delta"; text: string }
  | { kind: "tool"; name?: string; args?: unknown }
  | { kind: "said"; text: string; error?: string; tokens: number; model?: string }
  | { kind: "settled"; aborted: boolean };
export type Setting = { agentDirs: string[]; sockets: string; retries: number; tell: (message: unknown) => void };

type Context = Parameters<Parameters<typeof runtime.createHyperchartRunnerController>[1]>[0];
type Effect = Parameters<runtime.AgentExecutor["start"]>[0];
type Emit = Parameters<runtime.AgentExecutor["start"]>[1];
type Event = Parameters<Emit>[0];
/** How a step begins: in which earlier session, if any, and with what words before or in place of the task. */
type Opening = { session?: string; message?: string };

const open = new Map<number, Step>();
let lastId = 0;

/** A step's pi has ended for good. */
export function gone(id: number, error: string): void {
  open.get(id)?.lose(error);
}

/** Nobody is left to end the steps' pi, which go when this process does. */
export function abandon(): void {
  for (const step of open.values()) {
    void step.cancel();
    step.lose("tau's host process ended");
  }
}

class Step {
  readonly effect: Effect;
  readonly finished: Promise<void>;
  private readonly id = ++lastId;
  private readonly context: Context;
  private readonly setting: Setting;
  private readonly sink: { captured: Event | undefined } = { captured: undefined };
  private readonly counts = { turnCount: 0, toolCount: 0, tokenCount: 0 };
  private readonly ended = Promise.withResolvers<void>();
  private readonly stream;
  private turn = Promise.withResolvers<void>();
  private socket?: Socket;
  /** What to say to the next pi that connects. */
  private greeting = "";
  private said?: { text: string; error?: string };
  private takenOver = false;
  private cancelled = false;
  private lost?: string;

  constructor(context: Context, setting: Setting, effect: Effect, emit: Emit, opening: Opening) {
    [this.context, this.setting, this.effect] = [context, setting, effect];
    const { actionUid, action, id } = effect;
    const { sessionsDir, config } = context;
    this.stream = sessions.createThrottledProgressWriter(sessionsDir, actionUid, action.name, id, config.branchId);
    const failure = (error: unknown): Event => ({ type: "FAILED", error: describe(error) });
    this.finished = this.work(opening)
      .catch(failure)
      .then((event) => this.conclude(event, emit));
  }

  steer(text: string): boolean {
    const deliverable = this.socket !== undefined && this.counts.turnCount > 0 && this.sink.captured === undefined;
    if (deliverable) send(this.socket, { kind: "prompt", text });
    return deliverable;
  }

  cancel(): Promise<void> {
    this.cancelled = true;
    this.turn.resolve();
    return this.finished;
  }

  lose(error: string): void {
    this.lost = error;
    this.turn.resolve();
    this.ended.resolve();
  }

  private report(patch: Parameters<typeof sessions.updateSessionProgress>[2]): void {
    const { sessionsDir, config } = this.context;
    sessions.updateSessionProgress(sessionsDir, this.effect.actionUid, patch, this.effect.id, config.branchId);
  }

  private async work({ session, message }: Opening): Promise<Event | undefined> {
    const { effect, sink, setting, id } = this;
    const { config, schemaRegistry, sessionsDir } = this.context;
    this.report({ actionName: effect.action.name, status: "starting", startedAt: Date.now(), error: undefined });
    const definition = definitionOf(effect.action.name, setting.agentDirs);
    const plan = runtime.buildSessionPlan(definition, effect, config);
    const task = runtime.buildTaskPrompt(effect, await runtime.resolveReads(effect, config.workDir, schemaRegistry));
    if (this.cancelled) return undefined;
    const folder = runtime.actionSessionDir(sessionsDir, config.branchId, effect);
    const sessionFile = session ?? join(folder, `${Date.now()}.jsonl`);
    const again = runtime.buildResumePrompt(effect);
    this.greeting = session ? (message ?? again) : [message, task].filter(Boolean).join("\n\n");
    const { role, toolset, systemPrompt } = definition;
    this.report({ sessionFile, role, toolset, model: plan.modelRef, thinking: plan.thinkingLevel, tools: plan.tools });

    const address = join(setting.sockets, String(id));
    const server = createServer((socket) => listen<FromStep>(socket, (heard) => this.hear(socket, heard)));
    server.listen(address).unref();
    void this.ended.promise.then(() => server.close());
    open.set(id, this);
    const place = { branch: config.branchId, state: effect.actionUid.state, workspace: config.workDir };
    setting.tell({ open: { id, address, agent: definition.name, systemPrompt, sessionFile, ...place, ...plan } });

    await this.settled();
    let result: Event | undefined;
    await runtime.runAcceptanceLoop({
      effect,
      sink,
      maxRetries: setting.retries,
      isCancelled: () => this.cancelled,
      prompt: (text) => {
        send(this.socket, { kind: "prompt", text });
        return this.settled();
      },
      lastAssistantText: () => this.said?.text,
      lastAssistantError: () => this.said?.error,
      checkArtifacts: () => runtime.checkEffectArtifacts(effect, config.workDir, schemaRegistry),
      emit: (event) => (result = event),
    });
    return result;
  }

  private async settled(): Promise<void> {
    if (this.lost === undefined && !this.cancelled) await (this.turn = Promise.withResolvers()).promise;
    if (this.lost !== undefined && this.sink.captured === undefined) throw new Error(this.lost);
  }

  /** The engine hears of the result only once pi can do no more work. */
  private async conclude(event: Event | undefined, emit: Emit): Promise<void> {
    if (open.has(this.id)) {
      this.setting.tell({ close: this.id });
      await this.ended.promise;
      open.delete(this.id);
    }
    this.stream.dispose();
    const error = event && "error" in event ? String(event.error) : undefined;
    const status = this.cancelled ? "cancelled" : error === undefined ? "completed" : "failed";
    this.report({ status, error, completedAt: Date.now(), currentTool: undefined });
    if (event && !this.cancelled) emit(event);
  }

  private async hear(socket: Socket, message: FromStep): Promise<void> {
    const { effect, counts, stream, setting, id } = this;
    switch (message.kind) {
      case "schema":
        return send(socket, { kind: "answer", value: runtime.buildFinishSchema(effect) });
      case "ready":
        this.socket = socket.on("close", () => this.socket === socket && (this.socket = undefined));
        this.report({ status: "running" });
        return send(socket, { kind: "prompt", text: this.greeting });
      case "finish": {
        const params = message.params as Parameters<typeof runtime.validateFinishParams>[1];
        const checked = await runtime.validateFinishParams(effect, params, this.context.schemaRegistry);
        if (checked.ok) this.sink.captured ??= checked.event;
        return send(socket, { kind: "answer", value: checked.ok ? [] : checked.errors });
      }
      case "typed":
        this.takenOver = true;
        return;
      case "turn":
        setting.tell({ held: [id, false] });
        return this.report({ turnCount: ++counts.turnCount });
      case "text_delta":
        return stream.appendText(message.text);
      case "thinking_delta":
        return stream.appendReasoning(message.text);
      case "tool":
        return this.report({
          toolCount: (counts.toolCount += message.name ? 1 : 0),
          currentTool: message.name,
          currentToolArgs: message.name && runtime.stringifyToolArgs(message.args),
          currentToolStartedAt: message.name ? Date.now() : undefined,
        });
      case "said":
        this.said = message;
        this.greeting = runtime.buildResumePrompt(effect);
        stream.reset();
        return this.report({
          model: message.model,
          tokenCount: (counts.tokenCount += message.tokens),
          lastMessage: runtime.previewText(message.text),
          currentText: undefined,
          currentReasoning: undefined,
        });
      case "settled":
        // Once the user has stepped in, a pause is theirs and is not counted against the agent.
        this.takenOver ||= message.aborted;
        return this.takenOver && !this.sink.captured ? setting.tell({ held: [id, true] }) : this.turn.resolve();
    }
  }
}

export function executor(context: Context, setting: Setting): runtime.SteerableAgentExecutor {
  const steps = new Map<string, Step>();
  const seqOf = (effect: Effect): number => runtime.effectInvokeSeqId(effect.id) ?? 0;
  /** A rewind leaves sessions in the folders of visits that will be made anew, so they are told apart by record. */
  const lastSession = (effect: Effect, fits: (seq: number, visit: number) => boolean): string | undefined =>
    Object.values(sessions.readSessionProgress(context.sessionsDir).sessions)
      .filter(({ branchId }) => branchId === context.config.branchId)
      .filter(({ actionKey }) => actionKey === sessions.actionUidKey(effect.actionUid))
      .filter(({ invokeSeqId, visit = 0, sessionFile = "" }) => fits(invokeSeqId, visit) && existsSync(sessionFile))
      .toSorted((a, b) => b.invokeSeqId - a.invokeSeqId)[0]?.sessionFile;
  const begin = (effect: Effect, emit: Emit, opening: Opening): void =>
    void steps.set(sessions.actionUidKey(effect.actionUid), new Step(context, setting, effect, emit, opening));
  return {
    start(effect, emit) {
      // A resumed run starts the same effect again, and finds the session that it left.
      const left = lastSession(effect, (seq) => seq === seqOf(effect));
      if (left || !effect.resume) return begin(effect, emit, { session: left });
      const { session, message } = effect.resume;
      const now = Number(effect.id.split(":").at(-2));
      const earlier = session && existsSync(session) ? session : lastSession(effect, (_, visit) => visit < now);
      begin(effect, emit, { session: earlier, message });
    },
    reject(rejected, emit) {
      if (rejected.invocation.kind !== "agent") return emit({ type: "FAILED", error: "the step is not an agent's" });
      const effect = { ...rejected.invocation, id: rejected.id };
      const since = seqOf(rejected.onReject === "restart" ? effect : rejected.invocation);
      const session = lastSession(effect, (seq) => seq >= since && seq <= seqOf(effect));
      begin(effect, emit, { session, message: runtime.buildRejectPrompt(rejected) });
    },
    async steer(actionKey, invokeSeqId, message) {
      const step = steps.get(actionKey);
      return step !== undefined && seqOf(step.effect) === invokeSeqId && step.steer(message);
    },
    cancel: async (actionUid) => await steps.get(sessions.actionUidKey(actionUid))?.cancel(),
    dispose: async () => void (await Promise.all([...steps.values()].map((step) => step.cancel()))),
  };
}
