// Times actions on a loaded page, each as a whole `ht browser` process. Takes tau and ht from PATH.
// Usage: node benches/browser/run.ts [ROWS]

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const RUNS = 31;
const rows = Number(process.argv[2] ?? 200);
const home = mkdtempSync(join(tmpdir(), "tau-browser-"));
const env = { PATH: process.env.PATH, HOME: home, SHELL: "/bin/sh", HT_SOCKET_PATH: join(home, "socket") };
const run = (program: string, ...words: string[]): string => execFileSync(program, words, { env, encoding: "utf8" });

const table = Array.from({ length: rows }, (_, row) => `<tr><td><a href="#${row}">Row ${row}</a><td>${row * 7}`);
const form = `<input id=field><button id=add onclick="count.textContent++">Add</button><p id=count>0</p>`;
writeFileSync(join(home, "page.html"), `<!doctype html>${form}<table>${table.join("")}</table>`);

run("tau", "start");
try {
  run("ht", "browser", "open", join(home, "page.html"));
  run("ht", "browser", "wait", "--load-state", "load");
  for (const action of ["url", "get text #count", "eval 1+1", "click #add", "fill #field hello", "press a", "snapshot"]) {
    const times = Array.from({ length: RUNS }, () => {
      const began = performance.now();
      run("ht", "browser", ...action.split(" "));
      return performance.now() - began;
    }).toSorted((a, b) => a - b);
    const at = (share: number): string | undefined => times[Math.floor(RUNS * share)]?.toFixed(1);
    console.log(`${action.padEnd(20)} median ${at(0.5)} ms, p90 ${at(0.9)} ms`);
  }
  if (Number(run("ht", "browser", "get", "text", "#count")) !== RUNS) throw new Error("a click was lost");
} finally {
  run("tau", "stop");
  rmSync(home, { recursive: true, force: true, maxRetries: 10 });
}
