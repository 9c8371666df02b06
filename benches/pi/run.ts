// What the bridge adds to pi's start and to a harmless tool call. With `tau`, `ht` and `pi` on the PATH:
//
//     node benches/pi/run.ts start|call

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { text } from "node:stream/consumers";

const STARTS = 11;
const ROUNDS = 3;
const CALLS = 80;
const COMMANDS = ["ls -la src", "git status --short | head -20", "cargo test -p app 2>&1 | tail -n 40 && echo done"];

const home = mkdtempSync(`${tmpdir()}/tau-bench-`);
const env = {
  HOME: home,
  PATH: process.env.PATH,
  HT_SOCKET_PATH: `${home}/socket`,
  HT_SURFACE: "surface:1",
  PI_OFFLINE: "1",
  PI_SKIP_VERSION_CHECK: "1",
};
const run = (program: string, ...args: string[]): Buffer => execFileSync(program, args, { env, cwd: home });
const median = (times: number[]): number => times.toSorted((a, b) => a - b)[times.length >> 1] ?? NaN;

const model = createServer(async (request, response) => {
  const { messages } = JSON.parse(await text(request)) as { messages: { role: string }[] };
  const done = messages.filter(({ role }) => role === "tool").length;
  const call = { name: "bash", arguments: JSON.stringify({ command: COMMANDS[done % COMMANDS.length] }) };
  const choice =
    done < CALLS
      ? { delta: { tool_calls: [{ index: 0, id: `call_${done}`, function: call }] }, finish_reason: "tool_calls" }
      : { delta: { content: "Done." }, finish_reason: "stop" };
  response.end(`data: ${JSON.stringify({ id: "reply", choices: [choice] })}\n\ndata: [DONE]\n\n`);
});

/** Until pi answers its first request. */
async function timeStart(extensions: string[]): Promise<number[]> {
  const began = performance.now();
  const pi = spawn("pi", ["--mode", "rpc", "--no-session", ...extensions], { env, cwd: home });
  pi.stdin.write('{"type":"get_state"}\n');
  let took = NaN;
  pi.stdout.on("data", (chunk: Buffer) => {
    if (!chunk.includes('"get_state"')) return;
    took = performance.now() - began;
    pi.stdin.end();
  });
  await once(pi, "exit");
  return [took];
}

async function timeCalls(extensions: string[]): Promise<number[]> {
  const args = ["--no-session", "-e", `${import.meta.dirname}/probe.ts`, ...extensions, "-p", "go"];
  await once(spawn("pi", args, { env, cwd: home, stdio: "ignore" }), "exit");
  return JSON.parse(readFileSync(`${home}/times.json`, "utf8")) as number[];
}

/** The arms take turns, after one round that fills pi's cache of compiled extensions. */
async function compare(time: typeof timeStart, rounds: number, arms: Record<string, string[]>): Promise<void> {
  const times = new Map(Object.keys(arms).map((name): [string, number[]] => [name, []]));
  for (let round = 0; round <= rounds; round++) {
    for (const [name, extensions] of Object.entries(arms)) {
      const taken = await time(extensions);
      if (round > 0) times.get(name)?.push(...taken);
    }
  }
  for (const [name, all] of times) console.log(`${name}: median ${median(all).toFixed(2)} ms of ${all.length}`);
}

await once(model.listen(0, "127.0.0.1"), "listening");
const baseUrl = `http://127.0.0.1:${(model.address() as AddressInfo).port}/v1`;
const mock = { baseUrl, api: "openai-completions", apiKey: "x", models: [{ id: "m", contextWindow: 1e6 }] };
mkdirSync(`${home}/.pi/agent`, { recursive: true });
writeFileSync(`${home}/.pi/agent/models.json`, JSON.stringify({ providers: { mock } }));
writeFileSync(`${home}/.pi/agent/settings.json`, JSON.stringify({ defaultProvider: "mock", defaultModel: "m" }));
writeFileSync(`${home}/empty.ts`, "export default function (): void {}");
writeFileSync(`${home}/tau.ts`, run("ht", "bridge", "--extension"));
run("tau", "start");
try {
  const bridge = ["-e", "tau.ts"];
  if (process.argv[2] === "call") await compare(timeCalls, ROUNDS, { without: [], bridge });
  else await compare(timeStart, STARTS, { "no extension": [], "empty extension": ["-e", "empty.ts"], bridge });
} finally {
  run("tau", "stop");
  model.close();
  rmSync(home, { recursive: true, force: true });
}
