// How soon a handoff is imported. With `tau`, `ht` and `pi` on the PATH:
//
//     node benches/btw/run.ts [ROUNDS] [EXCHANGES of 10 KB in the main session]

import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";

type Entry = { customType?: string; timestamp: string; details: { sessionFile: string } };

const [rounds = 9, exchanges = 1] = process.argv.slice(2).map(Number);
const home = await mkdtemp(`${tmpdir()}/tau-bench-`);
const env = { HOME: home, PATH: process.env.PATH, HT_SOCKET_PATH: `${home}/socket`, PI_OFFLINE: "1" };
const run = async (program: string, ...args: string[]): Promise<string> =>
  (await promisify(execFile)(program, args, { env, cwd: home })).stdout.trim();

async function entries(file: string, customType: string): Promise<Entry[]> {
  const lines = (await readFile(file, "utf8")).split("\n").filter((line) => line.includes(`"${customType}"`));
  return lines.map((line) => JSON.parse(line) as Entry);
}

function history(): string {
  const timestamp = new Date().toISOString();
  const usage = { input: 1, output: 1, cacheRead: 0, cacheWrite: 0, totalTokens: 2, cost: { total: 0 } };
  const content = [{ type: "text", text: "word ".repeat(2000) }];
  const answer = { role: "assistant", content, stopReason: "stop", usage, provider: "mock", model: "m" };
  const messages = Array.from({ length: 2 * exchanges }, (_, at) => {
    const message = at % 2 ? answer : { role: "user", content: `question ${at}` };
    return { type: "message", id: `e${at}`, parentId: at ? `e${at - 1}` : null, timestamp, message };
  });
  const header = { type: "session", version: 3, id: "main", timestamp, cwd: home };
  return [header, ...messages].map((entry) => `${JSON.stringify(entry)}\n`).join("");
}

let answers = 0;
const server = createServer((request, response) => {
  const choices = [{ delta: { content: `Answer ${++answers}.` }, finish_reason: "stop" }];
  request.resume().on("end", () => response.end(`data: ${JSON.stringify({ choices })}\n\ndata: [DONE]\n\n`));
}).listen(0, "127.0.0.1");
await once(server, "listening");
const { port } = server.address() as AddressInfo;
const models = [{ id: "m", contextWindow: 1e9 }];
const mock = { baseUrl: `http://127.0.0.1:${port}/v1`, api: "openai-completions", apiKey: "x", models };
await mkdir(`${home}/.pi/agent/extensions`, { recursive: true });
await mkdir(`${home}/.config/tau`, { recursive: true });
await writeFile(`${home}/.config/tau/config.toml`, "[bridge.label]\nsummarize = false\n");
await writeFile(`${home}/.pi/agent/models.json`, JSON.stringify({ providers: { mock } }));
await writeFile(`${home}/.pi/agent/extensions/tau.ts`, await run("ht", "bridge", "--extension"));
await writeFile(`${home}/main.jsonl`, history());

const see = (pane: string, text: string): Promise<string> =>
  run("ht", "wait", "--surface", pane, "--text", text, "--timeout-ms", "60000");

async function finishedSide(): Promise<string> {
  const pane = /"note":\s*"done"[^}]*?(surface:\d+)/.exec(await run("ht", "sidebar", "--json"))?.[1];
  return pane ?? setTimeout(100).then(finishedSide);
}

await run("tau", "start");
try {
  const main = await run("ht", "spawn", "--split", "down", "--", "pi", "--model", "mock/m", "--session", "main.jsonl");
  await see(main, "τ-mux");
  for (let round = 0; round < rounds; round++) {
    await run("ht", "send", "--surface", main, "/btw look into it\\r");
    await run("ht", "send", "--surface", await finishedSide(), "/btw merge briefly\\r");
    await see(main, `Answer ${2 * round + 2}.`);
  }
  const times: number[] = [];
  for (const imported of await entries(`${home}/main.jsonl`, "split-merge-result")) {
    const [recorded] = await entries(imported.details.sessionFile, "split-merge-request");
    times.push(Date.parse(imported.timestamp) - Date.parse(recorded?.timestamp ?? ""));
  }
  times.sort((a, b) => a - b);
  console.log(`median ${times[times.length >> 1]} ms, worst ${times.at(-1)} ms, of ${times.join(" ")}`);
} finally {
  await run("tau", "stop");
  server.close();
  await rm(home, { recursive: true, force: true });
}
