// tau's extension for pi, written by `ht setup pi`. It starts `ht bridge`, forwards what that asks for and carries out
// its calls. The one decision made here is that without the bridge a shell command needs the user's approval.

import { type ChildProcessByStdio, spawn, spawnSync } from "node:child_process";
import type { Socket } from "node:net";
import type { Readable, Writable } from "node:stream";
import { stripVTControlCharacters } from "node:util";
import type {
  AgentToolResult,
  ExtensionAPI,
  ExtensionContext,
  MessageRenderer,
  ToolCallEvent,
  ToolCallEventResult,
  ToolDefinition,
} from "@earendil-works/pi-coding-agent";
import { type AutocompleteItem, type KeyId, Text } from "@earendil-works/pi-tui";

const HT = "ht";
const START_PATIENCE_MS = 10_000;
const STOP_PATIENCE_MS = 2_000;
// A bridge that dies more often than this is started again only when something needs it.
const MAX_RESTARTS = 10;

type Bag = Record<string, unknown>;
/** A hook's place in the manifest, or the name of a tool or command. */
type Key = number | string;
type Scope = { ctx?: ExtensionContext; event?: unknown; update?: unknown };
type Call = { path: string; args: unknown[] | null; links: [(string | number)[], Call][] };
type Renderer = { customType: string; title: string; collapsedLines: number };
type Manifest = {
  tools: (Omit<ToolDefinition, "execute"> & { migrates: boolean })[];
  commands: { name: string; description: string; shortcut: [KeyId, string] | null }[];
  renderers: Renderer[];
  events: Record<string, string[]>;
  hooks: { event: string; fields: string[]; only: [string, unknown[]] | null }[];
};
type Message =
  | ({ kind: "manifest" } & Manifest)
  | { kind: "call"; id?: number; scope: number | null; call: Call }
  | { kind: "result"; id: number; value?: unknown; error?: string }
  | { kind: "cancel"; id: number };
type Pending = { scope: Scope; resolve: (value: unknown) => void; reject: (error: Error) => void };

function read(root: unknown, path: string, args: unknown[] | null = null): unknown {
  return path.split(".").reduce((owner: unknown, step, index, steps) => {
    const member = (owner as Bag | undefined)?.[step.replace("()", "")];
    if (args && index === steps.length - 1) return Reflect.apply(member as () => unknown, owner, args);
    return step.endsWith("()") ? (member as (() => unknown) | undefined)?.call(owner) : member;
  }, root);
}

function evaluate(root: Bag, { path, args, links }: Call): unknown {
  for (const [at, call] of links) {
    const owner = at.slice(0, -1).reduce((value: unknown, key) => (value as Bag)[key], args);
    (owner as Bag)[at[at.length - 1] ?? 0] = evaluate(root, call);
  }
  return read(root, path, args?.map((arg) => arg ?? undefined) ?? null);
}

// JSON.stringify writes half a surrogate pair as an escape, which is no text to any other language.
const wellFormed = (_: string, value: unknown): unknown => (typeof value === "string" ? value.toWellFormed() : value);
const where = (list: Bag[], member: string, value: unknown): Bag[] => list.filter((item) => item[member] === value);
const pluck = (list: Bag[], paths: string[], from: number): unknown[][] =>
  list.slice(from).map((item) => paths.map((path) => read(item, path)));
const describe = (error: unknown): string => (error instanceof Error ? error.message : String(error));

class Bridge {
  /** The session's context, for calls that belong to no request. */
  ctx?: ExtensionContext;
  manifest?: Manifest;
  private child?: ChildProcessByStdio<Writable, Readable, null>;
  private readonly pending = new Map<number, Pending>();
  private readonly calls = new Map<number, AbortController>();
  private unsent = "";
  private lastId = 0;
  private restarts = 0;
  private stopped = false;
  private readonly pi: ExtensionAPI;

  constructor(pi: ExtensionAPI) {
    this.pi = pi;
  }

  /** The manifest is the answer to request 0. */
  async start(): Promise<Manifest> {
    const timer = setTimeout(() => this.child?.kill("SIGKILL"), START_PATIENCE_MS);
    const started = new Promise((resolve, reject) => this.pending.set(0, { scope: {}, resolve, reject }));
    this.spawn();
    this.manifest = (await started.finally(() => clearTimeout(timer))) as Manifest;
    return this.manifest;
  }

  async stop(): Promise<void> {
    this.stopped = true;
    const timer = setTimeout(() => this.child?.kill("SIGKILL"), STOP_PATIENCE_MS);
    await this.request("shutdown", 0, null, {}).catch(() => {});
    clearTimeout(timer);
    this.child?.stdin.end();
  }

  pick(fields: string[], event: unknown, ctx: ExtensionContext): Bag {
    const api = { pi: this.pi, ctx };
    const data: Bag = {};
    for (const field of fields) {
      const [path = "", limit] = field.split(":");
      const value = read(/^(pi|ctx)\./.test(path) ? api : event, path);
      data[field] = limit && typeof value === "string" ? value.slice(0, Number(limit)) : value;
    }
    return data;
  }

