// Calls the Hyperchart engine for tau, which makes the decisions. Standard input is a socket: each line on it is
// `{op, ...}` and is answered with `{ok}` or `{error}`. Standard output is left to the chart.

import type { ChildProcess } from "node:child_process";
import { subscribe } from "node:diagnostics_channel";
import { writeFileSync } from "node:fs";
import { createServer, Socket } from "node:net";
import { join } from "node:path";
import { type ChartAst, explainReplay, parseChartModuleSync, type SchemaRegistry } from "@surprisal/hyperchart";
import * as host from "@surprisal/hyperchart/host";
import * as runtime from "@surprisal/hyperchart/runtime";
import * as sessions from "@surprisal/hyperchart/sessions";
import { abandon, executor, gone, type Setting } from "./agents.ts";
import { definitionOf } from "./definitions.ts";
import { type Agents, chartModel, runModel, steer, type Subject, view } from "./inspector.ts";
import { describe, listen, send } from "./lines.ts";

type First<Call extends (...args: never[]) => unknown> = Parameters<Call>[0];
type Config = First<typeof runtime.createHyperchartRunnerController>;
type Source = { chartPath: string; exportName?: string; scratch: string };

const tau = new Socket({ fd: 0, readable: true, writable: true });
let loaded: { ast: ChartAst; schemaRegistry: SchemaRegistry; entry: string } | undefined;
let idle: NodeJS.Timeout | undefined;
let orphaned = (): void => process.exit();

// Node has taken it for this process. Scripts have no use for it.
delete process.env.NODE_COMPILE_CACHE;
// Otherwise the loader of charts transpiles the engine and zod, for seconds, to get a second copy of each.
process.env.JITI_NATIVE_MODULES = JSON.stringify(["@surprisal/hyperchart", "zod"]);

function chart(): NonNullable<typeof loaded> {
  if (!loaded) throw new Error("no chart is loaded");
  return loaded;
}

/** The engine leaves a script's input open for ever, and keeps none of its output. */
function tendScripts(): void {
  subscribe("child_process", (message) => {
    if (!new Error().stack?.includes("script_runner")) return;
    const child = (message as { process: ChildProcess }).process;
    child.once("spawn", () => {
      if (!child.stdin?.writableEnded) child.stdin?.end();
      for (const output of [child.stdout, child.stderr]) output?.on("data", (text) => process.stdout.write(text));
    });
  });
}

const operations = {
  /** Lints and type-checks a chart, and names the files that the verdict depends on. */
  async check({ chartPath }: Source): Promise<string[]> {
    const verdict = runtime.preflightChartModule(chartPath);
    const { default: ts } = await import("typescript");
    const options = { module: ts.ModuleKind.NodeNext, allowJs: true, resolveJsonModule: true, noLib: true, types: [] };
    const files = ts.createProgram([chartPath], options).getSourceFiles();
    const result = await verdict;
    if (!result.ok) throw new Error(result.diagnostics.replace(/\n\nCommand:\n.*$/, ""));
    return files.map((file) => file.fileName);
  },

  /** The engine checks only a TypeScript entry, and loads it anew each time. This one is neither. */
  load({ chartPath, exportName, scratch }: Source): ChartAst {
    const entry = join(scratch, "entry.mjs");
    const [path, name] = [chartPath, exportName ?? "default"].map((text) => JSON.stringify(text));
    writeFileSync(entry, `export default (globalThis.tauChart ??= require(${path})[${name}]);\n`);
    const parsed = parseChartModuleSync(entry);
    if (!parsed.ok) throw new Error(parsed.diagnostics.map(({ message }) => message).join("\n"));
    loaded = { ...parsed, entry };
    return parsed.ast;
  },

  /** Throws for an agent that could not be started. */
  plan(agents: Agents): void {
    const visit = (value: unknown): void => {
      if (typeof value !== "object" || value === null) return;
      const effect = value as Parameters<typeof runtime.buildSessionPlan>[1];
      if (effect.action?.kind !== "agent") return Object.values(value).forEach(visit);
      runtime.buildSessionPlan(definitionOf(effect.action.name, agents.agentDirs), effect, agents);
    };
    visit([chart().ast.states, chart().ast.actors]);
  },

  async replay({ runDir, branchId }: { runDir: string; branchId: string }): Promise<unknown> {
    const records = await (await runtime.openRunLogStore(runDir, { branchId })).readAll();
    const { broken, skipped, stale } = explainReplay(chart().ast, records);
    return { broken: broken?.error, changed: [...new Set([...skipped, ...stale].map(({ state }) => state))] };
  },

  async create({ root, runDir, meta }: { root: string; runDir?: string; meta: runtime.RunMeta }): Promise<string> {
    if (runDir) await runtime.initializeRunDir(runDir);
    const created = runDir ?? (await runtime.createRunDir(meta.workDir, meta.chartId, { rootDir: root }));
    runtime.saveRunMeta(created, { ...meta, createdAt: new Date().toISOString() });
    return created;
  },

  async start({ config, ...setting }: { config: Config } & Omit<Setting, "tell">): Promise<void> {
    const tell = (message: unknown): void => send(tau, message);
    const launched = { ...config, chartPath: chart().entry, exportName: undefined };
    const controller = await runtime.createHyperchartRunnerController(launched, (context) =>
      executor(context, { ...setting, tell }),
    );
    // From here on the path serves to find guards and scripts.
    launched.chartPath = config.chartPath;
    delete process.env.JITI_NATIVE_MODULES;
    tendScripts();
    // The engine signals only a script's own process. The rest of our group is told once it has stopped listening.
    process.once("SIGTERM", () => {
      process.on("SIGTERM", () => {});
      setImmediate(() => process.kill(0, "SIGTERM"));
    });
    orphaned = () => {
      abandon();
      process.kill(process.pid, "SIGTERM");
    };
    setImmediate(() => void controller.start().then(() => process.exit()));
  },

  gone: ({ id, error }: { id: number; error: string }) => gone(id, error),

  /** Records the end of a runner that could not: as stopped, or with an error as failed. */
  bury({ runDir, error }: { runDir: string; error?: string }): void {
    const state = error === undefined ? ({ state: "stopped", branchIds: [] as string[] } as const) : {};
    sessions.patchRunStatus(runDir, { ...state, pid: undefined, heartbeatAt: undefined, error });
    runtime.recoverStaleRunTerminalNotification(runDir);
  },

  async respond(answer: First<typeof runtime.validateAndPersistUserInteractionResponse>): Promise<boolean> {
    const options = { ...answer, schemaRegistry: loaded?.schemaRegistry };
    return (await runtime.validateAndPersistUserInteractionResponse(options)).idempotent;
  },

  steer,
  fork: runtime.forkHyperchartRun,
  rewind: runtime.rewindHyperchartRun,
  gateDigest: host.summarizeUserGate,
  chartDigest: (subject: Subject) => host.summarizeChartInspect(chartModel(subject)),
  runDigest: async (subject: Subject) => host.summarizeRunInspect(await runModel(subject, false)),

  /** Stays behind as the inspector, taking operations at `address`, until no page has asked for a while. */
  async linger({ address, idleMs }: { address: string; idleMs: number }): Promise<void> {
    orphaned = () => {};
    idle = setTimeout(() => process.exit(), idleMs);
    await new Promise<void>((resolve, reject) => createServer(serve).on("error", reject).listen(address, resolve));
  },

  view({ subject, open }: { subject: Subject; open: boolean }): Promise<{ url: string }> {
    idle?.refresh();
    return view(subject, open, () => idle?.refresh());
  },

  quit: () => void setImmediate(() => process.exit()),
};

function serve(socket: Socket): void {
  listen<{ op: keyof typeof operations }>(socket, async ({ op, ...params }) => {
    try {
      send(socket, { ok: (await (operations[op] as (params: unknown) => unknown)(params)) ?? null });
    } catch (error) {
      send(socket, { error: describe(error) });
    }
  });
}

serve(tau);
tau.on("close", () => orphaned());