  emit(name: string, event: unknown, ctx: ExtensionContext): void {
    this.send({ kind: "event", name, data: this.pick(this.manifest?.events[name] ?? [], event, ctx) });
  }

  async request(target: string, index: Key, data: unknown, scope: Scope, signal?: AbortSignal): Promise<unknown> {
    if (!this.child && !this.stopped) this.spawn();
    if (!this.child) throw new Error("tau's bridge has stopped");
    const id = ++this.lastId;
    const cancel = (): void => this.send({ kind: "cancel", id });
    const result = new Promise((resolve, reject) => this.pending.set(id, { scope, resolve, reject }));
    this.send({ kind: "request", id, target, index, data: data ?? null });
    this.holdOpen();
    if (signal?.aborted) cancel();
    signal?.addEventListener("abort", cancel);
    return await result.finally(() => signal?.removeEventListener("abort", cancel));
  }

  private spawn(): void {
    // In its own process group it survives Ctrl+C long enough to clear its pills.
    const child = spawn(HT, ["bridge"], { stdio: ["pipe", "pipe", "ignore"], detached: true });
    let partial = "";
    child.stdout.setEncoding("utf8").on("data", (chunk: string) => {
      const lines = chunk.split("\n");
      lines[0] = partial + lines[0];
      partial = lines.pop() ?? "";
      for (const line of lines) this.receive(line).catch(() => child.kill("SIGKILL"));
    });
    child.stdin.on("error", () => {});
    child.on("error", (error) => this.lost(child, error.message));
    child.on("close", (code, signal) => this.lost(child, `it ended with ${signal ?? `status ${code}`}`));
    this.child = child;
    this.holdOpen();
    if (this.ctx) this.emit("session_start", { reason: "restart" }, this.ctx);
  }

  private lost(child: unknown, why: string): void {
    if (child !== this.child) return;
    this.child = undefined;
    for (const request of this.pending.values()) request.reject(new Error(`tau's bridge is not running: ${why}`));
    for (const call of this.calls.values()) call.abort();
    this.pending.clear();
    try {
      if (this.ctx && !this.stopped && ++this.restarts <= MAX_RESTARTS) this.spawn();
    } catch {
      // An exception here would end pi. The next request tries again, and reports it.
    }
  }

  /** An idle bridge must not keep `pi -p` from ending. */
  private holdOpen(): void {
    for (const handle of [this.child, this.child?.stdin as Socket, this.child?.stdout as Socket]) {
      handle?.[this.pending.size > 0 ? "ref" : "unref"]();
    }
  }

  /** Events wait for the next message, or for pi to be idle, since each write wakes the bridge. */
  private send(message: Bag): void {
    const line = JSON.stringify(message);
    if (!this.unsent && message.kind === "event") setImmediate(() => this.flush());
    this.unsent += `${line.includes("\\ud") ? JSON.stringify(message, wellFormed) : line}\n`;
    if (message.kind !== "event") this.flush();
  }

  private flush(): void {
    if (this.unsent) this.child?.stdin.write(this.unsent);
    this.unsent = "";
  }

  private async receive(line: string): Promise<void> {
    const message = JSON.parse(line) as Message;
    if (message.kind === "manifest") this.settle(0, message);
    else if (message.kind === "result") this.settle(message.id, message.value, message.error);
    else if (message.kind === "cancel") this.calls.get(message.id)?.abort();
    else await this.carryOut(message.call, this.pending.get(message.scope ?? -1)?.scope, message.id);
  }

  private settle(id: number, value: unknown, error?: string): void {
    const request = this.pending.get(id);
    this.pending.delete(id);
    this.holdOpen();
    if (error === undefined) request?.resolve(value ?? undefined);
    else request?.reject(new Error(error));
  }

  private async carryOut(call: Call, scope?: Scope, id?: number): Promise<void> {
    const { child, pi, ctx } = this;
    const controller = new AbortController();
    const { env, argv } = process;
    const load = async (path: string): Promise<unknown> => (await import(path)).default(pi);
    const root = { pi, ctx, ...scope, signal: controller.signal, set: Reflect.set, env, argv, where, pluck, load };
    const answer = (result: Bag): void => {
      if (id === undefined || child !== this.child) return;
      this.calls.delete(id);
      this.send({ kind: "result", id, ...result });
    };
    if (id !== undefined) this.calls.set(id, controller);
    try {
      answer({ value: await evaluate(root, call) });
    } catch (error) {
      answer({ error: describe(error) });
    }
  }
}

function render({ title, collapsedLines }: Renderer): MessageRenderer<{ title?: unknown; text?: unknown }> {
  const plain = (text: unknown): string => stripVTControlCharacters(String(text)).replace(/[^\P{Cc}\n\t]/gu, "");
  return ({ content, details }, { expanded, outputPad }, theme) => {
    const whole = typeof content === "string" ? content : content.map((part) => read(part, "text") ?? "").join("\n");
    const lines = plain(details?.text ?? whole).split("\n");
    const shown = expanded ? lines : lines.slice(0, collapsedLines);
    if (shown.length < lines.length) shown.push(theme.fg("dim", `… ${lines.length - shown.length} more lines`));
    return new Text([theme.fg("accent", plain(details?.title ?? title)), ...shown].join("\n"), outputPad, 0);
  };
}

async function askWithoutBridge(
  event: ToolCallEvent,
  ctx: ExtensionContext,
  error: unknown,
): Promise<ToolCallEventResult> {
  const spell = (hidden: string): string => `\\u{${hidden.codePointAt(0)?.toString(16)}}`;
  const command = String(read(event, "input.command") ?? event.toolName).replace(/[^\P{C}\n]/gu, spell);
  const title = `${describe(error)}. Run this command unchecked?\n\n${command}`;
  const answer = ctx.hasUI && (await ctx.ui.select(title, ["Refuse", "Run it"], { signal: ctx.signal }));
  return answer === "Run it" ? {} : { block: true, reason: `The command was not run: ${describe(error)}` };
}

/** pi checks arguments before it lets an extension wait for anything, so this takes a process of its own. */
function migrate(tool: string, args: unknown): Bag {
  const options = { input: JSON.stringify(args, wellFormed), encoding: "utf8", timeout: STOP_PATIENCE_MS } as const;
  const { status, stdout } = spawnSync(HT, ["bridge", "--migrate", tool], options);
  const { value, error } = status === 0 ? JSON.parse(stdout) : { value: args, error: undefined };
  if (error) throw new Error(error);
  return value;
}

/** The Responses APIs take a function with no `strict` for a strict one, and then fill in every optional field. */
function loosen(items: unknown, names: string[]): void {
  for (const item of (Array.isArray(items) ? items : []) as Bag[]) {
    if (item.type === "function" && names.includes(item.name as string)) item.strict ??= false;
    loosen(item.tools, names);
  }
}

function register(pi: ExtensionAPI, bridge: Bridge, manifest: Manifest): void {
  // pi types `on` for each event by name, and these names come from the manifest.
  const on = pi.on.bind(pi) as (name: string, handler: (event: unknown, ctx: ExtensionContext) => unknown) => void;
  pi.on("session_start", (_, ctx) => {
    bridge.ctx = ctx;
  });
  for (const name of Object.keys(manifest.events)) on(name, (event, ctx) => bridge.emit(name, event, ctx));
  manifest.hooks.forEach(({ event: name, fields, only }, index) => {
    on(name, (event, ctx) => {
      if (only && !only[1].includes(read(event, only[0]))) return undefined;
      const result = bridge.request("hook", index, bridge.pick(fields, event, ctx), { ctx, event }, ctx.signal);
      return name === "tool_call" ? result.catch((why) => askWithoutBridge(event as ToolCallEvent, ctx, why)) : result;
    });
  });
  pi.on("session_shutdown", () => bridge.stop());
  pi.on("before_provider_request", ({ payload }, { model }) => {
    if (!model?.api.endsWith("responses") || read(model, "compat.supportsStrictMode") === false) return;
    const names = manifest.tools.map(({ name }) => name);
    for (const list of ["tools", "input"]) loosen(read(payload, list), names);
  });
  for (const { migrates, ...tool } of manifest.tools) {
    pi.registerTool({
      ...tool,
      prepareArguments: migrates ? (args) => migrate(tool.name, args) : undefined,
      execute: async (_, params, signal, update, ctx) =>
        (await bridge.request("tool", tool.name, params, { ctx, update }, signal)) as AgentToolResult<unknown>,
    });
  }
  for (const { name, description, shortcut } of manifest.commands) {
    const handler = async (line: string, ctx: ExtensionContext): Promise<void> => {
      await bridge.request("command", name, line, { ctx }).catch((why) => ctx.ui.notify(describe(why), "error"));
    };
    if (shortcut) pi.registerShortcut(shortcut[0], { description, handler: (ctx) => handler(shortcut[1], ctx) });
    pi.registerCommand(name, {
      description,
      handler,
      getArgumentCompletions: async (typed) => {
        const items = (await bridge.request("completion", name, typed, {}).catch(() => [])) as AutocompleteItem[];
        return items.length > 0 ? items : null;
      },
    });
  }
  for (const renderer of manifest.renderers) pi.registerMessageRenderer(renderer.customType, render(renderer));
}

export default async function tau(pi: ExtensionAPI): Promise<void> {
  const bridge = new Bridge(pi);
  try {
    register(pi, bridge, await bridge.start());
  } catch (error) {
    pi.on("session_start", (_, ctx) => ctx.ui.notify(`${describe(error)}. Run \`ht setup pi\` again.`, "warning"));
    if (!process.env.HT_SURFACE) return;
    pi.on("tool_call", (event, ctx) =>
      ["bash", "powershell"].includes(event.toolName) ? askWithoutBridge(event, ctx, error) : undefined,
    );
  }
}
